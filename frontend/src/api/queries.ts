import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { ApiError, api, ofImage, ofProject, queryClient, unwrap } from "./client";
import type { Job, Order, Sheet, Show } from "./types";

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () =>
    unwrap(api.GET("/api/me")).catch((error) =>
      error instanceof ApiError && error.status === 401 ? null : Promise.reject(error),
    ),
  staleTime: Number.POSITIVE_INFINITY,
});

export const setUpQuery = queryOptions({ queryKey: ["setup"], queryFn: () => unwrap(api.GET("/api/setup")) });

export const projectsQuery = queryOptions({
  queryKey: ["projects"],
  queryFn: () => unwrap(api.GET("/api/projects")),
});

/** Everything about one project shares this key, so that one call refreshes it all. */
export const refreshProject = (id: number) => queryClient.invalidateQueries({ queryKey: ["project", id] });

export const projectQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}", { params: ofProject(id) })),
    refetchInterval: 5000,
  });

export const isActive = (job: Job) => job.status === "queued" || job.status === "running";

export const jobsQuery = (id: number) =>
  queryOptions({
    queryKey: ["jobs", id],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/jobs", { params: ofProject(id) })),
    refetchInterval: ({ state }) => (state.data?.some(isActive) ? 700 : 4000),
  });

export const PAGE_SIZE = 60;

export const imagesQuery = (id: number, show: Show, page: number) =>
  queryOptions({
    queryKey: ["project", id, "images", show, page],
    queryFn: () => {
      const query = { show, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE };
      return unwrap(api.GET("/api/projects/{project_id}/images", { params: { ...ofProject(id), query } }));
    },
    placeholderData: keepPreviousData,
    refetchInterval: 10_000,
  });

export const queueQuery = (id: number, order: Order, after: number) =>
  queryOptions({
    queryKey: ["project", id, "queue", order, after],
    queryFn: () => {
      const params = { ...ofProject(id), query: { order, after, limit: 200 } };
      return unwrap(api.GET("/api/projects/{project_id}/queue", { params }));
    },
    placeholderData: keepPreviousData,
    refetchInterval: 1500,
    gcTime: 0,
  });

export const sheetQuery = (id: number) =>
  queryOptions({
    queryKey: ["sheet", id],
    queryFn: async (): Promise<Sheet> => {
      const sheet = await unwrap(api.GET("/api/images/{image_id}", { params: ofImage(id) }));
      // A slow reply may be overtaken by that of a later edit.
      const known = queryClient.getQueryData<Sheet>(["sheet", id]);
      return known && known.image.revision > sheet.image.revision ? known : sheet;
    },
    refetchInterval: 1500,
    gcTime: 60_000,
  });

export const neighboursQuery = (id: number) =>
  queryOptions({
    queryKey: ["neighbours", id],
    queryFn: () => unwrap(api.GET("/api/images/{image_id}/neighbours", { params: ofImage(id) })),
  });

export const historyQuery = (id: number, revision: number) =>
  queryOptions({
    queryKey: ["history", id, revision],
    queryFn: () => unwrap(api.GET("/api/images/{image_id}/edits", { params: ofImage(id) })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

export const endpointQuery = queryOptions({
  queryKey: ["endpoint"],
  queryFn: () => unwrap(api.GET("/api/endpoint")),
  gcTime: 0,
});

export const usageQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "usage"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/usage", { params: ofProject(id) })),
    refetchInterval: 5000,
  });

export const promptsQuery = (id: number) =>
  queryOptions({
    queryKey: ["prompts", id],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/prompts", { params: ofProject(id) })),
    gcTime: 0,
  });

export const offersQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "offers"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/offers", { params: ofProject(id) })),
  });

export const trainingQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "training"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/training", { params: ofProject(id) })),
  });
