/** Which pair is in view. The next images are loaded ahead, so a verdict never waits for the server. */

import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { queueQuery } from "../api/queries";
import type { Expression, Order, Sheet } from "../api/types";
import { prefetch } from "./canvas/tiles";
import { isOpen, targetsOf } from "./edits/gestures";
import { useSheets } from "./edits/useSheets";
import { surroundings } from "./useBench";

export type Place = { imageId: number; expressionId?: string };
type Pair = { sheet: Sheet; expression: Expression };

const AHEAD = 4;
/** A verdict this soon after a pair changed by itself was meant for the one before. */
const UNSEEN_MS = 500;

/** A pair that was accepted and is now in doubt counts as the most doubtful. */
const chance = ({ expression }: Pair) => (expression.status === "proposed" && expression.confidence) || 0;

export function usePairQueue(projectId: number, order: Order, firstImageId?: number) {
  const [place, setPlace] = useState<Place | undefined>(firstImageId ? { imageId: firstImageId } : undefined);
  const [skipped, setSkipped] = useState<readonly Required<Place>[]>([]);
  const [passed, setPassed] = useState<readonly number[]>([]); // Images that have only skipped pairs left.
  const trail = useRef<Place[]>([]);
  const shown = useRef<Pair>(undefined);
  const swappedAt = useRef(Number.NEGATIVE_INFINITY);

  const queue = useQuery(queueQuery(projectId, order, place?.imageId ?? 0));
  const upcoming = (queue.data ?? []).filter((id) => !passed.includes(id));
  const imageIds = [...new Set([...(place ? [place.imageId] : []), ...upcoming])].slice(0, AHEAD);
  const { sheets, error } = useSheets(imageIds);

  const openOn = (sheet: Sheet) =>
    sheet.expressions.filter(
      (expression) => isOpen(expression) && !skipped.some((s) => s.expressionId === expression.id),
    );
  const loaded = sheets.slice(
    0,
    sheets.includes(undefined) ? sheets.indexOf(undefined) : undefined,
  ) as Sheet[];
  const pairs = loaded.flatMap((sheet) => openOn(sheet).map((expression) => ({ sheet, expression })));
  const isByConfidence = order === "confident" || order === "doubtful";
  if (isByConfidence) pairs.sort((a, b) => (order === "doubtful" ? 1 : -1) * (chance(a) - chance(b)));
  // Until the server has said which images come first in a new order, the best of those at hand would be wrong.
  const isReordering =
    !place && (queue.isPlaceholderData || (loaded.length < sheets.length && isByConfidence));
  const current = pinned(loaded[0], place, shown.current) ?? (isReordering ? undefined : pairs[0]);

  // Once shown, a pair stays until the referee moves on, whatever else the server sends.
  const [imageId, expressionId] = [current?.sheet.image.id, current?.expression.id];
  useEffect(() => {
    if (
      place?.expressionId &&
      shown.current?.expression.id === place.expressionId &&
      expressionId !== place.expressionId
    ) {
      swappedAt.current = performance.now();
    }
    shown.current = current;
    if (!imageId || expressionId === place?.expressionId) return;
    const left = loaded.filter((sheet) => !openOn(sheet).length).map(({ image }) => image.id);
    const withSkips = left.filter(
      (id) => !passed.includes(id) && skipped.some((skip) => skip.imageId === id),
    );
    if (withSkips.length) setPassed([...passed, ...withSkips]);
    setPlace({ imageId, expressionId });
  });

  const next = pairs.find(({ expression }) => expression.id !== expressionId);
  useEffect(() => {
    const boxes = next ? targetsOf(next.sheet, next.expression).map((region) => region.box) : [];
    if (next && boxes.length) prefetch(next.sheet.image, surroundings(boxes));
  });

  const leave = () => {
    if (!imageId) return;
    trail.current = [...trail.current.slice(-500), { imageId, expressionId }];
    setPlace({ imageId });
  };
  const skip = (expressions: readonly Expression[]) => {
    if (imageId)
      setSkipped([
        ...skipped,
        ...expressions.filter(isOpen).map(({ id }) => ({ imageId, expressionId: id })),
      ]);
    leave();
  };
  const goTo = (target: Place) => {
    setSkipped(skipped.filter((skip) => skip.expressionId !== target.expressionId));
    setPassed(passed.filter((id) => id !== target.imageId));
    setPlace(target);
  };

  return {
    current,
    isLoading: !current && (!queue.data || isReordering || loaded.length < sheets.length),
    error: queue.error ?? error,
    skipped: skipped.length,
    order,
    goTo,
    restart: () => setPlace(undefined),
    judge(perform: () => void) {
      if (performance.now() - swappedAt.current < UNSEEN_MS) return;
      perform();
      leave();
    },
    step(by: 1 | -1) {
      const previous = by < 0 && trail.current.pop();
      if (previous) goTo(previous);
      else if (by > 0 && current) skip([current.expression]);
    },
    stepImage(by: 1 | -1) {
      const previous = trail.current.findLast((place) => place.imageId !== imageId);
      if (by > 0) skip(current?.sheet.expressions ?? []);
      else if (previous) goTo(previous);
    },
    unskip() {
      setSkipped([]);
      setPassed([]);
    },
  };
}

/** The pair at this place. If its draft has been reworded, the new one; if withdrawn, the one that was shown. */
function pinned(
  sheet: Sheet | undefined,
  place: Place | undefined,
  shown: Pair | undefined,
): Pair | undefined {
  if (!sheet || !place?.expressionId) return undefined;
  const live = sheet.expressions.find(({ id }) => id === place.expressionId);
  if (live) return { sheet, expression: live };
  const old = shown?.expression;
  if (old?.id !== place.expressionId || targetsOf(sheet, old).length < old.target_ids.length)
    return undefined;
  const reworded = sheet.expressions.find(
    (other) => isOpen(other) && String(other.target_ids) === String(old.target_ids),
  );
  const reason = "This draft has been withdrawn: it may no longer fit its target alone.";
  const flag = {
    reason,
    region_ids: [],
    objections: [],
    needs_target: false,
    is_provisional: false,
    is_refuted: true,
    suggestion: null,
  };
  return {
    sheet,
    expression: reworded ?? { ...old, flag: old.flag && !old.flag.is_provisional ? old.flag : flag },
  };
}
