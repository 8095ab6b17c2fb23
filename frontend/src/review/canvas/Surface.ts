import Layer from "ol/layer/Layer";
import type { FrameState } from "ol/Map";
import type { Bounds } from "./boxes";
import { LABEL_ROOM, type Pen } from "./paint";

/** The top left corner of a view in the image's pixels, and its size in the screen's. */
type Frame = { left: number; top: number; scale: number; width: number; height: number };

const LONGEST_SLIDE_MS = 400;

/** One canvas of the map. It is painted again only when the view or its content has changed. */
export class Surface {
  readonly layer = new Layer({ render: (state) => this.#render(state) });
  readonly element = document.createElement("canvas");
  /** Whether it is too slow to paint in every frame. */
  isHeavy = false;
  readonly #paint: (pen: Pen, bounds: Bounds) => void;
  #painted?: Frame & { at: number };
  #stale?: Bounds;

  constructor(paint: (pen: Pen, bounds: Bounds) => void) {
    this.#paint = paint;
    Object.assign(this.element.style, { position: "absolute", transformOrigin: "0 0" });
  }

  readonly refresh = (): void => {
    this.#painted = undefined;
    this.layer.changed();
  };

  /** For a change that lies within these bounds, and so is far quicker to paint. */
  refreshWithin(bounds: Bounds): void {
    if (this.#stale) this.#painted = undefined;
    this.#stale = bounds;
    this.layer.changed();
  }

  #render({ extent, size: [width = 0, height = 0], viewState, viewHints }: FrameState): HTMLElement {
    const [left = 0, , , up = 0] = extent ?? [];
    const frame = { left, top: -up, scale: 1 / viewState.resolution, width, height };
    const old = this.#painted;
    const isSame = old && Object.entries(frame).every(([key, value]) => old[key as keyof Frame] === value);
    // While the view moves, what is slow to paint slides along as it is, and catches up now and then.
    const slides =
      old && this.isHeavy && viewHints.some(Boolean) && performance.now() - old.at < LONGEST_SLIDE_MS;
    const stale = this.#stale;
    this.#stale = undefined;
    if (isSame && stale) {
      this.#repaint(frame, stale);
    } else if (old && !stale && (isSame || slides)) {
      const [x, y] = [(old.left - frame.left) * frame.scale, (old.top - frame.top) * frame.scale];
      this.element.style.transform = `translate(${x}px, ${y}px) scale(${frame.scale / old.scale})`;
    } else {
      this.#painted = { ...frame, at: performance.now() };
      this.#repaint(frame);
    }
    return this.element;
  }

  #repaint({ left, top, scale, width, height }: Frame, part?: Bounds): void {
    const { element } = this;
    const context = element.getContext("2d");
    if (!context) return;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (element.width !== across || element.height !== down) [element.width, element.height] = [across, down];
    Object.assign(element.style, { width: `${width}px`, height: `${height}px`, transform: "" });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const toScreen = ([x = 0, y = 0]: readonly number[]) => [(x - left) * scale, (y - top) * scale] as const;
    const bounds = [left, top, left + width / scale, top + height / scale] as const;
    const [x1, y1] = part ? toScreen(part) : [0, 0];
    const [x2, y2] = part ? toScreen(part.slice(2)) : [width, height];
    // On whole device pixels, or the clip's edge would show.
    const snap = (edge: number) => Math.round(edge * devicePixelRatio) / devicePixelRatio;
    const clip = [
      snap(x1 - LABEL_ROOM),
      snap(y1 - LABEL_ROOM),
      snap(x2 + LABEL_ROOM),
      snap(y2 + LABEL_ROOM),
    ] as const;
    const rectangle = [clip[0], clip[1], clip[2] - clip[0], clip[3] - clip[1]] as const;
    context.save();
    context.beginPath();
    context.rect(...rectangle);
    context.clip();
    context.clearRect(...rectangle);
    this.#paint({ context, toScreen, scale, width, height, clip }, bounds);
    context.restore();
  }
}
