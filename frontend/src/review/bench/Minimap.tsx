import { type PointerEvent, useCallback, useSyncExternalStore } from "react";
import type { Image } from "../../api/types";
import type { Bounds } from "../canvas/boxes";
import type { Viewport } from "../canvas/Viewport";

type Props = { viewport: Viewport; image: Image; swept?: readonly Bounds[] };

const rectangle = ([x, y, right, bottom]: readonly number[]) => ({
  x,
  y,
  width: (right ?? 0) - (x ?? 0),
  height: (bottom ?? 0) - (y ?? 0),
});

/** Where the view is, once part of the image is out of it. A click or a drag moves the view. */
export function Minimap({ viewport, image: { width, height, thumbnail_url }, swept = [] }: Props) {
  const subscribe = useCallback((update: () => void) => viewport.watch("postrender", update), [viewport]);
  const seen = useSyncExternalStore(subscribe, () => viewport.bounds.map(Math.round).join())
    .split(",")
    .map(Number);
  const [left = 0, top = 0, right = 0, bottom = 0] = seen;
  if (left <= 0 && top <= 0 && right >= width && bottom >= height) return null;
  const follow = ({ buttons, clientX, clientY, currentTarget }: PointerEvent) => {
    const frame = currentTarget.getBoundingClientRect();
    if (buttons === 1)
      viewport.centreOn([
        (width * (clientX - frame.x)) / frame.width,
        (height * (clientY - frame.y)) / frame.height,
      ]);
  };
  return (
    <div
      className="minimap"
      style={{ aspectRatio: `${width} / ${height}`, [width > height ? "width" : "height"]: "var(--side)" }}
    >
      <img src={thumbnail_url} alt="" />
      <svg
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label="Minimap"
        onPointerDown={follow}
        onPointerMove={follow}
      >
        {swept.map((part) => (
          <rect key={String(part)} className="swept" {...rectangle(part)} />
        ))}
        <rect {...rectangle(seen)} />
      </svg>
    </div>
  );
}
