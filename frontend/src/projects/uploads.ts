/** Sends files to the server. It lives outside React, so an upload carries on while its owner reviews. */

import { v4 as uuid } from "uuid";
import { create } from "zustand";
import { api, isPassing, queryClient, unwrap } from "../api/client";
import { jobsQuery } from "../api/queries";

export type Chosen = { path: string; file: File };
export type Upload = {
  id: string;
  projectId: number;
  bytes: number;
  sentBytes: number;
  files: number;
  sentFiles: number;
  problems: string[];
  isActive: boolean;
};

const AT_ONCE = 4;

export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }));

const change = (id: string, changes: (upload: Upload) => Partial<Upload>) =>
  useUploads.setState(({ uploads }) => ({
    uploads: uploads.map((upload) => (upload.id === id ? { ...upload, ...changes(upload) } : upload)),
  }));

/** Also cancels it, after the files that are on their way. */
export const dismissUpload = (id: string) =>
  useUploads.setState(({ uploads }) => ({ uploads: uploads.filter((upload) => upload.id !== id) }));

const find = (id: string) => useUploads.getState().uploads.find((upload) => upload.id === id);

export async function upload(projectId: number, chosen: Chosen[]): Promise<void> {
  const files = chosen.toSorted((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  if (!files.length) return;
  const id = uuid();
  const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
  const started = {
    id,
    projectId,
    bytes,
    sentBytes: 0,
    files: files.length,
    sentFiles: 0,
    problems: [],
    isActive: true,
  };
  useUploads.setState(({ uploads }) => ({ uploads: [...uploads, started] }));
  const report = (name: string, error: unknown) =>
    change(id, ({ problems }) => ({ problems: [...problems, `${name}: ${(error as Error).message}`] }));

  const params = { path: { project_id: projectId, upload_id: id } };
  const queue = files.values();
  let hasSent = false;
  const sendSome = async () => {
    for (const { path, file } of queue) {
      if (!find(id)) return;
      try {
        await persistently(() =>
          unwrap(
            api.PUT("/api/projects/{project_id}/uploads/{upload_id}/files", {
              params: { ...params, query: { path } },
              body: "",
              bodySerializer: () => file,
              headers: { "Content-Type": "application/octet-stream" },
            }),
          ),
        );
        hasSent = true;
      } catch (error) {
        report(path, error);
      }
      change(id, ({ sentBytes, sentFiles }) => ({
        sentBytes: sentBytes + file.size,
        sentFiles: sentFiles + 1,
      }));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, sendSome));

  if (hasSent && find(id)) {
    await persistently(() =>
      unwrap(api.POST("/api/projects/{project_id}/uploads/{upload_id}/import", { params })),
    ).catch((error) => report("The import did not start", error));
    await queryClient.invalidateQueries(jobsQuery(projectId));
  }
  if (find(id)?.problems.length) change(id, () => ({ isActive: false }));
  else dismissUpload(id);
}

/** Rides out a short loss of the network, or a restart of the server. */
async function persistently(send: () => Promise<unknown>, tries = 4): Promise<unknown> {
  try {
    return await send();
  } catch (error) {
    if (tries === 1 || !isPassing(error)) throw error;
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return persistently(send, tries - 1);
  }
}

addEventListener("beforeunload", (event) => {
  if (useUploads.getState().uploads.some((upload) => upload.isActive)) event.preventDefault();
});
