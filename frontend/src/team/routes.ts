import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute, projectParams } from "../shell/routing";

const team = createRoute({
  getParentRoute,
  path: "/projects/$projectId/team",
  params: projectParams,
  component: lazyRouteComponent(() => import("./TeamPage"), "TeamPage"),
});

const secondLook = createRoute({
  getParentRoute,
  path: "/projects/$projectId/second-look",
  params: projectParams,
  component: lazyRouteComponent(() => import("./SecondLookPage"), "SecondLookPage"),
});

const quality = createRoute({
  getParentRoute,
  path: "/projects/$projectId/quality",
  params: projectParams,
  component: lazyRouteComponent(() => import("./QualityPage"), "QualityPage"),
});

const disagreements = createRoute({
  getParentRoute,
  path: "/projects/$projectId/quality/disagreements",
  params: projectParams,
  component: lazyRouteComponent(() => import("./DisagreementsPage"), "DisagreementsPage"),
});

const trash = createRoute({
  getParentRoute,
  path: "/projects/$projectId/trash",
  params: projectParams,
  component: lazyRouteComponent(() => import("./TrashPage"), "TrashPage"),
});

export const teamRoutes = [team, secondLook, quality, disagreements, trash] as const;
