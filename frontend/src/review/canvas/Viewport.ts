/** The part of an image that is in view: OpenLayers pans and zooms, and surfaces paint. Its y runs up. */

import DragPan from "ol/interaction/DragPan";
import MouseWheelZoom from "ol/interaction/MouseWheelZoom";
import PinchZoom from "ol/interaction/PinchZoom";
import OlMap from "ol/Map";
import Projection from "ol/proj/Projection";
import View from "ol/View";
import type { Box } from "../../api/types";
import { type Bounds, framed, holds, type Point, type Size } from "./boxes";
import { Surface } from "./Surface";
import { type Picture, paintPicture, prefetch } from "./tiles";

const projection = new Projection({ code: "pixels", units: "pixels" });

export const flip = ([x = 0, y = 0]: readonly number[]): [number, number] => [x, -y];
const extentOf = ([left, top, right, bottom]: Bounds) => [left, -bottom, right, -top];

export class Viewport {
  protected readonly map: OlMap;
  protected picture?: Picture;
  /** What was asked for. It is kept in view as the element changes size, until the user moves away. */
  #fitted?: Bounds;
  readonly #pixels = new Surface((pen, bounds) => {
    const isSharp = this.picture && paintPicture(pen, this.picture, bounds, this.#pixels.refresh);
    this.map.getTargetElement()?.setAttribute("aria-busy", String(!isSharp));
  });

  constructor(target: HTMLElement) {
    this.map = new OlMap({
      target,
      controls: [],
      moveTolerance: 3,
      view: new View({ projection, center: [0, 0], resolution: 1, resolutions: [1] }),
      layers: [this.#pixels.layer],
      interactions: [
        new DragPan({ condition: () => true }),
        new PinchZoom(),
        new MouseWheelZoom({ duration: 80 }),
      ],
    });
    this.map.on("change:size", () => this.#fitted && this.fit(this.#fitted));
  }

  show(picture: Picture): void {
    this.picture = picture;
    const view = new View({
      projection,
      extent: extentOf([0, 0, picture.width, picture.height]),
      showFullExtent: true,
      constrainOnlyCenter: true,
      minResolution: 1 / 32,
      maxResolution: Math.max(picture.width, picture.height) / 300,
    });
    view.on("propertychange", () => {
      this.#fitted = undefined;
    });
    this.map.setView(view);
    this.#pixels.refresh();
    this.fit();
  }

  /** Shows these bounds, or the whole image. */
  fit(bounds?: Bounds): void {
    if (!this.picture) return;
    const wanted = bounds ?? [0, 0, this.picture.width, this.picture.height];
    this.map
      .getView()
      .fit(extentOf(framed(wanted, this.picture, this.#screen)), { size: this.map.getSize() });
    this.#fitted = wanted;
  }

  get #screen(): Size {
    const [width = 1, height = 1] = this.map.getSize() ?? [];
    return { width, height };
  }

  /** Loads what `show` and `fit` would need. */
  foresee(picture: Picture, bounds?: Bounds): void {
    prefetch(picture, bounds, this.#screen);
  }

  /** Pans, if it must, to bring a box into view. */
  reveal({ cx, cy }: Box): void {
    if (!holds(this.bounds, [cx, cy])) this.centreOn([cx, cy]);
  }

  centreOn(point: Point): void {
    this.map.getView().setCenter(flip(point));
  }

  zoom(levels: number): void {
    this.map.getView().adjustZoom(levels);
  }

  pan(right: number, down: number): void {
    this.map.getView().adjustCenter([right * this.pixel, -down * this.pixel]);
  }

  /** A CSS filter for the pixels, which leaves the boxes as they are. */
  setFilter(filter: string): void {
    this.#pixels.element.style.filter = filter;
  }

  /** One screen pixel, in the image's pixels. */
  get pixel(): number {
    return this.map.getView().getResolution() ?? 1;
  }

  get bounds(): Bounds {
    const [left = 0, down = 0, right = 0, up = 0] = this.map.getView().calculateExtent(this.map.getSize());
    return [left, -up, right, -down];
  }

  /** Whether the user has panned or zoomed since the last `fit`. */
  get isMoved(): boolean {
    return !this.#fitted;
  }

  /** Calls back after each frame, or once the view has come to rest. Gives the function that stops it. */
  watch(moment: "postrender" | "moveend", callback: () => void): () => void {
    this.map.addEventListener(moment, callback);
    return () => this.map.removeEventListener(moment, callback);
  }

  destroy(): void {
    this.picture = undefined;
    this.map.dispose();
  }
}
