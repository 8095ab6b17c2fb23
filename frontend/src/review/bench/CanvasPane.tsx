import { useWindowEvent } from "@mantine/hooks";
import { replaceEqualDeep } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef } from "react";
import { ImageCanvas, type Mode, type Shape } from "../canvas/ImageCanvas";
import { backdropOf, highlightsOf } from "./shapes";
import { filterOf, TonePanel, useTone } from "./tone";
import type { Bench, Tool } from "./useBench";

const MODES: Record<Tool, Mode> = {
  select: "select",
  lasso: "lasso",
  point: "point",
  draw: "draw",
  ignore: "draw",
  redact: "draw",
};

function hintOf({ tool, canTurn, drawnCategory, areBoxesHidden, digitsSetAttributes, assist }: Bench) {
  const how = canTurn
    ? "click both ends of a side, then the far side; or drag"
    : "drag, or click two corners";
  const hints = {
    select: areBoxesHidden
      ? "Boxes are hidden: H shows them"
      : digitsSetAttributes && "Digits set attributes: Shift+L ends that",
    lasso: "Drag around the boxes to select",
    point: "Click an object, or drag a rough box. Shift-click adds to it, right-click cuts away",
    draw: `New ${drawnCategory?.name}: ${how}`,
    ignore: `Area to leave out of training and scoring: ${how}`,
    redact: `Area to blur in exports: ${how}`,
  };
  return assist.isWaiting ? "Looking…" : hints[tool];
}

/** Keeps an `ImageCanvas` in step with the bench. `children` lie over it. */
export function CanvasPane({ bench, children }: { bench: Bench; children?: ReactNode }) {
  const { canvas, setCanvas, sheet, project, view, shown, tool, canTurn, areBoxesHidden, isReadOnly } = bench;
  const element = useRef<HTMLDivElement>(null);
  const pick = useEffectEvent<Bench["pick"]>((id, options) => bench.isTyping || bench.pick(id, options));
  const lasso = useEffectEvent<Bench["pickMore"]>((ids) => bench.isTyping || bench.pickMore(ids));
  const draw = useEffectEvent(tool === "point" ? bench.assist.rough : bench.addBox);
  const point = useEffectEvent(bench.assist.point);
  const rest = useEffectEvent(bench.assist.rest);
  const reshape = useEffectEvent(bench.reshape);

  useLayoutEffect(() => {
    const writing = isReadOnly ? {} : { draw, reshape, point, rest };
    const made = new ImageCanvas(element.current as HTMLElement, { pick, lasso, ...writing });
    setCanvas(made);
    return () => made.destroy();
  }, [setCanvas, isReadOnly]);

  const { redactions } = sheet.image;
  const hasNoTarget = bench.expression?.target_ids.length === 0;
  const role = view === "image" || hasNoTarget ? "normal" : "faint";
  const backdrop = useMemo(
    () => (areBoxesHidden ? [] : backdropOf(shown, redactions, project.categories, role)),
    [shown, redactions, project.categories, role, areBoxesHidden],
  );
  const filter = useTone(filterOf);
  useLayoutEffect(() => canvas?.show(sheet.image), [canvas, sheet.image]);
  useLayoutEffect(() => canvas?.setBackdrop(backdrop), [canvas, backdrop]);
  // The same value as before is kept as the same object, so that most renders paint nothing.
  const painted = useRef<Shape[]>([]);
  const highlights = replaceEqualDeep(painted.current, areBoxesHidden ? [] : highlightsOf(bench));
  useLayoutEffect(() => {
    painted.current = highlights;
    canvas?.setShapes(highlights, { canTurn });
  }, [canvas, highlights, canTurn]);
  useLayoutEffect(() => canvas?.setMode(MODES[tool]), [canvas, tool]);
  useLayoutEffect(() => canvas?.setFilter(filter), [canvas, filter]);
  const suggested = bench.offer.current?.found?.box;
  useEffect(() => suggested && canvas?.reveal(suggested), [canvas, suggested]);
  // A held arrow key moves a box on screen, and letting go makes that one edit.
  useWindowEvent("keyup", () => canvas?.isDragging || canvas?.commit());
  useWindowEvent("blur", () => canvas?.commit());

  const hint = hintOf(bench) || (hasNoTarget && "No target: accept it only if nothing here fits");
  return (
    <div className="canvas">
      <div
        className="map"
        ref={element}
        role="img"
        aria-label={sheet.image.name}
        // Panning must not end the typing of a sentence, whose next letters would be commands.
        onMouseDown={(event) => document.activeElement?.matches(".sentence-field") && event.preventDefault()}
      />
      {hint && <p className="hint">{hint}</p>}
      {children}
      {bench.dialog === "tone" && <TonePanel onClose={() => bench.open(undefined)} />}
    </div>
  );
}
