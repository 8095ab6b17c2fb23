/** An image with boxes on it that can be picked, dragged and drawn. It knows neither React nor the API. */

import { linearRingContainsXY } from "ol/geom/flat/contains";
import Pointer from "ol/interaction/Pointer";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import type { Box } from "../../api/types";
import * as boxes from "./boxes";
import * as paint from "./paint";
import { Surface } from "./Surface";
import type { Picture } from "./tiles";
import { flip, Viewport } from "./Viewport";

export type Shape = paint.Figure & {
  id: string;
  outline?: number[][][] | null;
  /** Shown under the pointer. */
  name?: string;
};
export type Mode = "select" | "lasso" | "draw" | "point";
export type Listener = Partial<{
  pick(id: string | undefined, options: { adding: boolean }): void;
  lasso(ids: string[]): void;
  reshape(id: string, box: Box): void;
  draw(box: Box): void;
  /** A click in point mode. It may add to the selected object, or cut from it. */
  point(at: boxes.Point, intent: "new" | "add" | "cut"): void;
  /** The pointer has stopped here, in point mode. */
  rest(at: boxes.Point): void;
}>;

const REACH = 8; // How near a grip the pointer must be, in screen pixels.
const KNOB_DISTANCE = 24;
const REST_MS = 60;
const HEAVY = 300; // Boxes in view.
const GHOST: paint.Look = { role: "normal", colour: "#ffffff", isDraft: true };
const NEW_BOX: paint.Look = { role: "selected", colour: "", isDraft: false };

