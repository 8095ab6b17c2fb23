import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute, projectParams } from "../shell/routing";

const versions = createRoute({
  getParentRoute,
  path: "/projects/$projectId/versions",
  params: projectParams,
  component: lazyRouteComponent(() => import("./VersionsPage"), "VersionsPage"),
});

const version = createRoute({
  getParentRoute,
  path: "/projects/$projectId/versions/$versionId",
  params: {
    parse: (params) => ({ ...projectParams.parse(params), versionId: Number(params.versionId) }),
    stringify: (params) => ({ ...projectParams.stringify(params), versionId: String(params.versionId) }),
  },
  component: lazyRouteComponent(() => import("./VersionPage"), "VersionPage"),
});

export const versionsRoutes = [versions, version] as const;
