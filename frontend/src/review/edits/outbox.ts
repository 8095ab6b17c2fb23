/** Edits wait here, in this browser's storage, until the server has them. They are sent one by one, in order. */

import { v7 as uuid } from "uuid";
import { create } from "zustand";
import { ApiError, api, queryClient, unwrap } from "../../api/client";
import { sheetQuery } from "../../api/queries";
import type { Change, Sheet } from "../../api/types";
import { apply, type Changes } from "./changes";

export type Waiting = { id: string; imageId: number; changes: Changes };

type Outbox = {
  waiting: Waiting[];
  isOffline: boolean;
  hasSaved: boolean;
  /** Why the server turned down the first waiting edit. Nothing more is sent until a person decides. */
  refusal?: ApiError;
};

export const useOutbox = create<Outbox>(() => ({ waiting: [], isOffline: false, hasSaved: false }));

let prefix: string | undefined;
let isSending = false;

/** Takes up whatever this user left unsent. Gives the function that closes it again. */
export function openOutbox(userId: string): () => void {
  const mine = `rea:edit:${userId}:`;
  // One key an edit, so that two tabs never overwrite each other. Version 7 ids sort by time.
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(mine));
  prefix = mine;
  useOutbox.setState({
    waiting: keys.toSorted().map((key) => JSON.parse(localStorage[key])),
    refusal: undefined,
  });
  flush();
  return () => {
    prefix = undefined;
  };
}

export function send(imageId: number, changes: Changes): void {
  const edit = { id: uuid(), imageId, changes };
  useOutbox.setState(({ waiting }) => ({ waiting: [...waiting, edit] }));
  flush();
  localStorage.setItem(prefix + edit.id, JSON.stringify(edit));
}

/** Drops the refused edit, or sends other changes in its place. */
export function resolveRefusal(changes?: Changes): void {
  const [refused, ...rest] = useOutbox.getState().waiting;
  if (!refused) return;
  if (changes) localStorage.setItem(prefix + refused.id, JSON.stringify({ ...refused, changes }));
  else localStorage.removeItem(prefix + refused.id);
  useOutbox.setState({ waiting: changes ? [{ ...refused, changes }, ...rest] : rest, refusal: undefined });
  flush();
}

async function flush(): Promise<void> {
  if (isSending) return;
  isSending = true;
  while (prefix) {
    const { waiting, refusal } = useOutbox.getState();
    const [edit, key] = [waiting[0], prefix + waiting[0]?.id];
    if (!edit || refusal) break;
    try {
      await save(edit);
      localStorage.removeItem(key);
      useOutbox.setState(({ waiting }) => ({
        waiting: waiting.filter(({ id }) => id !== edit.id),
        isOffline: false,
        hasSaved: true,
      }));
    } catch (error) {
      if (error instanceof ApiError && !error.isPassing && error.status !== 401) {
        await queryClient.refetchQueries(sheetQuery(edit.imageId));
        useOutbox.setState({ refusal: error, isOffline: false });
      } else {
        useOutbox.setState({ isOffline: true });
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
    }
  }
  isSending = false;
}

async function save({ id, imageId, changes }: Waiting): Promise<void> {
  const { edit, image, expressions } = await unwrap(
    api.PUT("/api/images/{image_id}/edits/{edit_id}", {
      params: { path: { image_id: imageId, edit_id: id } },
      body: { changes: changes as Change[] },
      signal: AbortSignal.timeout(30_000),
    }),
  );
  const { queryKey } = sheetQuery(imageId);
  const known = queryClient.getQueryData<Sheet>(queryKey);
  if (!known || known.image.revision >= image.revision) return;
  queryClient.setQueryData(queryKey, {
    regions: apply(known, edit.changes as Changes).regions,
    image,
    expressions,
  });
  // Others have changed its regions meanwhile, or the server is about to word a new box or a stale draft.
  const isNew = changes.some((change) => change.kind === "region" && !change.before);
  if (isNew || image.revision > known.image.revision + 1 || expressions.some(({ flag }) => flag)) {
    setTimeout(() => queryClient.invalidateQueries({ queryKey }), 250);
  }
}

addEventListener("beforeunload", (event) => {
  const { waiting, isOffline } = useOutbox.getState();
  if (waiting.length && isOffline) event.preventDefault();
});
