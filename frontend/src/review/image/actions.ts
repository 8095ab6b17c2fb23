/** What only the Image view does: verdicts on many boxes, and completeness. */

import type { Region } from "../../api/types";
import { counted } from "../../words";
import { noSingleBox } from "../bench/actions/obstacles";
import type { Bench } from "../bench/useBench";
import { holds } from "../canvas/boxes";
import type { Actions } from "../commands/commands";
import * as gestures from "../edits/gestures";
import { CONFIDENCE_STEP } from "./Filters";
import type { BoxFilter } from "./filter";
import type { Sweep } from "./sweep";

type Setting = {
  sweep: Sweep;
  weak: readonly Region[];
  filter: BoxFilter;
  setFilter(filter: BoxFilter): void;
};

export function imageActions(bench: Bench, { sweep, weak, filter, setFilter }: Setting): Actions {
  const { sheet, project, selection, edit } = bench;
  const { part, parts, index = 0 } = sweep;
  const undecided = gestures.undecided(sheet).length;
  const isComplete =
    !undecided &&
    project.categories.every(
      ({ id, is_landmark }) => is_landmark || sheet.image.complete_category_ids.includes(id),
    );
  const drafts = bench.shown.filter(
    ({ status, box }) => status === "proposed" && (!part || holds(part, [box.cx, box.cy])),
  );
  const shiftLeast = (by: number) => {
    const least = Math.min(1, Math.round(100 * ((filter.least ?? 0) + by)) / 100);
    setFilter({ ...filter, least: least > 0 ? least : undefined });
  };

  const completeNow = {
    obstacle: () =>
      undecided > 0 &&
      `Judge every draft first: ${counted(undecided, "box")} left. Shift+A accepts those shown.`,
    run() {
      edit(
        gestures.setComplete(
          sheet,
          project.categories.map(({ id }) => id),
        ),
      );
      sweep.finish();
    },
  };
  const complete = (): Actions["complete"] => {
    if (isComplete)
      return { label: "Complete: reopen", isOn: true, run: () => edit(gestures.setComplete(sheet, [])) };
    if (part && index + 1 < parts.length)
      return {
        label: "Next part",
        obstacle: () =>
          drafts.length > 0 &&
          `Judge this part's drafts first: ${counted(drafts.length, "box")} left. Shift+A accepts them.`,
        run: () => sweep.goTo(index + 1),
      };
    if (part || !parts.length) return completeNow;
    return {
      label: "Sweep, then mark complete",
      run() {
        setFilter({}); // A hidden box would look like a missed object.
        bench.select(undefined);
        sweep.start();
      },
    };
  };

  return {
    complete: complete(),
    completeNow: parts.length && !isComplete ? completeNow : undefined,
    acceptShown: {
      label: drafts.length ? `Accept ${counted(drafts.length, "draft box")}` : undefined,
      obstacle: () => (bench.areBoxesHidden || !drafts.length) && "No draft box is shown.",
      run: () => edit(gestures.acceptRegions(drafts)),
    },
    rejectWeak: {
      label: filter.least ? `Reject the ${counted(weak.length, "hidden draft")}` : undefined,
      obstacle: () => !weak.length && "No draft is below the least confidence.",
      run: () => edit(gestures.rejectRegions(weak, sheet.expressions)),
    },
    raise: { run: () => shiftLeast(CONFIDENCE_STEP) },
    lower: { run: () => shiftLeast(-CONFIDENCE_STEP) },
    locate: { run: () => bench.open("locate") },
    similar: {
      obstacle: () => (isComplete ? "This image is marked complete. Reopen it first." : noSingleBox(bench)),
      run() {
        bench.take("select");
        if (selection[0]) bench.assist.findSimilar(selection[0]);
      },
    },
  };
}
