import { useEffect } from "react";
import { api, ofProject } from "../../api/client";
import type { Project } from "../../api/types";
import { isViewer } from "../ViewFrame";

/** Should it fail, the leases end by themselves. */
function releaseAllBut(projectId: number, keep: number[]): void {
  const body = { order: "images" as const, after: 0, keep, skip: [], limit: 0 };
  api
    .POST("/api/projects/{project_id}/queue", { params: ofProject(projectId), body, keepalive: true })
    .catch(() => {});
}

/**
 * Gives back this referee's images as they leave, so that colleagues need not wait for the leases to end.
 * A view that loads nothing ahead from the queue names its one image, and gives back each as it goes.
 */
export function useRelease(project: Project, onlyImageId?: number): void {
  const [projectId, holdsAny] = [project.id, !isViewer(project)];
  useEffect(() => {
    if (holdsAny && onlyImageId) releaseAllBut(projectId, [onlyImageId]);
  }, [projectId, holdsAny, onlyImageId]);
  useEffect(() => {
    if (!holdsAny) return;
    const release = () => releaseAllBut(projectId, []);
    addEventListener("pagehide", release);
    return () => {
      removeEventListener("pagehide", release);
      release();
    };
  }, [projectId, holdsAny]);
}
