import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, ofProject, unwrap } from "../api/client";
import type { components } from "../api/schema";
import type { Image } from "../api/types";
import { filterOf, kindOf, type Search } from "./filter";

type Schemas = components["schemas"];
export type PairHit = Schemas["PairHit"];
export type RegionHit = Schemas["RegionHit"];
type Hits = Omit<Schemas["Page_PairHit_"], "items"> & { items: (PairHit | RegionHit | Image)[] };

function find(
  projectId: number,
  search: Search,
  paging: { cursor?: string; limit: number; count_to?: number },
): Promise<Hits> {
  const params = <Filter>(filter: Filter) => ({
    params: { ...ofProject(projectId), query: { ...filter, ...paging } },
  });
  switch (kindOf(search)) {
    case "pairs":
      return unwrap(api.GET("/api/projects/{project_id}/search/pairs", params(filterOf("pairs", search))));
    case "regions":
      return unwrap(
        api.GET("/api/projects/{project_id}/search/regions", params(filterOf("regions", search))),
      );
    case "images":
      return unwrap(api.GET("/api/projects/{project_id}/search/images", params(filterOf("images", search))));
  }
}

export const hitsQuery = (projectId: number, search: Search) =>
  infiniteQueryOptions({
    queryKey: ["project", projectId, "search", search],
    queryFn: ({ pageParam }) => find(projectId, search, { cursor: pageParam, limit: 60 }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
  });

/** A page stops counting at a thousand, so that it comes at once. */
export const totalQuery = (projectId: number, search: Search) =>
  queryOptions({
    queryKey: ["project", projectId, "search total", search],
    queryFn: () => find(projectId, search, { limit: 1, count_to: 1e9 }),
  });
