import { createRoute } from "@tanstack/react-router";
import type { Show } from "../api/types";
import { getParentRoute, positive, projectParams } from "../shell/routing";
import { ProjectPage } from "./ProjectPage";
import { ProjectsPage } from "./ProjectsPage";

const projects = createRoute({ getParentRoute, path: "/", component: ProjectsPage });

const project = createRoute({
  getParentRoute,
  path: "/projects/$projectId",
  params: projectParams,
  validateSearch: (search): { show?: Show; page?: number } => ({
    show: search.show as Show | undefined,
    page: positive(search.page),
  }),
  component: ProjectPage,
});

export const projectRoutes = [projects, project] as const;
