import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isPassing } from "../api/client";
import { projectQuery } from "../api/queries";
import type { Project } from "../api/types";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";

/** Waits for the project, whose roles and categories every view needs. */
export function WithProject({ id, children }: { id: number; children: (project: Project) => ReactNode }) {
  const { data: project, error } = useQuery(projectQuery(id));
  // It may be deleted, or the user removed from it, while the page is open.
  if (project && (!error || isPassing(error))) return children(project);
  return (
    <Page>
      <Pending error={error} />
    </Page>
  );
}
