/** How boxes look. No state is told by colour alone: drafts are dashed, and whatever matters has a label. */

import { Circle, Fill, RegularShape, Stroke, Style, Text } from "ol/style";

export type Role = "selected" | "rival" | "landmark" | "normal" | "faint" | "ignored";
export type Look = { role: Role; colour: string; isDraft: boolean; label?: string };

export const ROLE_COLOURS = { selected: "#ffd43b", rival: "#ff6b6b", landmark: "#66d9e8" } as const;

const made = new Map<string, Style[]>();

export function styleOf(look: Look): Style[] {
  const key = JSON.stringify(look);
  const styles = made.get(key) ?? make(look);
  made.set(key, styles);
  return styles;
}

function make({ role, colour, isDraft }: Look): Style[] {
  if (role === "ignored") {
    const stroke = new Stroke({ color: "#ffffff80", width: 1, lineDash: [2, 4] });
    return [new Style({ fill: new Fill({ color: "#00000070" }), stroke })];
  }
  const lineDash = isDraft && role !== "selected" ? [6, 4] : undefined;
  if (role === "faint")
    return [new Style({ stroke: new Stroke({ color: `${colour}70`, width: 1, lineDash }) })];
  const [color, width, zIndex] =
    role === "normal" ? [colour, 1.5, 1] : [ROLE_COLOURS[role], 2, role === "selected" ? 3 : 2];
  return [
    new Style({ zIndex, stroke: new Stroke({ color: "#00000090", width: width + 2, lineDash }) }),
    new Style({ zIndex, stroke: new Stroke({ color, width, lineDash }) }),
  ];
}

export function labelStyle({ role, colour, label }: Look): Style {
  return new Style({
    zIndex: 4,
    text: new Text({
      text: label,
      font: "600 12px system-ui, sans-serif",
      textBaseline: "top",
      offsetY: 10,
      padding: [2, 4, 0, 5],
      fill: new Fill({
        color: role in ROLE_COLOURS ? ROLE_COLOURS[role as keyof typeof ROLE_COLOURS] : colour,
      }),
      backgroundFill: new Fill({ color: "#000000b0" }),
    }),
  });
}

const paint = { fill: new Fill({ color: ROLE_COLOURS.selected }), stroke: new Stroke({ color: "#000" }) };

export const GRIP_STYLE = new Style({
  image: new RegularShape({ ...paint, points: 4, radius: 5, angle: Math.PI / 4 }),
});
export const KNOB_STYLE = new Style({ image: new Circle({ ...paint, radius: 5 }) });
export const OUTLINE_STYLE = new Style({ stroke: new Stroke({ color: "#ffffffb0", width: 1 }) });
