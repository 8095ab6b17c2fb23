import { createRouter } from "@tanstack/react-router";
import { accountRoutes, publicRoutes } from "./account/routes";
import { endpointRoutes } from "./endpoint/routes";
import { projectRoutes } from "./projects/routes";
import { reviewRoutes } from "./review/routes";
import { searchRoutes } from "./search/routes";
import { root, signedIn } from "./shell/routing";
import { Failure } from "./shell/states";
import { statisticsRoutes } from "./statistics/routes";
import { statusRoutes } from "./status/routes";
import { teamRoutes } from "./team/routes";
import { trainingRoutes } from "./training/routes";
import { versionsRoutes } from "./versions/routes";

export const router = createRouter({
  routeTree: root.addChildren([
    ...publicRoutes,
    signedIn.addChildren([
      ...accountRoutes,
      ...statusRoutes,
      ...teamRoutes,
      ...versionsRoutes,
      ...searchRoutes,
      ...statisticsRoutes,
      ...projectRoutes,
      ...reviewRoutes,
      ...endpointRoutes,
      ...trainingRoutes,
    ]),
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
