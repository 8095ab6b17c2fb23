/** Box geometry in image pixels: x runs right, y down, and angles are degrees clockwise. */

import type { Box } from "../../api/types";

export type Point = readonly [x: number, y: number];
export type Bounds = readonly [left: number, top: number, right: number, bottom: number];
/** A corner or an edge's middle, as -1, 0 or 1 along each of the box's own axes. */
export type Grip = Point;

export type Size = { width: number; height: number };

export const SMALLEST = 2;

// biome-ignore format: laid out as they lie on the box
export const GRIPS: readonly Grip[] = [
  [-1, -1], [0, -1], [1, -1],
  [-1, 0],           [1, 0],
  [-1, 1],  [0, 1],  [1, 1],
];

function turn([x, y]: Point, degrees: number): Point {
  if (!degrees) return [x, y];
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
  return boxes
    .flatMap(corners)
    .reduce<Bounds>(
      ([left, top, right, bottom], [x, y]) => [
        Math.min(left, x),
        Math.min(top, y),
        Math.max(right, x),
        Math.max(bottom, y),
      ],
      [Infinity, Infinity, -Infinity, -Infinity],
    );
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

/** The box that has one side from `start` to `end`, which gives its angle, and the opposite side through a point. */
export function alongSide([x1, y1]: Point, [x2, y2]: Point, point: Point): Box {
  const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const side = rotated({ ...between([x1, y1], [x2, y2]), w: Math.hypot(x2 - x1, y2 - y1), h: 0 }, angle);
  const [, depth] = toBox(side, point);
  const [cx, cy] = fromBox(side, [0, depth / 2]);
  return { ...side, cx, cy, h: Math.abs(depth) };
}

/** What a lasso encloses. One that was dragged straight is taken for a rectangle's diagonal. */
export function loopOf(path: readonly Point[]): readonly Point[] {
  const [first, last] = [path[0], path.at(-1)];
  if (!first || !last) return path;
  const chord = alongSide(first, last, last);
  return path.every((point) => contains(chord, point, chord.w / 8)) ? corners(between(first, last)) : path;
}

/** These boxes, with enough around them to judge a sentence by. Without any, the whole image must show. */
export function surroundings(boxes: readonly Box[]): Bounds | undefined {
  if (!boxes.length) return undefined;
  const [left, top, right, bottom] = boundsOf(boxes);
  const margin = boxes.reduce((most, { w, h }) => Math.max(most, 0.9 * w, 0.9 * h), 70);
  return [left - margin, top - margin, right + margin, bottom + margin];
}

/**
 * What a screen of this size shows of an image, so that these bounds fill it but for some padding.
 * It slides along rather than show much beyond the border.
 */
export function framed([left, top, right, bottom]: Bounds, image: Size, screen: Size): Bounds {
  const [padding, beyond] = [8, 32]; // Screen pixels.
  const room = (length: number) => Math.max(1, length - 2 * padding);
  const pixel = Math.max((right - left) / room(screen.width), (bottom - top) / room(screen.height));
  const span = (middle: number, length: number, whole: number) => {
    const reach = Math.min((length / 2 - beyond) * pixel, whole / 2);
    const centre = Math.min(Math.max(middle, reach), whole - reach);
    return [centre - (length * pixel) / 2, centre + (length * pixel) / 2] as const;
  };
  const [x1, x2] = span((left + right) / 2, screen.width, image.width);
  const [y1, y2] = span((top + bottom) / 2, screen.height, image.height);
  return [x1, y1, x2, y2];
}

export const holds = ([left, top, right, bottom]: Bounds, [x, y]: Point) =>
  x >= left && x <= right && y >= top && y <= bottom;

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

export const clamped = ([x, y]: Point, { width, height }: Size): Point => [
  Math.min(Math.max(x, 0), width),
  Math.min(Math.max(y, 0), height),
];

/** Ready to store. It may cross the border, but one that has left the image gets its centre back on it. */
export function settled(box: Box, size: Size): Box {
  const inside: Bounds = [1, 1, size.width - 1, size.height - 1];
  const centre: Point = [box.cx, box.cy];
  const [cx, cy] = corners(box).some((corner) => holds(inside, corner)) ? centre : clamped(centre, size);
  const round = (value: number) => Math.round(100 * value) / 100;
  return { cx: round(cx), cy: round(cy), w: round(box.w), h: round(box.h), angle: round(box.angle) % 360 };
}