export class ImageCanvas extends Viewport {
  readonly #target: HTMLElement;
  readonly #listener: Listener;
  /** Two surfaces, so that selecting or dragging one box does not paint thousands again. */
  readonly #ground: Surface = new Surface((pen) => {
    this.#ground.isHeavy = paint.paintFigures(pen, this.#backdrop) > HEAVY;
  });
  readonly #overlay = new Surface((pen) => this.#paintOverlay(pen));
  #backdrop: readonly Shape[] = [];
  #shapes: readonly Shape[] = [];
  #selected: readonly Shape[] = [];
  #mode: Mode = "select";
  #canTurn = false;
  /** A box that is being changed, or drawn if it has no id. The listener hears of it when that ends. */
  #pending?: { id?: string; box: Box };
  #drag?: (point: boxes.Point) => Box;
  /** The corners that have been clicked so far, of a box that is drawn by clicks. */
  #clicks: boxes.Point[] = [];
  #lasso?: boxes.Point[];
  #pointer?: boxes.Point;
  #hovered?: Shape;
  #resting?: ReturnType<typeof setTimeout>;
  #ghost?: Pick<Shape, "box" | "outline">;

  constructor(target: HTMLElement, listener: Listener) {
    super(target);
    this.#target = target;
    this.#listener = listener;
    this.map.addLayer(this.#ground.layer);
    this.map.addLayer(this.#overlay.layer);
    this.map.addInteraction(
      new Pointer({
        handleDownEvent: (event) => this.#start(event),
        handleDragEvent: (event) => this.#continue(flip(event.coordinate)),
        handleUpEvent: () => {
          this.commit();
          return false;
        },
        handleMoveEvent: (event) => this.#hover(flip(event.coordinate)),
      }),
    );
    this.map.on("click", (event) => this.#click(event));
    target.onpointerleave = () => this.#hover(undefined);
    target.oncontextmenu = (event) => {
      if (this.#mode !== "point") return;
      event.preventDefault();
      listener.point?.(flip(this.map.getEventCoordinate(event)), "cut");
    };
  }

  override show(picture: Picture): void {
    if (picture.tile_url === this.picture?.tile_url) return;
    this.cancel();
    this.#ghost = undefined;
    super.show(picture);
  }

  /** The many boxes that seldom change. A shape of the same id is painted over one of these. */
  setBackdrop(shapes: readonly Shape[]): void {
    // An edit changes or adds a few, and leaves the rest in their places in the list.
    const old = this.#backdrop;
    const differs = (one: Shape, other?: Shape) =>
      one.box !== other?.box ||
      one.role !== other.role ||
      one.colour !== other.colour ||
      one.isDraft !== other.isDraft;
    const changed = [
      ...old.filter((shape, at) => differs(shape, shapes[at])),
      ...shapes.filter((shape, at) => differs(shape, old[at])),
    ];
    this.#backdrop = shapes;
    this.#hovered = undefined;
    if (changed.length > HEAVY) this.#ground.refresh();
    else if (changed.length) this.#ground.refreshWithin(boxes.boundsOf(changed.map(({ box }) => box)));
  }

  setShapes(shapes: readonly Shape[], { canTurn }: { canTurn: boolean }): void {
    [this.#shapes, this.#canTurn] = [shapes, canTurn];
    this.#selected = shapes.filter((shape) => shape.role === "selected");
    this.#hovered = undefined;
    this.#overlay.refresh();
  }

  setMode(mode: Mode): void {
    this.#mode = mode;
    this.#target.style.cursor = mode === "select" ? "" : "crosshair";
    this.cancel();
    this.preview(undefined);
  }

  /** Shows what a click would give, until the pointer leaves it. */
  preview(ghost?: Pick<Shape, "box" | "outline">): void {
    this.#ghost = this.#mode === "point" ? ghost : undefined;
    this.#overlay.refresh();
  }

  /** A box in the middle of the view, for someone who draws by keyboard. */
  get middleBox(): Box {
    const [left, top, right, bottom] = this.bounds;
    const [w, h] = [Math.max(8, 70 * this.pixel), Math.max(8, 50 * this.pixel)];
    return this.#settled({ cx: (left + right) / 2, cy: (top + bottom) / 2, w, h, angle: 0 });
  }

  /** Changes the selected box on screen. A held key calls this many times, and `commit` once. */
  nudge(change: (box: Box) => Box): void {
    const current = this.#pending ?? this.#editable;
    if (current) this.#setPending({ id: current.id, box: change(current.box) });
  }

  commit(): void {
    const [pending, lasso] = [this.#pending, this.#lasso];
    [this.#drag, this.#lasso] = [undefined, undefined];
    this.#setPending(undefined);
    if (lasso && lasso.length > 1) this.#listener.lasso?.(this.#within(boxes.loopOf(lasso)));
    if (!pending) return;
    const { cx, cy, w, h } = pending.box;
    if (pending.id) this.#listener.reshape?.(pending.id, this.#settled(pending.box));
    // A hand that slips during a click has not drawn a box.
    else if (Math.max(w, h) < REACH * this.pixel) this.#clickAt([cx, cy]);
    else this.#draw(pending.box);
  }

  cancel(): void {
    [this.#drag, this.#lasso, this.#clicks] = [undefined, undefined, []];
    this.#setPending(undefined);
  }

  get isChanging(): boolean {
    return this.#pending !== undefined || this.#clicks.length > 0;
  }

  get isDragging(): boolean {
    return this.#drag !== undefined || this.#lasso !== undefined;
  }

  override destroy(): void {
    clearTimeout(this.#resting);
    super.destroy();
  }

  get #editable(): Shape | undefined {
    return this.#listener.reshape && this.#selected.length === 1 ? this.#selected[0] : undefined;
  }

  #settled(box: Box): Box {
    return this.picture ? boxes.settled(box, this.picture) : box;
  }

  #draw(box: Box): void {
    this.#clicks = [];
    if (Math.min(box.w, box.h) >= boxes.SMALLEST) this.#listener.draw?.(this.#settled(box));
  }

  /** An upright box is cut at the border. */
  #upright(start: boxes.Point, end: boxes.Point): Box {
    const size = this.picture ?? { width: 0, height: 0 };
    return boxes.between(boxes.clamped(start, size), boxes.clamped(end, size));
  }

  /** The box that the clicks so far make with one more here. */
  #clickedTo(point: boxes.Point): Box | undefined {
    const [first, second] = this.#clicks;
    if (!first) return undefined;
    return this.#canTurn ? boxes.alongSide(first, second ?? point, point) : this.#upright(first, point);
  }

  #knob(box: Box): boxes.Point {
    return boxes.fromBox(box, [0, -box.h / 2 - KNOB_DISTANCE * this.pixel]);
  }

  /** What a drag from this point would do, if anything but pan or lasso. */
  #dragFrom(start: boxes.Point): { cursor: string; to: (point: boxes.Point) => Box } | undefined {
    if (this.#mode !== "select") {
      const draws = this.#mode !== "lasso" && this.#listener.draw && !this.#clicks.length;
      return draws ? { cursor: "crosshair", to: (point) => this.#upright(start, point) } : undefined;
    }
    const box = this.#editable?.box;
    if (!box) return undefined;
    // On a box that is small on screen, the grips must leave some middle to move it by.
    const reach = Math.min(REACH * this.pixel, Math.min(box.w, box.h) / 3);
    const isNear = ([x, y]: boxes.Point, within: number) => Math.hypot(x - start[0], y - start[1]) <= within;
    if (this.#canTurn && isNear(this.#knob(box), REACH * this.pixel)) {
      return { cursor: "grab", to: (point) => boxes.aimed(box, point) };
    }
    const grip = boxes.GRIPS.find((grip) => isNear(boxes.gripAt(box, grip), reach));
    if (grip) return { cursor: "pointer", to: (point) => boxes.resized(box, grip, point) };
    if (!boxes.contains(box, start)) return undefined;
    return { cursor: "move", to: ([x, y]) => boxes.moved(box, x - start[0], y - start[1]) };
  }

  /** Any other button than the first pans, in every mode. */
  #start({ coordinate, originalEvent }: MapBrowserEvent): boolean {
    if ((originalEvent as PointerEvent).button !== 0) return false;
    const lassoes = this.#mode === "lasso" || (this.#mode === "select" && originalEvent.shiftKey);
    if (lassoes && this.#listener.lasso) this.#lasso = [flip(coordinate)];
    else this.#drag = this.#dragFrom(flip(coordinate))?.to;
    return this.isDragging;
  }

  #continue(point: boxes.Point): void {
    const id = this.#mode === "select" ? this.#editable?.id : undefined;
    this.#pointer = point;
    this.#lasso?.push(point);
    this.#setPending(this.#drag && { id, box: this.#drag(point) });
  }

  /** The smallest first. */
  #under(point: boxes.Point): Shape[] {
    const margin = 3 * this.pixel;
    const isHit = ({ box }: Shape) =>
      Math.abs(box.cx - point[0]) < box.w + box.h + margin && boxes.contains(box, point, margin);
    const hits = [...this.#backdrop.filter(isHit), ...this.#selected.filter(isHit)];
    return [...new Map(hits.map((shape) => [shape.id, shape])).values()].sort(
      (a, b) => a.box.w * a.box.h - b.box.w * b.box.h,
    );
  }

  #within(loop: readonly boxes.Point[]): string[] {
    const ring = loop.flat();
    return this.#backdrop
      .filter(({ box }) => linearRingContainsXY(ring, 0, ring.length, 2, box.cx, box.cy))
      .map(({ id }) => id);
  }

  /** It picks the smallest box under the pointer; clicking again gives the next, so that duplicates can be reached. */
  #click({ coordinate, originalEvent: { shiftKey, altKey, ctrlKey, metaKey } }: MapBrowserEvent): void {
    if (this.#mode === "draw" || this.#mode === "point") {
      this.#clickAt(flip(coordinate), altKey ? "cut" : shiftKey ? "add" : "new");
      return;
    }
    const [under, adding] = [this.#under(flip(coordinate)), shiftKey || ctrlKey || metaKey];
    const next = adding ? 0 : under.findLastIndex((shape) => shape.role === "selected") + 1;
    this.#listener.pick?.(under[next % under.length]?.id, { adding });
  }

  #clickAt(point: boxes.Point, intent: "new" | "add" | "cut" = "new"): void {
    if (this.#mode === "point") return void this.#listener.point?.(point, intent);
    const box = this.#clicks.length === (this.#canTurn ? 2 : 1) && this.#clickedTo(point);
    if (box) this.#draw(box);
    else this.#clicks.push(point);
    this.#overlay.refresh();
  }

  #hover(point?: boxes.Point): void {
    const hovered = point && this.#mode === "select" ? this.#under(point)[0] : undefined;
    if (this.#mode === "draw" || hovered !== this.#hovered) this.#overlay.refresh();
    [this.#pointer, this.#hovered] = [point, hovered];
    clearTimeout(this.#resting);
    if (!point) return;
    if (this.#mode === "select") this.#target.style.cursor = this.#dragFrom(point)?.cursor ?? "";
    if (this.#ghost && !boxes.contains(this.#ghost.box, point)) this.preview(undefined);
    if (this.#mode === "point") this.#resting = setTimeout(() => this.#listener.rest?.(point), REST_MS);
  }

  #setPending(pending?: { id?: string; box: Box }): void {
    this.#pending = pending;
    this.#overlay.refresh();
  }

  #paintOverlay(pen: paint.Pen): void {
    const [pending, pointer, hovered, editable] = [
      this.#pending,
      this.#pointer,
      this.#hovered,
      this.#editable,
    ];
    const figures: paint.Figure[] = this.#shapes.map((shape) =>
      shape.id === pending?.id ? { ...shape, box: pending.box } : shape,
    );
    const drawn = pending && !pending.id ? pending.box : pointer && this.#clickedTo(pointer);
    if (drawn) figures.push({ ...NEW_BOX, box: drawn });
    if (this.#ghost) figures.push({ ...GHOST, box: this.#ghost.box });
    if (hovered && !this.#shapes.some(({ id }) => id === hovered.id))
      figures.unshift({ ...GHOST, isDraft: hovered.isDraft, box: hovered.box, label: hovered.name });
    if (pointer && this.#mode === "draw") paint.paintCrosshair(pen, pointer);
    this.#overlay.isHeavy = paint.paintFigures(pen, figures) > HEAVY;

    const traced = pending || this.#overlay.isHeavy ? [] : [this.#ghost, ...this.#selected];
    for (const shape of traced) paint.paintOutline(pen, shape?.outline);
    for (const corner of this.#clicks) paint.paintGrip(pen, corner, "round");
    if (this.#lasso) {
      paint.trace(pen, boxes.loopOf(this.#lasso));
      paint.stroke(pen, "#ffffff", 1.5, [4, 4]);
    }
    const box = this.#mode === "select" && editable && (pending?.box ?? editable.box);
    if (!box || Math.min(box.w, box.h) < 14 * this.pixel) return;
    // Eight grips would hide a small object.
    const grips = boxes.GRIPS.filter(([u, v]) => (u && v) || Math.min(box.w, box.h) > 60 * this.pixel);
    for (const grip of grips) paint.paintGrip(pen, boxes.gripAt(box, grip), "square");
    if (this.#canTurn) paint.paintGrip(pen, this.#knob(box), "round");
  }
}
