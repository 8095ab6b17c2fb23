/** How boxes look. No state is told by colour alone: drafts are dashed, and whatever matters has a label. */

import type { Box } from "../../api/types";
import { type Bounds, corners, type Point } from "./boxes";

export type Role =
  "selected" | "rival" | "landmark" | "suggested" | "normal" | "faint" | "ignored" | "redacted" | "rejected";
export type Look = { role: Role; colour: string; isDraft: boolean; label?: string };
export type Figure = Look & { box: Box };

/** A context in screen pixels, and where the image lies on it. */
export type Pen = {
  context: CanvasRenderingContext2D;
  toScreen(point: readonly number[]): Point;
  /** Screen pixels to one of the image's. */
  scale: number;
  width: number;
  height: number;
  /** The part of the screen that is being painted. */
  clip: Bounds;
};

const ROLE_COLOURS: Partial<Record<Role, string>> = {
  selected: "#ffd43b",
  rival: "#ff6b6b",
  landmark: "#66d9e8",
  suggested: "#8ce99a",
  ignored: "#ffffff",
  redacted: "#e599f7",
  rejected: "#adb5bd",
};
const FILLS: Partial<Record<Role, string>> = { ignored: "#00000070", redacted: "#3b0a4590" };
export const LABEL_ROOM = 40; // Screen pixels around a box that its strokes and label may cover.
const TINY = 10; // Screen pixels, under which a box has no room for dashes or a dark rim.
const CROWD = 1000; // Boxes in view, past which they are hairlines: several times as fast to draw.

export const colourOf = ({ role, colour }: Pick<Look, "role" | "colour">) => ROLE_COLOURS[role] ?? colour;

export function trace({ context, toScreen }: Pen, ring: readonly (readonly number[])[]): void {
  context.beginPath();
  for (const point of ring) context.lineTo(...toScreen(point));
  context.closePath();
}

export function stroke({ context }: Pen, colour: string, width: number, dashes: number[] = []): void {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dashes);
  context.stroke();
}

/** Gives the number that were in view. */
export function paintFigures(pen: Pen, figures: readonly Figure[]): number {
  const near = (some: readonly Figure[], [left, top, right, bottom]: Bounds) =>
    some.filter(({ box }) => {
      const [[x, y], reach] = [
        pen.toScreen([box.cx, box.cy]),
        (pen.scale * (box.w + box.h)) / 2 + LABEL_ROOM,
      ];
      return x > left - reach && y > top - reach && x < right + reach && y < bottom + reach;
    });
  const inView = near(figures, [0, 0, pen.width, pen.height]);
  const wanted = near(inView, pen.clip);
  for (const figure of wanted) paintBox(pen, figure, inView.length > CROWD);
  for (const figure of wanted) if (figure.label) paintLabel(pen, figure, figure.label);
  return inView.length;
}

function paintBox(pen: Pen, figure: Figure, isCrowded: boolean): void {
  const { box, role, isDraft } = figure;
  const [points, colour, fill] = [corners(box), colourOf(figure), FILLS[role]];
  const isTiny = Math.max(box.w, box.h) * pen.scale < TINY;
  const isDashed = role === "rejected" || (isDraft && role !== "selected");
  const dashes = isDashed && !isTiny ? [6, 4] : [];
  trace(pen, points);
  if (fill) {
    pen.context.fillStyle = fill;
    pen.context.fill();
    stroke(pen, colour, 1, role === "ignored" ? [2, 4] : []);
  } else if (role === "faint") {
    stroke(pen, `${colour}b0`, 1, dashes);
  } else if (isCrowded || role === "rejected" || (isTiny && role === "normal")) {
    stroke(pen, colour, 1, dashes);
  } else {
    const width = role === "normal" ? 1.5 : 2;
    stroke(pen, "#00000090", width + 2, dashes);
    stroke(pen, colour, width, dashes);
  }
  if (role === "rejected") {
    const diagonal = points.filter((_, corner) => corner % 2 === 0);
    trace(pen, diagonal);
    stroke(pen, colour, 1);
  }
}

function paintLabel({ context, toScreen }: Pen, figure: Figure, label: string): void {
  const [x, y] = toScreen([figure.box.cx, Math.max(...corners(figure.box).map(([, y]) => y))]);
  Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign: "center" });
  const width = context.measureText(label).width + 8;
  context.fillStyle = "#000000c0";
  context.fillRect(x - width / 2, y + 7, width, 17);
  context.fillStyle = colourOf(figure);
  context.fillText(label, x, y + 20);
}

export function paintOutline(pen: Pen, outline?: number[][][] | null): void {
  for (const ring of outline ?? []) {
    trace(pen, ring);
    stroke(pen, "#ffffffb0", 1);
  }
}

/** A square that resizes, or a round knob that turns. */
export function paintGrip(pen: Pen, at: Point, form: "square" | "round"): void {
  const [{ context }, [x, y]] = [pen, pen.toScreen(at)];
  context.beginPath();
  context.roundRect(x - 4, y - 4, 8, 8, form === "round" ? 4 : 0);
  context.fillStyle = colourOf({ role: "selected", colour: "" });
  context.fill();
  stroke(pen, "#000", 1);
}

/** Lines through the pointer, to set an edge by. */
export function paintCrosshair(pen: Pen, at: Point): void {
  const [{ context, width, height }, [x, y]] = [pen, pen.toScreen(at)];
  context.fillStyle = "#ffffff70";
  context.fillRect(0, Math.round(y), width, 1);
  context.fillRect(Math.round(x), 0, 1, height);
}
