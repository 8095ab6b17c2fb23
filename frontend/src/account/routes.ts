import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { getParentRoute, root } from "../shell/routing";

const setUp = createRoute({
  getParentRoute: () => root,
  path: "/setup",
  component: lazyRouteComponent(() => import("./SetUpPage"), "SetUpPage"),
});

const invitation = createRoute({
  getParentRoute: () => root,
  path: "/invitation",
  component: lazyRouteComponent(() => import("./InvitationPage"), "InvitationPage"),
});

const reset = createRoute({
  getParentRoute: () => root,
  path: "/password-reset",
  component: lazyRouteComponent(() => import("./ResetPage"), "ResetPage"),
});

const account = createRoute({
  getParentRoute,
  path: "/account",
  component: lazyRouteComponent(() => import("./AccountPage"), "AccountPage"),
});

const users = createRoute({
  getParentRoute,
  path: "/users",
  component: lazyRouteComponent(() => import("./UsersPage"), "UsersPage"),
});

export const publicRoutes = [setUp, invitation, reset] as const;
export const accountRoutes = [account, users] as const;
