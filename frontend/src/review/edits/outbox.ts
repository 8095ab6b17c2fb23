/**
 * Edits wait here, stored, until the server has them. Those of one image are sent one by one, in order.
 * Every tab sends the same edits in the same order, which is safe because the server applies each only once.
 */

import { v7 as uuid } from "uuid";
import { create } from "zustand";
import { ApiError, api, isPassing, queryClient, unwrap } from "../../api/client";
import { sheetQuery } from "../../api/queries";
import type { Change, Sheet } from "../../api/types";
import { apply, type Changes } from "./changes";
import { agreed } from "./conflicts";
import { type Edit, type News, openStore, type Store } from "./store";

type Outbox = {
  /** Whether what an earlier visit left has been read. */
  isOpen: boolean;
  waiting: Edit[];
  setAside: Edit[];
  /** By edit id, why the server turned it down. Its image's later edits wait until a person decides. */
  refusals: Record<string, ApiError>;
  isDecidingLater: boolean;
  isOffline: boolean;
  hasSaved: boolean;
  /** The ids of edits that only this tab holds: for a moment as a rule, or because the disk is full. */
  unstored: string[];
  hasStoreFailed: boolean;
};

export const useOutbox = create<Outbox>(() => ({
  isOpen: false,
  waiting: [],
  setAside: [],
  refusals: {},
  isDecidingLater: false,
  isOffline: false,
  hasSaved: false,
  unstored: [],
  hasStoreFailed: false,
}));

const LANES = 3; // Of a browser's six connections.
const RETRY_MS = 1000;
const PAINT_MS = 60; // The screen goes first: on a laptop, the server shares its cores.

let session: { userId: string; store: Store } | undefined;
let isSignedIn = false;
const busyImageIds = new Set<number>();
const failedAt = new Map<number, number>(); // By image id.
const amendListeners = new Set<(edit: Edit) => void>();

/** Takes up whatever this user left unsent. Gives the function to call when they are signed out. */
export function openOutbox(userId: string): () => void {
  if (session?.userId !== userId) {
    session?.store.stopHearing();
    useOutbox.setState(useOutbox.getInitialState());
    session = { userId, store: openStore(userId, hear) };
    session.store
      .all()
      .then(
        (edits) => edits.map((edit) => note({ edit })),
        () => useOutbox.setState({ hasStoreFailed: true }),
      )
      .then(() => {
        useOutbox.setState({ isOpen: true });
        flush();
      });
  }
  isSignedIn = true;
  flush();
  return () => {
    isSignedIn = false;
  };
}

/** Adds an edit, or puts it in the place of the one with its id. */
export function send(edit: Edit): void {
  record({ edit });
  setTimeout(flush, PAINT_MS);
}

export function discard(edit: Edit): void {
  record({ edit, isGone: true });
  flush();
}

/** Sends other changes, or none, in the place of a refused edit's. */
export function amend(refused: Edit, changes: Changes): void {
  const edit = { ...refused, changes };
  for (const listener of amendListeners) listener(edit);
  (changes.length ? send : discard)(edit);
}

/** Keeps an edit without sending it, and sends what is `left` of it instead. */
export function setAside(edit: Edit, left: Changes = []): void {
  send({ ...edit, id: uuid(), isSetAside: true });
  amend(edit, left);
}

export const onAmend = (listener: (edit: Edit) => void) => void amendListeners.add(listener);

/** For a question that the server can answer only once it has this image's edits. */
export const whenSaved = (imageId: number) =>
  new Promise<void>((resolve) => {
    const check = () => {
      if (useOutbox.getState().waiting.some((edit) => edit.imageId === imageId)) return;
      stop();
      resolve();
    };
    const stop = useOutbox.subscribe(check);
    check();
  });

function note({ edit, isGone }: News): void {
  useOutbox.setState(({ waiting, setAside, refusals: { [edit.id]: _, ...refusals } }) => {
    const updated = (edits: Edit[], belongs: boolean) => {
      const others = edits.filter(({ id }) => id !== edit.id);
      return belongs ? [...others, edit].sort((a, b) => (a.id < b.id ? -1 : 1)) : others;
    };
    return {
      waiting: updated(waiting, !isGone && !edit.isSetAside),
      setAside: updated(setAside, !isGone && !!edit.isSetAside),
      refusals,
    };
  });
}

