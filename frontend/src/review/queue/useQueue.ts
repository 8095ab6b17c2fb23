/** Which row is in view, of those that wait on many images. The next are loaded ahead, so a verdict never waits. */

import { useQueries, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Sheet } from "../../api/types";
import { RENEW_MS, useIsAway } from "../bench/useColleague";
import { loadOverview } from "../canvas/tiles";
import { useOutbox } from "../edits/outbox";
import { useSheets } from "../edits/useSheets";

export type Place = { imageId: number; rowId?: string };
export type Item<Row> = { sheet: Sheet; row: Row };
export type Request = { keep: number[]; skip: number[]; after: number; limit: number };

/** What a queue is made of: pairs to judge, a search's hits, or boxes to describe. */
export type Source<Row> = {
  /** The images to go through next, those of `keep` first. */
  images(request: Request): Promise<number[]>;
  waitingOn(sheet: Sheet): Row[];
  /** The row at a place, whether it waits or not. `shown` is what was in view there. */
  find(sheet: Sheet, id: string, shown?: Row): Row | undefined;
  /** An order across images. Without one, an image is finished before the next. */
  compare?(a: Row, b: Row): number;
  /** Whether a row still counts as waiting after a verdict, so that the queue must remember it. */
  staysWaiting?: boolean;
};

export type Queue<Row extends { id: string }> = ReturnType<typeof useQueue<Row>>;

const AHEAD = 5; // Images.
const TRAIL = 500;
const HUNGRY_MS = 1500;
/** A verdict this soon after a row changed by itself was meant for the one before. */
const UNSEEN_MS = 500;

/** `source` and `start` are read once. For another queue, mount anew. */
export function useQueue<Row extends { id: string }>(source: Source<Row>, start?: Place) {
  const [key] = useState(() => ["queue", Math.random()]);
  const [place, setPlace] = useState<(Place & { swappedAt?: number }) | undefined>(start);
  /** By row id, what the referee has moved past though it still waits. */
  const [passed, setPassed] = useState<ReadonlyMap<string, { imageId: number; isSkipped: boolean }>>(
    new Map(),
  );
  const trail = useRef<Place[]>([]);
  const shown = useRef<Row>(undefined);
  const request = useRef<Request>({ keep: start ? [start.imageId] : [], skip: [], after: 0, limit: AHEAD });

  const isAway = useIsAway();
  const images = useQuery({
    queryKey: key,
    queryFn: () => source.images(request.current),
    enabled: !isAway || !place?.rowId,
    refetchInterval: ({ state }) =>
      (state.data?.length ?? 0) < AHEAD || !place?.rowId ? HUNGRY_MS : RENEW_MS / 4,
    gcTime: 0,
  });
  const imageIds = [...new Set([...(place ? [place.imageId] : []), ...(images.data ?? [])])];
  const { loaded, error } = useSeeableSheets(imageIds);
  const waitingOn = (sheet: Sheet) => source.waitingOn(sheet).filter(({ id }) => !passed.has(id));
  const items = loaded.flatMap((sheet) => waitingOn(sheet).map((row) => ({ sheet, row })));
  const { compare } = source;
  if (compare) items.sort((a, b) => compare(a.row, b.row));
  const isPartial = !images.data || loaded.length < imageIds.length;
  // Once shown, a row stays until the referee moves on, whatever else the server sends.
  const [here] = loaded;
  const pinned = here && place?.rowId && source.find(here, place.rowId, shown.current);
  const current = pinned
    ? { sheet: here, row: pinned }
    : !place && compare && isPartial
      ? undefined
      : items[0];
  const [imageId, rowId] = [current?.sheet.image.id, current?.row.id];

  if (imageId && rowId !== place?.rowId) {
    const isSwapped = place?.rowId && shown.current?.id === place.rowId;
    setPlace({ imageId, rowId, swappedAt: isSwapped ? performance.now() : undefined });
  }

  useEffect(() => {
    shown.current = current?.row;
    // The server would offer again what it has not yet heard is done, and what was only passed.
    const spent = loaded.filter((sheet) => sheet.image.id !== imageId && !waitingOn(sheet).length);
    const spentIds = new Set(spent.map(({ image }) => image.id));
    const keep = imageIds.filter((id) => !spentIds.has(id));
    const behind = [...useOutbox.getState().waiting, ...passed.values()].map(({ imageId }) => imageId);
    const skip = [...new Set([...spentIds, ...behind])].filter((id) => !keep.includes(id));
    request.current = { keep, skip, after: Math.max(0, ...keep), limit: AHEAD };
  });
  const refill = useEffectEvent(() => void images.refetch({ cancelRefetch: false }));
  // biome-ignore lint/correctness/useExhaustiveDependencies: each image that is left makes room for another
  useEffect(() => refill(), [imageId]);

  const leave = (rows: readonly Row[], isSkipped: boolean) => {
    if (!imageId) return;
    if (rows.length)
      setPassed(new Map([...passed, ...rows.map(({ id }) => [id, { imageId, isSkipped }] as const)]));
    trail.current = [...trail.current.slice(-TRAIL), { imageId, rowId }];
    setPlace({ imageId });
  };
  const goTo = (target: Place) => {
    setPassed(new Map([...passed].filter(([id]) => id !== target.rowId)));
    setPlace(target);
  };
  const onThisImage = current ? waitingOn(current.sheet) : [];

  return {
    current,
    /** The next few, to load their pixels ahead. */
    coming: items.filter(({ row }) => row.id !== rowId).slice(0, 4),
    leftOnImage: onThisImage.length,
    passed: passed.size,
    skipped: passed.values().reduce((count, { isSkipped }) => count + Number(isSkipped), 0),
    isLoading: !current && (isPartial || (images.data?.length ?? 0) >= AHEAD),
    error: images.error ?? error,
    goTo,
    judge(perform: () => void) {
      if (!current || performance.now() - (place?.swappedAt ?? -Infinity) < UNSEEN_MS) return;
      perform();
      leave(source.staysWaiting ? [current.row] : [], false);
    },
    skip: () =>
      leave(
        onThisImage.filter(({ id }) => id === rowId),
        true,
      ),
    skipImage: () => leave(onThisImage, true),
    back() {
      const previous = trail.current.pop();
      if (previous) goTo(previous);
    },
    backAnImage() {
      const previous = trail.current.findLast((place) => place.imageId !== imageId);
      if (previous) goTo(previous);
    },
    unskip() {
      const [first] = passed.values().filter(({ isSkipped }) => isSkipped);
      setPassed(new Map([...passed].filter(([, { isSkipped }]) => !isSkipped)));
      setPlace(first && { imageId: first.imageId });
    },
  };
}

/** The sheets up to the first whose pixels have not arrived, so that nothing is judged unseen. */
function useSeeableSheets(imageIds: readonly number[]): { loaded: Sheet[]; error: Error | null } {
  const { sheets, error } = useSheets(imageIds);
  const known = sheets.filter((sheet) => sheet !== undefined);
  const pictures = useQueries({
    queries: known.map(({ image }) => ({
      queryKey: ["overview", image.tile_url],
      queryFn: () => loadOverview(image).then(() => true),
      refetchInterval: ({ state }: { state: { data?: boolean } }) => !state.data && HUNGRY_MS,
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: 5000,
    })),
  });
  const gap = sheets.findIndex((sheet, index) => !sheet || !pictures[index]?.data);
  return { loaded: known.slice(0, gap < 0 ? undefined : gap), error: error ?? pictures[gap]?.error ?? null };
}
