import Layer from "ol/layer/Layer";
import type { FrameState } from "ol/Map";
import type { Bounds } from "./boxes";
import type { Pen } from "./paint";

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

  constructor(paint: (pen: Pen, bounds: Bounds) => void) {
    this.#paint = paint;
    Object.assign(this.element.style, { position: "absolute", transformOrigin: "0 0" });
  }

  readonly refresh = (): void => {
    this.#painted = undefined;
    this.layer.changed();
  };

  #render({ extent, size: [width = 0, height = 0], viewState, viewHints }: FrameState): HTMLElement {
    const [left = 0, , , up = 0] = extent ?? [];
    const frame = { left, top: -up, scale: 1 / viewState.resolution, width, height };
    const old = this.#painted;
    const isSame = old && Object.entries(frame).every(([key, value]) => old[key as keyof Frame] === value);
    // While the view moves, what is slow to paint slides along as it is, and catches up now and then.
    const slides =
      old && this.isHeavy && viewHints.some(Boolean) && performance.now() - old.at < LONGEST_SLIDE_MS;
    if (old && (isSame || slides)) {
      const [x, y] = [(old.left - frame.left) * frame.scale, (old.top - frame.top) * frame.scale];
      this.element.style.transform = `translate(${x}px, ${y}px) scale(${frame.scale / old.scale})`;
    } else {
      this.#painted = { ...frame, at: performance.now() };
      this.#repaint(frame);
    }
    return this.element;
  }

  #repaint({ left, top, scale, width, height }: Frame): void {
    const { element } = this;
    const context = element.getContext("2d");
    if (!context) return;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (element.width !== across || element.height !== down) [element.width, element.height] = [across, down];
    Object.assign(element.style, { width: `${width}px`, height: `${height}px`, transform: "" });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    const toScreen = ([x = 0, y = 0]: readonly number[]) => [(x - left) * scale, (y - top) * scale] as const;
    const bounds = [left, top, left + width / scale, top + height / scale] as const;
    this.#paint({ context, toScreen, scale, width, height }, bounds);
  }
}
