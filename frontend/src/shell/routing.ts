/** What each feature's routes.ts builds on. router.tsx puts their routes together. */

import { createRootRoute, createRoute } from "@tanstack/react-router";
import { Gate } from "../account/Gate";

export const root = createRootRoute();
export const signedIn = createRoute({ getParentRoute: () => root, id: "app", component: Gate });
export const getParentRoute = () => signedIn;

export const projectParams = {
  parse: ({ projectId }: { projectId: string }) => ({ projectId: Number(projectId) }),
  stringify: ({ projectId }: { projectId: number }) => ({ projectId: String(projectId) }),
};

export const positive = (value: unknown) => (Number(value) > 0 ? Number(value) : undefined);
