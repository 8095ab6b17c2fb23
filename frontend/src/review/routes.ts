import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import type { Order } from "../api/types";
import { getParentRoute, positive, projectParams } from "../shell/routing";

const pairs = createRoute({
  getParentRoute,
  path: "/projects/$projectId/pairs",
  params: projectParams,
  validateSearch: (search): { image?: number; order?: Order } => ({
    image: positive(search.image),
    order: (["images", "confident", "doubtful"] as const).find((order) => order === search.order),
  }),
  component: lazyRouteComponent(() => import("./PairsView"), "PairsView"),
});

const image = createRoute({
  getParentRoute,
  path: "/projects/$projectId/images/$imageId",
  params: {
    parse: (params) => ({ ...projectParams.parse(params), imageId: Number(params.imageId) }),
    stringify: (params) => ({ ...projectParams.stringify(params), imageId: String(params.imageId) }),
  },
  component: lazyRouteComponent(() => import("./ImageView"), "ImageView"),
});

export const reviewRoutes = [pairs, image] as const;
