/** Sends files to the server. It lives outside React, so an upload carries on while its owner reviews. */

import { v4 as uuid } from "uuid";
import { create } from "zustand";
import { api, isPassing, unwrap } from "../api/client";
import { refreshJobs } from "../api/queries";
import type { ImportChoices } from "../datasets/types";

type Chosen = { path: string; file: File };
export type Upload = {
  id: string;
  projectId: number;
  bytes: number;
  sentBytes: number;
  files: number;
  sentFiles: number;
  problems: string[];
  /** `waiting` is for the owner to look at the preview. `ended` stays only to show its problems. */
  stage: "sending" | "waiting" | "ended";
  hasVideo: boolean;
};

type Address = Pick<Upload, "id" | "projectId">;

const AT_ONCE = 4;
const LABELS = /\.(zip|jsonl?|geojson|txt|xml|[ct]sv)$/i;
const VIDEO = /\.(mp4|m4v|mov|mkv|webm|avi|m?ts)$/i;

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
  const started: Upload = {
    id,
    projectId,
    bytes,
    sentBytes: 0,
    files: files.length,
    sentFiles: 0,
    problems: [],
    stage: "sending",
    hasVideo: files.some(({ path }) => VIDEO.test(path)),
  };
  useUploads.setState(({ uploads }) => ({ uploads: [...uploads, started] }));
  const report = (name: string, error: unknown) =>
    change(id, ({ problems }) => ({ problems: [...problems, `${name}: ${(error as Error).message}`] }));

  const queue = files.values();
  let hasSent = false;
  const sendSome = async () => {
    for (const { path, file } of queue) {
      if (!find(id)) return;
      try {
        await sendFile(started, { path, file });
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

  if (!find(id)) await discardUpload(started);
  else if (!hasSent) end(id);
  else if (started.hasVideo || files.some(({ path }) => LABELS.test(path))) {
    change(id, () => ({ stage: "waiting" }));
  } else {
    await startImport(started).catch((error) => {
      report("The import did not start", error);
      end(id);
    });
  }
}

export const sendFile = (upload: Address, { path, file }: Chosen) =>
  persistently(() =>
    unwrap(
      api.PUT("/api/projects/{project_id}/uploads/{upload_id}/files", {
        params: { ...paramsOf(upload), query: { path } },
        body: "",
        bodySerializer: () => file,
        headers: { "Content-Type": "application/octet-stream" },
      }),
    ),
  );

export async function startImport(
  upload: Upload,
  body?: ImportChoices,
  status: "accepted" | "proposed" = "accepted",
): Promise<void> {
  const params = { ...paramsOf(upload), query: { status } };
  await persistently(() =>
    unwrap(api.POST("/api/projects/{project_id}/uploads/{upload_id}/import", { params, body })),
  );
  await refreshJobs(upload.projectId);
  end(upload.id);
}

export async function discardUpload(upload: Upload): Promise<void> {
  dismissUpload(upload.id);
  // If this fails, the server clears the files away in a week.
  await api
    .DELETE("/api/projects/{project_id}/uploads/{upload_id}", { params: paramsOf(upload) })
    .catch(() => {});
}

function end(id: string) {
  if (find(id)?.problems.length) change(id, () => ({ stage: "ended" }));
  else dismissUpload(id);
}

const paramsOf = ({ id, projectId }: Address) => ({ path: { project_id: projectId, upload_id: id } });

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
  if (useUploads.getState().uploads.some((upload) => upload.stage !== "ended")) event.preventDefault();
});