function hear(news: News): void {
  note(news);
  if (news.isGone) queryClient.invalidateQueries(sheetQuery(news.edit.imageId));
  setTimeout(flush, RETRY_MS); // The other tab goes first, but may be closed.
}

function record(news: News): void {
  const { id } = news.edit;
  const mark = (isUnstored: boolean) =>
    useOutbox.setState(({ unstored }) => ({
      unstored: [...unstored.filter((other) => other !== id), ...(isUnstored ? [id] : [])],
    }));
  note(news);
  mark(!news.isGone);
  session?.store.write(news).then(
    () => mark(false),
    () => useOutbox.setState({ hasStoreFailed: true }),
  );
}

function flush(): void {
  const { isOpen, waiting, refusals } = useOutbox.getState();
  if (!isOpen || !isSignedIn) return;
  // Those that failed go last, so that edits on which the server chokes hold up no others.
  const images = [...Map.groupBy(waiting, ({ imageId }) => imageId)];
  images.sort(([a], [b]) => (failedAt.get(a) ?? 0) - (failedAt.get(b) ?? 0));
  for (const [imageId, [edit]] of images) {
    if (!edit || refusals[edit.id] || busyImageIds.has(imageId) || busyImageIds.size >= LANES) continue;
    busyImageIds.add(imageId);
    deliver(edit).finally(() => {
      busyImageIds.delete(imageId);
      flush();
    });
  }
}

async function deliver(edit: Edit): Promise<void> {
  try {
    await save(edit).catch((error) => (isRefusal(error) ? meet(edit, error) : Promise.reject(error)));
    failedAt.delete(edit.imageId);
    useOutbox.setState({ isOffline: false });
  } catch {
    failedAt.set(edit.imageId, performance.now());
    useOutbox.setState({ isOffline: true });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

const isRefusal = (error: unknown) => error instanceof ApiError && !isPassing(error) && error.status !== 401;

/** Where a colleague did the very same, there is nothing to ask. */
async function meet(edit: Edit, refusal: ApiError): Promise<void> {
  const sheet = refusal.status === 409 && (await queryClient.fetchQuery(sheetQuery(edit.imageId)));
  if (!useOutbox.getState().waiting.includes(edit)) return; // Another tab has dealt with it.
  const rest = sheet && agreed(edit.changes, sheet);
  if (rest) amend(edit, rest);
  else useOutbox.setState(({ refusals }) => ({ refusals: { ...refusals, [edit.id]: refusal } }));
  if (rest && !rest.length) useOutbox.setState({ hasSaved: true });
}

async function save(sent: Edit): Promise<void> {
  const { edit, image, expressions } = await unwrap(
    api.PUT("/api/images/{image_id}/edits/{edit_id}", {
      params: { path: { image_id: sent.imageId, edit_id: sent.id } },
      body: { changes: sent.changes as Change[] },
      signal: AbortSignal.timeout(60_000),
    }),
  );
  const query = sheetQuery(sent.imageId);
  // A sheet that is just being loaded may be from before this edit.
  const known = queryClient.isFetching(query)
    ? await queryClient.ensureQueryData(query)
    : queryClient.getQueryData<Sheet>(query.queryKey);
  if (known && known.image.revision < image.revision) {
    const { regions } = apply(known, edit.changes as Changes);
    queryClient.setQueryData(query.queryKey, { ...known, regions, image, expressions, etag: undefined });
    // Others have changed its regions meanwhile, or the server is about to word a new box or a stale draft.
    const isNew = sent.changes.some((change) => change.kind === "region" && !change.before);
    if (isNew || image.revision > known.image.revision + 1 || expressions.some(({ flag }) => flag))
      setTimeout(() => queryClient.invalidateQueries(query), 250);
  }
  record({ edit: sent, isGone: true });
  useOutbox.setState({ hasSaved: true });
}

addEventListener("beforeunload", (event) => {
  (document.activeElement as HTMLElement | null)?.blur(); // Some fields save only as they lose the focus.
  const { waiting, isOffline, unstored } = useOutbox.getState();
  if (unstored.length || (waiting.length && isOffline)) event.preventDefault();
});
