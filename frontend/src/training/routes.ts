import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute, projectParams } from "../shell/routing";

const training = createRoute({
  getParentRoute,
  path: "/projects/$projectId/training",
  params: projectParams,
  component: lazyRouteComponent(() => import("./TrainingPage"), "TrainingPage"),
});

export const trainingRoutes = [training] as const;
