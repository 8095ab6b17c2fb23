import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { type Setting, useBench } from "../bench/useBench";
import type { Bounds } from "../canvas/boxes";
import type { Actions } from "../commands/commands";
import type { Step } from "../edits/history";
import { undoing } from "../edits/undoing";
import type { Item, Queue } from "./useQueue";

type Row = { id: string };

/** Moving about in a queue. `rowOf` gives the row that was in view when a step was made. */
export function queueActions<R extends Row>(
  projectId: number,
  queue: Queue<R>,
  rowOf: (step: Step) => string | undefined,
): Actions {
  return {
    ...undoing(projectId, (step, isUndone) => {
      const [rowId, imageId] = [rowOf(step), step.edits[0]?.imageId];
      if (rowId && imageId) queue.goTo({ imageId, rowId: isUndone || !step.isVerdict ? rowId : undefined });
      return !!rowId;
    }),
    previous: { run: queue.back },
    previousImage: { run: queue.backAnImage },
    next: queue.current && { run: queue.skip },
    nextImage: queue.current && { label: "Skip the rest of this image", run: queue.skipImage },
  };
}

/** A bench on the queue's current row. It frames each row as it comes, and has the next ones' pixels ready. */
export function useQueueBench<R extends Row>(
  queue: Queue<R>,
  current: Item<R>,
  frameOf: (item: Item<R>) => Bounds | undefined,
  setting: Pick<Setting, "view" | "project" | "expression" | "targetIds">,
) {
  const rowId = current.row.id;
  const [pick, setPick] = useState<{ rowId: string; ids?: readonly string[] }>();
  if (pick && pick.rowId !== rowId) setPick(undefined);
  const bench = useBench({
    ...setting,
    sheet: current.sheet,
    picked: pick?.ids,
    select: (ids) => setPick({ rowId, ids }),
    judge: queue.judge,
  });
  const { canvas } = bench;

  const frame = useEffectEvent(() => canvas?.fit(frameOf(current)));
  // biome-ignore lint/correctness/useExhaustiveDependencies: each row is framed once, and then left to the referee
  useLayoutEffect(() => frame(), [canvas, rowId]);
  useEffect(() => {
    for (const item of queue.coming) canvas?.foresee(item.sheet.image, frameOf(item));
  });
  return bench;
}
