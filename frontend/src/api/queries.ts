import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { ApiError, api, ofImage, ofProject, queryClient, unwrap } from "./client";
import type { Job, Sheet, Show } from "./types";

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () =>
    unwrap(api.GET("/api/me")).catch((error) =>
      error instanceof ApiError && error.status === 401 ? null : Promise.reject(error),
    ),
  staleTime: Number.POSITIVE_INFINITY,
  refetchOnWindowFocus: "always", // Another tab may have signed in, or out.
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

export const refreshJobs = (id: number) => queryClient.invalidateQueries(jobsQuery(id));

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

export const sheetQuery = (id: number) =>
  queryOptions({
    queryKey: ["sheet", id],
    queryFn: async ({ queryKey }): Promise<Sheet> => {
      // Asking by hand spares parsing megabytes that have not changed, which the browser's cache would not.
      const asked = queryClient.getQueryData<Sheet>(queryKey);
      const params = { ...ofImage(id), header: { "if-none-match": asked?.etag } };
      const request = api.GET("/api/images/{image_id}", { params });
      const { response } = await request.catch(() => ({ response: undefined }));
      const sheet =
        asked && response?.status === 304
          ? asked
          : { ...(await unwrap(request)), etag: response?.headers.get("etag") ?? undefined };
      // A slow reply may be overtaken by that of a later edit.
      const known = queryClient.getQueryData<Sheet>(queryKey);
      return known && known.image.revision > sheet.image.revision ? known : sheet;
    },
    refetchInterval: 1500,
    gcTime: 20_000,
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
