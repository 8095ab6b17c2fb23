import { createRoute } from "@tanstack/react-router";
import { queryClient } from "../api/client";
import { imagesQuery, projectQuery } from "../api/queries";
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
  loaderDeps: ({ search }) => search,
  // Not waited for: these only spare the page three requests in a row.
  loader({ params: { projectId }, deps: { show = "all", page = 1 } }) {
    queryClient.prefetchQuery(projectQuery(projectId));
    queryClient.prefetchQuery(imagesQuery(projectId, show, page));
  },
  component: ProjectPage,
});

export const projectRoutes = [projects, project] as const;
