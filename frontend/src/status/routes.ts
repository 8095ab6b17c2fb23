import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute } from "../shell/routing";

const status = createRoute({
  getParentRoute,
  path: "/status",
  component: lazyRouteComponent(() => import("./StatusPage"), "StatusPage"),
});

export const statusRoutes = [status] as const;
