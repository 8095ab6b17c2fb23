import { queryOptions } from "@tanstack/react-query";
import { api, ofProject, unwrap } from "../api/client";
import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Bar = Schemas["Bar"];
export type ChartData = Schemas["Charts"];
export type Correction = Schemas["Correction"];
export type Flight = Schemas["FlightConditions"];
export type Statistics = Schemas["Statistics"];

export const statisticsQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "statistics"],
    queryFn: () => {
      const params = { ...ofProject(id), query: { zone: Intl.DateTimeFormat().resolvedOptions().timeZone } };
      return unwrap(api.GET("/api/projects/{project_id}/statistics", { params }));
    },
    // Each request counts some more.
    refetchInterval: ({ state }) => (state.data?.images_uncounted ? 500 : 30_000),
  });

export const flightsQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "conditions"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/conditions", { params: ofProject(id) })),
  });
