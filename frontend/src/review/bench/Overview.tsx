import { corners } from "../canvas/boxes";
import { colourOf } from "../canvas/paint";
import { overviewUrl } from "../canvas/tiles";
import { highlightsOf } from "./shapes";
import { filterOf, useTone } from "./tone";
import type { Bench } from "./useBench";

/** All that the sentence speaks of, with its small targets ringed and every other object of their category marked. */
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
  const kinPath = kin.map(({ box }) => `M${corners(box).join(" ")}z`).join("");
  const filter = useTone(filterOf);
  const src = window
    ? `${image.crop_url}&left=${left}&top=${top}&side=${side}&size=1024`
    : overviewUrl(image);
  return (
    <div
      className="overview"
      style={{ aspectRatio: `${width} / ${height}`, maxWidth: `${(55 * width) / height}vh` }}
    >
      <img key={src} src={src} alt="" decoding="async" style={{ filter }} />
      <svg viewBox={`${left} ${top} ${width} ${height}`} role="img" aria-label="Overview">
        <path d={kinPath} stroke="#000000a0" strokeWidth={3} />
        <path d={kinPath} stroke="#ffffff" strokeWidth={1} />
        {highlightsOf(bench).map((shape) => (
          <polygon
            key={shape.id + shape.role}
            points={corners(shape.box).join(" ")}
            stroke={colourOf(shape)}
          />
        ))}
        {selection
          .filter(({ box }) => box.w + box.h < width / 10)
          .map(({ id, box }) => (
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
