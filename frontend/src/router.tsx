import { createRoute, createRouter } from "@tanstack/react-router";
import { SetUpPage } from "./account/SetUpPage";
import { endpointRoutes } from "./endpoint/routes";
import { projectRoutes } from "./projects/routes";
import { reviewRoutes } from "./review/routes";
import { root, signedIn } from "./shell/routing";
import { Failure } from "./shell/states";
import { trainingRoutes } from "./training/routes";

const setUp = createRoute({ getParentRoute: () => root, path: "/setup", component: SetUpPage });

export const router = createRouter({
  routeTree: root.addChildren([
    setUp,
    signedIn.addChildren([...projectRoutes, ...reviewRoutes, ...endpointRoutes, ...trainingRoutes]),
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
