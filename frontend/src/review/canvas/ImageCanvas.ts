/** An image with boxes on it that can be picked, dragged and drawn. It knows neither React nor the API. */

import Feature from "ol/Feature";
import { type Geometry, Point as PointGeometry, Polygon } from "ol/geom";
import { DragPan, MouseWheelZoom, PinchZoom, Pointer } from "ol/interaction";
import TileLayer from "ol/layer/Tile";
import VectorLayer from "ol/layer/Vector";
import OlMap from "ol/Map";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import VectorSource from "ol/source/Vector";
import type { StyleLike } from "ol/style/Style";
import View from "ol/View";
import type { Box, Image } from "../../api/types";
import * as boxes from "./boxes";
import { GRIP_STYLE, KNOB_STYLE, type Look, labelStyle, OUTLINE_STYLE, styleOf } from "./styles";
import { extentOf, flip, projection, tilesOf } from "./tiles";

export type Shape = Look & { id: string; box: Box; outline?: number[][][] | null };
export type Mode = "select" | "draw" | "point";
export type Listener = {
  pick(id: string | undefined, options: { adding: boolean }): void;
  reshape(id: string, box: Box): void;
  draw(box: Box): void;
  /** A click in point mode. It may add to the selected object, or cut from it. */
  point(at: boxes.Point, intent: "new" | "add" | "cut"): void;
  /** The pointer has stopped here, in point mode. */
  rest(at: boxes.Point): void;
};

const REACH = 8; // How near a grip the pointer must be, in screen pixels.
const KNOB_DISTANCE = 24;
const REST_MS = 60;
const GHOST: Look = { role: "normal", colour: "#ffffff", isDraft: true };
const NEW_BOX: Look = { role: "selected", colour: "", isDraft: false };

export class ImageCanvas {
  readonly #target: HTMLElement;
  readonly #map: OlMap;
  readonly #tiles = new TileLayer({ preload: Number.POSITIVE_INFINITY });
  readonly #drawn = new VectorSource();
  readonly #overlay = new VectorSource({ useSpatialIndex: false });
  readonly #listener: Listener;
  #image?: Image;
  #shapes: readonly Shape[] = [];
  #mode: Mode = "select";
  #canTurn = false;
  /** A box that is being changed, or drawn if it has no id. The listener hears of it when that ends. */
  #pending?: { id?: string; box: Box };
  #drag?: (point: boxes.Point) => Box;
  #resting?: ReturnType<typeof setTimeout>;
  #ghost?: Pick<Shape, "box" | "outline">;

