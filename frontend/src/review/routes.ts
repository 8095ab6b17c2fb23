import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { queryClient } from "../api/client";
import { meQuery, projectQuery, sheetQuery } from "../api/queries";
import type { Order } from "../api/types";
import { type Filter, oneOf, parseFilter, text } from "../search/filter";
import { getParentRoute, positive, projectParams } from "../shell/routing";
import type { Bounds } from "./canvas/boxes";
import { prefetch } from "./canvas/tiles";
import { type BoxFilter, parseBoxFilter } from "./image/filter";

const isBounds = (value: unknown): value is Bounds =>
  Array.isArray(value) &&
  value.length === 4 &&
  value.every(Number.isFinite) &&
  value[0] < value[2] &&
  value[1] < value[3];

/** Not waited for: these load while the view's script does, and not one after the other once it has. */
function loadAhead(cause: string, { projectId, imageId }: { projectId: number; imageId?: number }): void {
  if (cause !== "enter") return;
  queryClient.prefetchQuery(meQuery);
  queryClient.prefetchQuery(projectQuery(projectId));
  if (imageId)
    queryClient.ensureQueryData(sheetQuery(imageId)).then(
      ({ image }) => prefetch(image),
      () => {}, // The view asks again, and shows the error.
    );
}

const pairs = createRoute({
  getParentRoute,
  path: "/projects/$projectId/pairs",
  params: projectParams,
  validateSearch: ({
    image,
    pair,
    order,
    find,
  }): { image?: number; pair?: string; order?: Order; find?: Filter } => ({
    image: positive(image),
    pair: text(pair),
    order: oneOf("images", "confident", "doubtful")(order),
    find: find ? parseFilter({ ...find }) : undefined,
  }),
  loader: ({ cause, params }) => loadAhead(cause, params),
  component: lazyRouteComponent(() => import("./pairs/PairsView"), "PairsView"),
});

const image = createRoute({
  getParentRoute,
  path: "/projects/$projectId/images/$imageId",
  params: {
    parse: (params) => ({ ...projectParams.parse(params), imageId: Number(params.imageId) }),
    stringify: (params) => ({ ...projectParams.stringify(params), imageId: String(params.imageId) }),
  },
  validateSearch: (search): BoxFilter & { pair?: string; region?: string; at?: Bounds } => ({
    ...parseBoxFilter(search),
    pair: text(search.pair),
    region: text(search.region),
    at: isBounds(search.at) ? search.at : undefined,
  }),
  loader: ({ cause, params }) => loadAhead(cause, params),
  component: lazyRouteComponent(() => import("./image/ImageView"), "ImageView"),
});

const grid = createRoute({
  getParentRoute,
  path: "/projects/$projectId/grid",
  params: projectParams,
  validateSearch: (search): { category?: number; status?: "accepted"; order?: "doubtful" } => ({
    category: positive(search.category),
    status: oneOf("accepted")(search.status),
    order: oneOf("doubtful")(search.order),
  }),
  loader: ({ cause, params }) => loadAhead(cause, params),
  component: lazyRouteComponent(() => import("./grid/GridView"), "GridView"),
});

const writing = createRoute({
  getParentRoute,
  path: "/projects/$projectId/writing",
  params: projectParams,
  validateSearch: (search): { image?: number; region?: string } => ({
    image: positive(search.image),
    region: text(search.region),
  }),
  loader: ({ cause, params }) => loadAhead(cause, params),
  component: lazyRouteComponent(() => import("./writing/WritingView"), "WritingView"),
});

export const reviewRoutes = [pairs, image, grid, writing] as const;
