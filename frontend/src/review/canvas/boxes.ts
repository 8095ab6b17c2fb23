/** Box geometry in image pixels: x runs right, y down, and angles are degrees clockwise. */

import type { Box } from "../../api/types";

export type Point = readonly [x: number, y: number];
export type Bounds = readonly [left: number, top: number, right: number, bottom: number];
/** A corner or an edge's middle, as -1, 0 or 1 along each of the box's own axes. */
export type Grip = Point;

export const SMALLEST = 2;

// biome-ignore format: laid out as they lie on the box
export const GRIPS: readonly Grip[] = [
  [-1, -1], [0, -1], [1, -1],
  [-1, 0],           [1, 0],
  [-1, 1],  [0, 1],  [1, 1],
];

function turn([x, y]: Point, degrees: number): Point {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** From offsets along the box's own axes to the image. */
export function fromBox(box: Box, offset: Point): Point {
  const [x, y] = turn(offset, box.angle);
  return [box.cx + x, box.cy + y];
}

const toBox = (box: Box, [x, y]: Point) => turn([x - box.cx, y - box.cy], -box.angle);

export const gripAt = (box: Box, [u, v]: Grip) => fromBox(box, [(u * box.w) / 2, (v * box.h) / 2]);

export const corners = (box: Box) => [
  gripAt(box, [-1, -1]),
  gripAt(box, [1, -1]),
  gripAt(box, [1, 1]),
  gripAt(box, [-1, 1]),
];

export function contains(box: Box, point: Point, margin = 0): boolean {
  const [x, y] = toBox(box, point);
  return Math.abs(x) <= box.w / 2 + margin && Math.abs(y) <= box.h / 2 + margin;
}

export function boundsOf(boxes: readonly Box[]): Bounds {
  const points = boxes.flatMap(corners);
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** The IoU of the two boxes' upright bounds. */
export function overlap(first: Box, second: Box): number {
  const [a, b] = [boundsOf([first]), boundsOf([second])];
  const area = ([left, top, right, bottom]: Bounds) => Math.max(0, right - left) * Math.max(0, bottom - top);
  const shared = area([
    Math.max(a[0], b[0]),
    Math.max(a[1], b[1]),
    Math.min(a[2], b[2]),
    Math.min(a[3], b[3]),
  ]);
  return shared / (area(a) + area(b) - shared);
}

export function between([x1, y1]: Point, [x2, y2]: Point): Box {
  return { cx: (x1 + x2) / 2, cy: (y1 + y2) / 2, w: Math.abs(x2 - x1), h: Math.abs(y2 - y1), angle: 0 };
}

export const moved = (box: Box, dx: number, dy: number): Box => ({
  ...box,
  cx: box.cx + dx,
  cy: box.cy + dy,
});

export const grown = (box: Box, dw: number, dh: number): Box => ({
  ...box,
  w: Math.max(SMALLEST, box.w + dw),
  h: Math.max(SMALLEST, box.h + dh),
});

/** Drags a grip to a point. The opposite side stays where it is, and so does the angle. */
export function resized(box: Box, [u, v]: Grip, point: Point): Box {
  const [x, y] = toBox(box, point);
  const next = grown(box, u && u * x - box.w / 2, v && v * y - box.h / 2);
  const [cx, cy] = fromBox(box, [(u * (next.w - box.w)) / 2, (v * (next.h - box.h)) / 2]);
  return { ...next, cx, cy };
}

export const rotated = (box: Box, degrees: number): Box => ({
  ...box,
  angle: (box.angle + degrees + 360) % 360,
});

/** Turns the box so that its top faces a point. */
export const aimed = (box: Box, [x, y]: Point) =>
  rotated({ ...box, angle: 90 }, (Math.atan2(y - box.cy, x - box.cx) * 180) / Math.PI);

/** Ready to store: rounded, and with its centre on the image. */
export function settled(box: Box, size: { width: number; height: number }): Box {
  const round = (value: number, most = value) =>
    Math.round(100 * Math.min(Math.max(value, Math.min(0, most)), most)) / 100;
  return {
    cx: round(box.cx, size.width),
    cy: round(box.cy, size.height),
    w: round(box.w),
    h: round(box.h),
    angle: round(box.angle),
  };
}
