import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute, projectParams } from "../shell/routing";

const statistics = createRoute({
  getParentRoute,
  path: "/projects/$projectId/statistics",
  params: projectParams,
  component: lazyRouteComponent(() => import("./StatisticsPage"), "StatisticsPage"),
});

export const statisticsRoutes = [statistics] as const;
