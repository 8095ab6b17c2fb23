import { corners } from "../canvas/boxes";
import { colourOf } from "../canvas/paint";
import { overviewUrl } from "../canvas/tiles";
import { highlightsOf } from "./shapes";
import type { Bench } from "./useBench";

/** All that the sentence speaks of, with its targets ringed and every other object of their category marked. */
export function Overview({ bench }: { bench: Bench }) {
  const { sheet, shown, selection, expression } = bench;
  const { image } = sheet;
  const [first] = selection;
  const window =
    expression?.window ??
    sheet.windows.find(({ right, bottom }) => first && first.box.cx < right && first.box.cy < bottom);
  const { left = 0, top = 0, right = image.width, bottom = image.height } = window ?? {};
  const [width, height] = [right - left, bottom - top];
  const side = Math.max(width, height);
  const categoryIds = new Set(selection.map((region) => region.category_id));
  const kin = shown.filter((region) => categoryIds.has(region.category_id) && !region.is_ignore);
  const picture = window
    ? {
        src: `${image.crop_url}&left=${left}&top=${top}&side=${side}&size=1024`,
        style: { objectFit: "cover", objectPosition: "0 0" } as const,
      }
    : { src: overviewUrl(image) };
  return (
    <div
      className="overview"
      style={{ aspectRatio: `${width} / ${height}`, maxWidth: `${(55 * width) / height}vh` }}
    >
      <img key={picture.src} alt="" {...picture} />
      <svg viewBox={`${left} ${top} ${width} ${height}`} role="img" aria-label="The whole image">
        <path
          d={kin.map(({ box }) => `M${corners(box).join(" ")}z`).join("")}
          stroke="#ffffffa0"
          strokeWidth={1}
        />
        {highlightsOf(bench).map((shape) => (
          <polygon
            key={shape.id + shape.role}
            points={corners(shape.box).join(" ")}
            stroke={colourOf(shape)}
          />
        ))}
        {selection.map(({ id, box }) => (
          <circle
            key={id}
            cx={box.cx}
            cy={box.cy}
            r={0.5 * Math.hypot(box.w, box.h) + width / 45}
            stroke={colourOf({ role: "selected", colour: "" })}
          />
        ))}
      </svg>
    </div>
  );
}