  constructor(target: HTMLElement, listener: Listener) {
    this.#target = target;
    this.#listener = listener;
    const live = { updateWhileAnimating: true, updateWhileInteracting: true };
    const editing = new Pointer({
      handleDownEvent: (event) => this.#start(event),
      handleDragEvent: (event) => this.#continue(event),
      handleUpEvent: () => {
        this.commit();
        return false;
      },
      handleMoveEvent: (event) => {
        target.style.cursor = this.#dragFrom(flip(event.coordinate))?.cursor ?? "";
        this.#hover(flip(event.coordinate));
      },
    });
    this.#map = new OlMap({
      target,
      controls: [],
      interactions: [new DragPan(), new PinchZoom(), new MouseWheelZoom({ duration: 80 }), editing],
      layers: [
        this.#tiles,
        new VectorLayer({ source: this.#drawn, ...live }),
        new VectorLayer({ source: this.#overlay, ...live }),
      ],
    });
    this.#map.on("click", (event) => this.#pick(event));
    target.oncontextmenu = (event) => {
      if (this.#mode !== "point") return;
      event.preventDefault();
      listener.point(flip(this.#map.getEventCoordinate(event)), "cut");
    };
    this.#map.on("moveend", () => this.#drawOverlay());
  }

  show(image: Image): void {
    if (image.tile_url === this.#image?.tile_url) return;
    this.cancel();
    this.#ghost = undefined;
    this.#image = image;
    const extent = extentOf([0, 0, image.width, image.height]);
    this.#tiles.setSource(tilesOf(image));
    this.#map.setView(
      new View({
        projection,
        extent,
        showFullExtent: true,
        constrainOnlyCenter: true,
        minResolution: 1 / 32,
        maxResolution: Math.max(image.width, image.height) / 300,
      }),
    );
    this.fit();
  }

  setShapes(shapes: readonly Shape[], { canTurn }: { canTurn: boolean }): void {
    [this.#shapes, this.#canTurn] = [shapes, canTurn];
    this.#drawShapes();
  }

  setMode(mode: Mode): void {
    this.#mode = mode;
    this.#target.style.cursor = mode === "select" ? "" : "crosshair";
    this.preview(undefined);
  }

  /** Shows what a click would give, until the pointer leaves it. */
  preview(ghost?: Pick<Shape, "box" | "outline">): void {
    this.#ghost = this.#mode === "point" ? ghost : undefined;
    this.#drawOverlay();
  }

  /** Shows these bounds, or the whole image. */
  fit(bounds?: boxes.Bounds): void {
    if (!this.#image) return;
    this.#map.updateSize();
    this.#map
      .getView()
      .fit(extentOf(bounds ?? [0, 0, this.#image.width, this.#image.height]), { padding: [8, 8, 8, 8] });
  }

  /** Pans, if it must, to bring a box into view. */
  reveal(box: Box): void {
    const view = this.#map.getView();
    const [left = 0, bottom = 0, right = 0, top = 0] = view.calculateExtent();
    if (box.cx < left || box.cx > right || -box.cy < bottom || -box.cy > top)
      view.setCenter([box.cx, -box.cy]);
  }

  zoom(levels: number): void {
    this.#map.getView().adjustZoom(levels);
  }

  pan(right: number, down: number): void {
    this.#map.getView().adjustCenter([right * this.pixel, -down * this.pixel]);
  }

  /** One screen pixel, in the image's pixels. */
  get pixel(): number {
    return this.#map.getView().getResolution() ?? 1;
  }

  /** A box in the middle of the view, for someone who draws by keyboard. */
  get middleBox(): Box {
    const [cx, cy] = flip(this.#map.getView().getCenter() ?? []);
    const box = { cx, cy, w: Math.max(8, 70 * this.pixel), h: Math.max(8, 50 * this.pixel), angle: 0 };
    return this.#image ? boxes.settled(box, this.#image) : box;
  }

  /** Changes the selected box on screen. A held key calls this many times, and `commit` once. */
  nudge(change: (box: Box) => Box): void {
    const current = this.#pending ?? this.#editable;
    if (current) this.#setPending({ id: current.id, box: change(current.box) });
  }

  commit(): void {
    const pending = this.#pending;
    this.cancel();
    if (!pending || !this.#image) return;
    const { cx, cy, w, h } = pending.box;
    // A hand that slips during a click has not drawn a box.
    if (!pending.id && this.#mode === "point" && Math.max(w, h) < REACH * this.pixel) {
      this.#listener.point([cx, cy], "new");
      return;
    }
    if (Math.min(w, h) < boxes.SMALLEST) return;
    const box = boxes.settled(pending.box, this.#image);
    if (pending.id) this.#listener.reshape(pending.id, box);
    else this.#listener.draw(box);
  }

  cancel(): void {
    this.#drag = undefined;
    if (this.#pending) this.#setPending(undefined);
  }

  get isChanging(): boolean {
    return this.#pending !== undefined;
  }

  get isDragging(): boolean {
    return this.#drag !== undefined;
  }

  destroy(): void {
    clearTimeout(this.#resting);
    this.#map.dispose();
  }

  get #editable(): Shape | undefined {
    const selected = this.#shapes.filter((shape) => shape.role === "selected");
    return selected.length === 1 ? selected[0] : undefined;
  }

  #knob(box: Box): boxes.Point {
    return boxes.fromBox(box, [0, -box.h / 2 - KNOB_DISTANCE * this.pixel]);
  }

  /** What a drag from this point would do, if anything but pan. */
  #dragFrom(start: boxes.Point): { cursor: string; to: (point: boxes.Point) => Box } | undefined {
    if (this.#mode !== "select") {
      const { width = 0, height = 0 } = this.#image ?? {};
      const onImage = ([x, y]: boxes.Point) =>
        [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)] as const;
      return { cursor: "crosshair", to: (point) => boxes.between(onImage(start), onImage(point)) };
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

  #start(event: MapBrowserEvent): boolean {
    this.#drag = this.#dragFrom(flip(event.coordinate))?.to;
    return this.isDragging;
  }

  #continue(event: MapBrowserEvent): void {
    const id = this.#mode === "select" ? this.#editable?.id : undefined;
    if (this.#drag) this.#setPending({ id, box: this.#drag(flip(event.coordinate)) });
  }

  /** The smallest box under the pointer; clicking again gives the next, so that duplicates can be reached. */
  #pick(event: MapBrowserEvent): void {
    const { shiftKey: adding, altKey } = event.originalEvent;
    if (this.#mode === "point")
      this.#listener.point(flip(event.coordinate), altKey ? "cut" : adding ? "add" : "new");
    if (this.#mode !== "select") return;
    const under = this.#shapes
      .filter(({ box }) => boxes.contains(box, flip(event.coordinate), 3 * this.pixel))
      .toSorted((a, b) => a.box.w * a.box.h - b.box.w * b.box.h);
    const next = under.findLastIndex((shape) => shape.role === "selected") + 1;
    this.#listener.pick(under[next % under.length]?.id, { adding });
  }

  #hover(point: boxes.Point): void {
    clearTimeout(this.#resting);
    if (this.#ghost && !boxes.contains(this.#ghost.box, point)) this.preview(undefined);
    if (this.#mode === "point") this.#resting = setTimeout(() => this.#listener.rest(point), REST_MS);
  }

  #setPending(pending?: { id?: string; box: Box }): void {
    this.#pending = pending;
    this.#drawOverlay();
  }

  /** Selected boxes go on the overlay, so that dragging one does not redraw thousands. */
  #drawShapes(): void {
    const others = this.#shapes.filter((shape) => shape.role !== "selected");
    this.#drawn.clear(true);
    this.#drawn.addFeatures(others.flatMap((shape) => featuresOf(shape.box, shape)));
    this.#drawOverlay();
  }

  #drawOverlay(): void {
    const pending = this.#pending;
    const features = pending && !pending.id ? featuresOf(pending.box, NEW_BOX) : [];
    if (this.#ghost) features.push(...featuresOf(this.#ghost.box, GHOST), ...outlineOf(this.#ghost));
    for (const shape of this.#shapes.filter((shape) => shape.role === "selected")) {
      const isChanging = pending?.id === shape.id;
      const box = isChanging ? pending.box : shape.box;
      features.push(...featuresOf(box, shape));
      if (!isChanging) features.push(...outlineOf(shape));
      if (this.#mode === "point" || shape !== this.#editable || Math.min(box.w, box.h) < 14 * this.pixel)
        continue;
      features.push(
        ...boxes.GRIPS.map((grip) => feature(new PointGeometry(flip(boxes.gripAt(box, grip))), GRIP_STYLE)),
      );
      if (this.#canTurn) features.push(feature(new PointGeometry(flip(this.#knob(box))), KNOB_STYLE));
    }
    this.#overlay.clear(true);
    this.#overlay.addFeatures(features);
  }
}

const polygon = (ring: readonly (readonly number[])[]) =>
  new Polygon([[...ring, ...ring.slice(0, 1)].map(flip)]);

function feature(geometry: Geometry, style: StyleLike): Feature {
  const made = new Feature(geometry);
  made.setStyle(style);
  return made;
}

const outlineOf = ({ outline }: Pick<Shape, "outline">) =>
  (outline ?? []).map((ring) => feature(polygon(ring), OUTLINE_STYLE));

function featuresOf(box: Box, look: Look): Feature[] {
  const { role, colour, isDraft } = look;
  const outline = feature(polygon(boxes.corners(box)), styleOf({ role, colour, isDraft }));
  if (!look.label) return [outline];
  return [outline, feature(new PointGeometry([box.cx, -boxes.boundsOf([box])[3]]), labelStyle(look))];
}
