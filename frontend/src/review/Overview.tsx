import { corners } from "./canvas/boxes";
import { ROLE_COLOURS } from "./canvas/styles";
import { shapesOf } from "./shapes";
import type { Bench } from "./useBench";

/** The whole image, with the targets ringed and every other object of their category marked. */
export function Overview({ bench }: { bench: Bench }) {
  const { sheet, selection } = bench;
  const { width, height, thumbnail_url } = sheet.image;
  const categoryIds = new Set(selection.map((region) => region.category_id));
  const kin = new Set(
    sheet.regions.filter((region) => categoryIds.has(region.category_id)).map(({ id }) => id),
  );
  const marked = shapesOf(bench).filter(
    ({ id, role }) => role !== "ignored" && (role !== "faint" || kin.has(id)),
  );
  const line = { fill: "none", vectorEffect: "non-scaling-stroke" };
  return (
    <svg viewBox={`0 0 ${width} ${height}`} style={{ display: "block", maxHeight: "60vh", width: "100%" }}>
      <title>The whole image</title>
      <image href={thumbnail_url} width={width} height={height} preserveAspectRatio="none" />
      {marked.map(({ id, box, role }) => (
        <polygon
          key={id}
          {...line}
          points={corners(box).join(" ")}
          stroke={role in ROLE_COLOURS ? ROLE_COLOURS[role as keyof typeof ROLE_COLOURS] : "#ffffffa0"}
          strokeWidth={role === "faint" ? 1 : 2}
        />
      ))}
      {selection.map(({ id, box }) => (
        <circle
          key={id}
          {...line}
          cx={box.cx}
          cy={box.cy}
          r={0.5 * Math.hypot(box.w, box.h) + width / 45}
          stroke={ROLE_COLOURS.selected}
          strokeWidth={2}
        />
      ))}
    </svg>
  );
}
