import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, ofProject, unwrap } from "../api/client";
import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Agreement = Schemas["Agreement"];
export type BlindPair = Schemas["BlindPair"];
export type Disagreement = Schemas["Disagreement"];
export type Finding = Schemas["Finding"];
export type Member = Schemas["MemberRead"];
export type Quality = Schemas["Quality"];
export type Ruling = Schemas["Ruling"];
export type Share = Schemas["Share"];
export type Spot = Disagreement["clicks"][number];
export type Stint = Schemas["Stint"];

export const membersQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "members"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/members", { params: ofProject(id) })),
  });

export const invitationsQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "invitations"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/invitations", { params: ofProject(id) })),
  });

export const qualityQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "quality"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/quality", { params: ofProject(id) })),
    refetchInterval: 10_000,
  });

export const agreementQuery = (id: number) =>
  queryOptions({
    queryKey: ["project", id, "agreement"],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/agreement", { params: ofProject(id) })),
  });

export const disagreementsQuery = (id: number, settled: boolean) =>
  queryOptions({
    queryKey: ["project", id, "disagreements", settled],
    queryFn: () => {
      const params = { ...ofProject(id), query: { settled, limit: 200 } };
      return unwrap(api.GET("/api/projects/{project_id}/disagreements", { params }));
    },
  });

export const stintQuery = (id: number, query: Stint) =>
  queryOptions({
    queryKey: ["project", id, "stint", query],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/send-back", { params: { ...ofProject(id), query } })),
    gcTime: 0,
  });

/** Asking renews the leases, so it is asked only as the referee moves on. */
export const secondLooksQuery = (id: number) =>
  queryOptions({
    queryKey: ["second-looks", id],
    queryFn: () => unwrap(api.POST("/api/projects/{project_id}/second-looks", { params: ofProject(id) })),
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });

export const TRASH_PAGE = 100;

export const trashQuery = (id: number, page: number) =>
  queryOptions({
    queryKey: ["project", id, "trash", page],
    queryFn: () => {
      const params = { ...ofProject(id), query: { offset: (page - 1) * TRASH_PAGE, limit: TRASH_PAGE } };
      return unwrap(api.GET("/api/projects/{project_id}/trash", { params }));
    },
    placeholderData: keepPreviousData,
  });

export const deletedProjectsQuery = queryOptions({
  queryKey: ["projects", "deleted"],
  queryFn: () => unwrap(api.GET("/api/deleted-projects")),
});
