import { useEffect } from "react";
import { api, ofProject } from "../../api/client";
import type { Project } from "../../api/types";
import { isViewer } from "../ViewFrame";

/** Gives back this referee's images as they leave, so that colleagues need not wait for the leases to end. */
export function useRelease(project: Project): void {
  const [projectId, holdsAny] = [project.id, !isViewer(project)];
  useEffect(() => {
    if (!holdsAny) return;
    const release = () => {
      const request = {
        params: ofProject(projectId),
        body: { order: "images" as const, after: 0, keep: [], skip: [], limit: 0 },
        keepalive: true,
      };
      api.POST("/api/projects/{project_id}/queue", request).catch(() => "They end by themselves.");
    };
    addEventListener("pagehide", release);
    return () => {
      removeEventListener("pagehide", release);
      release();
    };
  }, [projectId, holdsAny]);
}
