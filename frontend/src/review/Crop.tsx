import type { CSSProperties } from "react";
import type { Box, Image } from "../api/types";
import { boundsOf, corners } from "./canvas/boxes";
import { colourOf } from "./canvas/paint";

type Source = Pick<Image, "crop_url">;

const SMALLEST_SIDE = 28;
const RETRY_MS = 2000;

/** The square around a box, `room` times as wide as the box. */
export function cropOf({ crop_url }: Source, box: Box, room = 1.5) {
  const [left, top, right, bottom] = boundsOf([box]);
  const side = Math.round(room * Math.max(SMALLEST_SIDE, right - left, bottom - top));
  const [x, y] = [Math.round(box.cx - side / 2), Math.round(box.cy - side / 2)];
  return { url: `${crop_url}&left=${x}&top=${y}&side=${side}`, viewBox: `${x} ${y} ${side} ${side}` };
}

type Props = { image: Source; box: Box; room?: number; style?: CSSProperties };

export function Crop({ image, box, room, style }: Props) {
  const { url, viewBox } = cropOf(image, box, room);
  const points = corners(box).join(" ");
  const retry = (element: HTMLImageElement) => element.isConnected && element.setAttribute("src", url);
  return (
    <span className="crop" style={style}>
      <img
        key={url}
        src={url}
        alt=""
        draggable={false}
        onError={({ currentTarget }) => setTimeout(retry, RETRY_MS, currentTarget)}
      />
      <svg viewBox={viewBox} aria-hidden="true">
        <polygon points={points} stroke="#000000a0" strokeWidth={3.5} />
        <polygon points={points} stroke={colourOf({ role: "selected", colour: "" })} strokeWidth={1.5} />
      </svg>
    </span>
  );
}
