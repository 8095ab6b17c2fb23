import type { Box } from "../../../api/types";
import * as boxes from "../../canvas/boxes";
import type { Actions } from "../../commands/commands";
import { arrowOf } from "../../commands/keys";
import * as gestures from "../../edits/gestures";
import type { Bench } from "../useBench";
import { toolAction } from "./look";
import { noBox, noSingleBox } from "./obstacles";

export function boxActions(bench: Bench): Actions {
  const { canvas, project, sheet, selection, redaction } = bench;
  const step = () => Math.max(0.5, Math.round(4 * (canvas?.pixel ?? 1)) / 2);
  const nudge = (change: (box: Box) => Box) => canvas?.nudge(change);
  const nothingToNudge = () => !redaction && noSingleBox(bench);
  const toMerge = () => {
    const [only] = selection;
    const duplicate = only && selection.length === 1 && gestures.duplicateOf(sheet, only);
    return duplicate ? [only, duplicate] : selection;
  };
  return {
    draw: toolAction(bench, "draw"),
    point: toolAction(bench, "point"),
    ignore: toolAction(bench, "ignore"),
    redact: toolAction(bench, "redact"),
    landmark: { run: () => bench.open("landmark") },
    place: { run: () => canvas && bench.addBox(canvas.middleBox) },
    snap: { obstacle: () => noSingleBox(bench), run: bench.assist.snap },
    category: { run: () => bench.open("category") },
    numbered: {
      run(key) {
        const category = project.categories[Number(key) - 1];
        if (category) bench.chooseCategory(category.id);
      },
    },
    merge: {
      obstacle: () =>
        selection.length > 1 && !bench.picked
          ? "Click the duplicated box first."
          : noBox(bench) ||
            (toMerge().length < 2 && "No other box lies on this one. Shift-click the duplicate."),
      run() {
        const { keeper, changes } = gestures.merge(sheet, toMerge());
        bench.edit(changes);
        bench.select(keeper ? [keeper.id] : []);
      },
    },
    move: {
      run(key) {
        const [x, y] = arrowOf(key);
        if (bench.isReadOnly || nothingToNudge()) canvas?.pan(60 * x, 60 * y);
        else nudge((box) => boxes.moved(box, x * step(), y * step()));
      },
    },
    resize: {
      obstacle: nothingToNudge,
      run(key) {
        const [x, y] = arrowOf(key);
        nudge((box) => boxes.grown(box, 2 * x * step(), -2 * y * step()));
      },
    },
    turn: {
      obstacle: () =>
        bench.canTurn ? nothingToNudge() : "This project's boxes are upright. Settings can change that.",
      run: (key) => nudge((box) => boxes.rotated(box, key === "q" ? -2 : 2)),
    },
  };
}
