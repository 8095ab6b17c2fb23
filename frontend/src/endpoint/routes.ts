import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute, projectParams } from "../shell/routing";

const language = createRoute({
  getParentRoute,
  path: "/projects/$projectId/language",
  params: projectParams,
  component: lazyRouteComponent(() => import("./LanguagePage"), "LanguagePage"),
});

export const endpointRoutes = [language] as const;
