import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute, projectParams } from "../shell/routing";
import { parseSearch } from "./filter";

const search = createRoute({
  getParentRoute,
  path: "/projects/$projectId/search",
  params: projectParams,
  validateSearch: parseSearch,
  component: lazyRouteComponent(() => import("./SearchPage"), "SearchPage"),
});

export const searchRoutes = [search] as const;
