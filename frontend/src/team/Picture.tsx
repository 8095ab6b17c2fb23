import {
  type ReactNode,
  type Ref,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { ImageCanvas, type Listener, type Shape } from "../review/canvas/ImageCanvas";
import type { BlindPair, Spot } from "./queries";

type Props = {
  pair: BlindPair;
  shapes: Shape[];
  onPoint?: Listener["point"];
  ref?: Ref<ImageCanvas | undefined>;
  children?: ReactNode;
};

export const boundsOf = ({ image, window }: BlindPair): [number, number, number, number] =>
  window ? [window.left, window.top, window.right, window.bottom] : [0, 0, image.width, image.height];

/** A referee's click, as a small diamond that no one would take for a region. */
export function mark(pair: BlindPair, { x, y }: Spot, place: number, label: string): Shape {
  const [left, , right] = boundsOf(pair);
  const side = (right - left) / 120;
  const box = { cx: x, cy: y, w: side, h: side, angle: 45 };
  return { id: `click ${place}`, box, role: "landmark", colour: "", isDraft: false, label };
}

/** The part of an image that a sentence speaks of, with nothing on it but these shapes. */
export function Picture({ pair, shapes, onPoint, ref, children }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [canvas, setCanvas] = useState<ImageCanvas>();
  const point = useEffectEvent<NonNullable<Listener["point"]>>((...click) => onPoint?.(...click));
  const open = useEffectEvent((_id: string) => {
    canvas?.show(pair.image);
    canvas?.setMode(onPoint ? "point" : "select");
    canvas?.fit(boundsOf(pair));
  });
  useImperativeHandle(ref, () => canvas, [canvas]);
  useLayoutEffect(() => {
    const made = new ImageCanvas(element.current as HTMLElement, { point });
    setCanvas(made);
    return () => made.destroy();
  }, []);
  useLayoutEffect(() => canvas && open(pair.id), [canvas, pair.id]);
  useLayoutEffect(() => canvas?.setShapes(shapes, { canTurn: false }), [canvas, shapes]);
  return (
    <div className="canvas">
      <div className="map" ref={element} role="img" aria-label="The image that the sentence is about" />
      {children}
    </div>
  );
}
