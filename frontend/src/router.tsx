import { createRootRoute, createRoute, createRouter, lazyRouteComponent } from "@tanstack/react-router";
import { Gate } from "./account/Gate";
import { SetUpPage } from "./account/SetUpPage";
import type { Order, Show } from "./api/types";
import { ProjectPage } from "./projects/ProjectPage";
import { ProjectsPage } from "./projects/ProjectsPage";
import { Failure } from "./shell/states";

const root = createRootRoute();
const setUp = createRoute({ getParentRoute: () => root, path: "/setup", component: SetUpPage });
const signedIn = createRoute({ getParentRoute: () => root, id: "app", component: Gate });
const getParentRoute = () => signedIn;

const projectParams = {
  parse: ({ projectId }: { projectId: string }) => ({ projectId: Number(projectId) }),
  stringify: ({ projectId }: { projectId: number }) => ({ projectId: String(projectId) }),
};
const positive = (value: unknown) => (Number(value) > 0 ? Number(value) : undefined);

const projects = createRoute({ getParentRoute, path: "/", component: ProjectsPage });

const project = createRoute({
  getParentRoute,
  path: "/projects/$projectId",
  params: projectParams,
  validateSearch: (search): { show?: Show; page?: number } => ({
    show: search.show as Show | undefined,
    page: positive(search.page),
  }),
  component: ProjectPage,
});

const pairs = createRoute({
  getParentRoute,
  path: "/projects/$projectId/pairs",
  params: projectParams,
  validateSearch: (search): { image?: number; order?: Order } => ({
    image: positive(search.image),
    order: (["images", "confident", "doubtful"] as const).find((order) => order === search.order),
  }),
  component: lazyRouteComponent(() => import("./review/PairsView"), "PairsView"),
});

const language = createRoute({
  getParentRoute,
  path: "/projects/$projectId/language",
  params: projectParams,
  component: lazyRouteComponent(() => import("./endpoint/LanguagePage"), "LanguagePage"),
});

const training = createRoute({
  getParentRoute,
  path: "/projects/$projectId/training",
  params: projectParams,
  component: lazyRouteComponent(() => import("./training/TrainingPage"), "TrainingPage"),
});

const image = createRoute({
  getParentRoute,
  path: "/projects/$projectId/images/$imageId",
  params: {
    parse: (params) => ({ ...projectParams.parse(params), imageId: Number(params.imageId) }),
    stringify: (params) => ({ ...projectParams.stringify(params), imageId: String(params.imageId) }),
  },
  component: lazyRouteComponent(() => import("./review/ImageView"), "ImageView"),
});

export const router = createRouter({
  routeTree: root.addChildren([
    setUp,
    signedIn.addChildren([projects, project, pairs, image, language, training]),
  ]),
  defaultPreload: "intent",
  defaultErrorComponent: ({ error }) => <Failure error={error as Error} />,
  defaultNotFoundComponent: () => <Failure error={new Error("There is no such page.")} />,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
