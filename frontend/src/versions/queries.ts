import { queryOptions } from "@tanstack/react-query";
import { api, ofProject, unwrap } from "../api/client";
import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Evaluation = Schemas["EvaluationRead"];
export type Flight = Schemas["FlightRow"];
export type Split = Schemas["Split"];
export type SplitCounts = Schemas["SplitCounts"];
export type Version = Schemas["VersionRead"];

export const SPLITS = ["train", "val", "test"] as const satisfies Split[];

export const ofVersion = (project_id: number, version_id: number) => ({ path: { project_id, version_id } });

export const versionsQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "versions"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/versions", { params: ofProject(id) })),
  });

export const evaluationsQuery = (id: number, versionId: number) =>
  queryOptions({
    queryKey: ["project", id, "evaluations", versionId],
    queryFn: () => {
      const params = ofVersion(id, versionId);
      return unwrap(api.GET("/api/projects/{project_id}/versions/{version_id}/evaluations", { params }));
    },
  });

// These two go through every image, so they stay out of the key that each step of a job refreshes.
export const flightsQuery = (id: number) =>
  queryOptions({
    queryKey: ["splits", id, "flights"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/flights", { params: ofProject(id) })),
  });

export const leaksQuery = (id: number) =>
  queryOptions({
    queryKey: ["splits", id, "leaks"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/splits/leaks", { params: ofProject(id) })),
    refetchOnWindowFocus: false,
  });
