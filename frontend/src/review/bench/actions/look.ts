import type { Box } from "../../../api/types";
import { surroundings } from "../../canvas/boxes";
import type { Actions } from "../../commands/commands";
import type { Bench } from "../useBench";
import { noBox } from "./obstacles";

export const toolAction = ({ tool: taken, take }: Bench, tool: Bench["tool"]) => ({
  isOn: taken === tool,
  run: () => take(taken === tool ? "select" : tool),
});

/** These change nothing. */
export function lookActions(bench: Bench): Actions {
  const { canvas, sheet, shown, selection, dialog, tool, select, open } = bench;
  const selectNearest = (kept: typeof selection) => {
    const { cx = 0, cy = 0 } = selection.at(-1)?.box ?? {};
    const distance = (box: Box) => Math.hypot(box.cx - cx, box.cy - cy);
    const selected = new Set(selection);
    const [nearest] = shown
      .filter((region) => !selected.has(region))
      .sort((a, b) => distance(a.box) - distance(b.box));
    if (nearest) select([...kept, nearest].map(({ id }) => id));
  };
  const selecting: Actions = {
    lasso: toolAction(bench, "lasso"),
    selectAll: { run: () => select(shown.map(({ id }) => id)) },
    nearest: { obstacle: () => noBox(bench), run: () => selectNearest([]) },
    addNearest: { obstacle: () => noBox(bench), run: () => selectNearest(selection) },
  };
  return {
    ...(!bench.isTyping && selecting),
    fit: {
      run() {
        const [left = 0, top = 0, right = 0, bottom = 0] = canvas?.bounds ?? [];
        const isWhole = left <= 0 && top <= 0 && right >= sheet.image.width && bottom >= sheet.image.height;
        canvas?.fit(isWhole ? surroundings(selection.map(({ box }) => box)) : undefined);
      },
    },
    zoomIn: { run: () => canvas?.zoom(0.5) },
    zoomOut: { run: () => canvas?.zoom(-0.5) },
    hide: { isOn: bench.areBoxesHidden, run: () => bench.setBoxesHidden(!bench.areBoxesHidden) },
    tone: bench.isTyping
      ? undefined
      : { isOn: dialog === "tone", run: () => open(dialog === "tone" ? undefined : "tone") },
    cancel: {
      run() {
        if (dialog) open(undefined);
        else if (canvas?.isChanging) canvas.cancel();
        else if (tool !== "select") bench.take("select");
        else select(undefined);
      },
    },
  };
}
