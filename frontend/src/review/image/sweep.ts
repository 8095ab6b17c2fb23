/** A walk over a large image, a screenful at a time, so that nobody calls complete what they saw only shrunk. */

import { useState } from "react";
import type { Image } from "../../api/types";
import type { Bounds, Size } from "../canvas/boxes";

const PART: Size = { width: 1280, height: 800 }; // Shown at about its own size on a laptop.

/** Row by row, turning at each end, so that every part lies beside the last. An image of two or fewer has none. */
export function partsOf({ width, height }: Size): Bounds[] {
  const [columns, rows] = [Math.ceil(width / PART.width), Math.ceil(height / PART.height)];
  const [w, h] = [width / columns, height / rows];
  return Array.from({ length: columns * rows > 2 ? columns * rows : 0 }, (_, index) => {
    const row = Math.floor(index / columns);
    const column = row % 2 ? columns - 1 - (index % columns) : index % columns;
    return [column * w, row * h, (column + 1) * w, (row + 1) * h];
  });
}

/** With a margin, so that an object on a seam shows whole. */
export const withMargin = ([left, top, right, bottom]: Bounds): Bounds => [
  left - 32,
  top - 32,
  right + 32,
  bottom + 32,
];

/** How far it got is kept in the browser: an orthomosaic has hundreds of parts. */
export function useSweep(image: Image) {
  const key = `rea:sweep:${image.tile_url}`;
  const [state, setState] = useState<{ key: string; index: number }>();
  const index = state?.key === key ? state.index : undefined;
  const parts = partsOf(image);
  const goTo = (index: number) => {
    localStorage.setItem(key, String(index));
    setState({ key, index });
  };
  return {
    parts,
    index,
    part: index === undefined ? undefined : parts[index],
    goTo,
    start: () => goTo(Number(localStorage.getItem(key))),
    pause: () => setState(undefined),
    finish() {
      localStorage.removeItem(key);
      setState(undefined);
    },
  };
}

export type Sweep = ReturnType<typeof useSweep>;
