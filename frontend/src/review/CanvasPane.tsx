import { Badge } from "@mantine/core";
import { useEffectEvent, useLayoutEffect, useMemo, useRef } from "react";
import type { Box } from "../api/types";
import { ImageCanvas } from "./canvas/ImageCanvas";
import { moveBox } from "./edits/gestures";
import { shapesOf } from "./shapes";
import type { Bench } from "./useBench";

/** Keeps an `ImageCanvas` in step with the bench. */
export function CanvasPane({ bench }: { bench: Bench }) {
  const { canvas, setCanvas, sheet, project, view, expression, selection, mode, canTurn, areBoxesHidden } =
    bench;
  const element = useRef<HTMLDivElement>(null);
  const pick = useEffectEvent(bench.pick);
  const draw = useEffectEvent(mode === "point" ? bench.assist.rough : bench.addBox);
  const point = useEffectEvent(bench.assist.point);
  const rest = useEffectEvent(bench.assist.rest);
  const reshape = useEffectEvent((id: string, box: Box) => {
    const region = sheet.regions.find((region) => region.id === id);
    if (region) bench.edit(moveBox(region, box));
  });

  useLayoutEffect(() => {
    const made = new ImageCanvas(element.current as HTMLElement, { pick, draw, reshape, point, rest });
    setCanvas(made);
    return () => made.destroy();
  }, [setCanvas]);

  const shapes = useMemo(
    () => (areBoxesHidden ? [] : shapesOf({ sheet, project, view, expression, selection })),
    [sheet, project, view, expression, selection, areBoxesHidden],
  );
  useLayoutEffect(() => canvas?.show(sheet.image), [canvas, sheet.image]);
  useLayoutEffect(() => canvas?.setShapes(shapes, { canTurn }), [canvas, shapes, canTurn]);
  useLayoutEffect(() => canvas?.setMode(mode), [canvas, mode]);

  const hints = {
    draw: `Drag to draw: ${bench.drawnCategory?.name}`,
    point: "Click an object, or drag a rough box. Shift-click adds to it, right-click cuts away",
    select: areBoxesHidden && "Boxes are hidden: H shows them",
  };
  const hint = bench.assist.isWaiting ? "Looking…" : hints[mode];
  return (
    <div className="canvas">
      <div className="map" ref={element} role="img" aria-label={sheet.image.name} />
      {hint && (
        <Badge
          pos="absolute"
          top={12}
          left={12}
          size="lg"
          tt="none"
          color="dark.8"
          style={{ pointerEvents: "none" }}
        >
          {hint}
        </Badge>
      )}
    </div>
  );
}
