/** What the canvas is given to paint. */

import type { Box, Category, Region } from "../../api/types";
import { type Bounds, between } from "../canvas/boxes";
import type { Shape } from "../canvas/ImageCanvas";
import type { Role } from "../canvas/paint";
import { regionsOf, stands } from "../edits/gestures";
import type { Bench } from "./useBench";

/** An area to blur is no region, and has only its place in the image's list. */
export const redactionId = (index: number) => `redaction ${index}`;

export const nameOf = (region: Region, categories: readonly Category[]) =>
  region.is_ignore
    ? "ignored area"
    : [
        categories.find(({ id }) => id === region.category_id)?.name,
        ...Object.values(region.attributes),
      ].join(", ");

/** Every box, in the part that it plays while nothing is selected. */
export function backdropOf(
  regions: readonly Region[],
  redactions: readonly Box[],
  categories: readonly Category[],
  role: "normal" | "faint",
): Shape[] {
  const byId = new Map(categories.map((category) => [category.id, category]));
  const boxed = regions.map((region): Shape => {
    const { name = "", colour = "#ffffff" } = byId.get(region.category_id) ?? {};
    return {
      id: region.id,
      box: region.box,
      isDraft: region.status === "proposed",
      role: !stands(region) ? "rejected" : region.is_ignore ? "ignored" : role,
      colour,
      name: region.is_ignore ? "ignored area" : name,
    };
  });
  return [...boxed, ...redactions.map((box, index) => plain(redactionId(index), box, "redacted", "blurred"))];
}

const plain = (id: string, box: Box, role: Role, label: string): Shape => ({
  id,
  box,
  role,
  label,
  colour: "#ffffff",
  isDraft: false,
});

function area(bounds: Bounds | null | undefined, label: string): Shape[] {
  if (!bounds) return [];
  const [left, top, right, bottom] = bounds;
  return [plain(label, between([left, top], [right, bottom]), "normal", label)];
}

/** The few that matter just now: the selection, and what the sentence in view says or could be taken to. */
export function highlightsOf({
  sheet,
  project,
  expression,
  selection,
  picked,
  redaction,
  offer,
  part,
  dialog,
  windowInView,
}: Bench): Shape[] {
  const selected = new Set(selection.map(({ id }) => id));
  const lit = (ids: readonly string[] | undefined, role: Role, label: string) =>
    regionsOf(sheet, ids ?? [])
      .filter((region) => stands(region) && !selected.has(region.id))
      .map(({ id, box }) => plain(id, box, role, label));
  const sentence = offer.current ?? expression;
  const flag = !offer.current && !expression?.flag?.is_provisional ? expression?.flag : undefined;
  const landmarkIds = sentence?.landmark_ids;
  const window = dialog === "addNoTarget" || dialog === "locate" ? windowInView() : sentence?.window;
  const runnersUp = offer.state?.suggestions ?? [];
  return [
    ...area(window && [window.left, window.top, window.right, window.bottom], "the sentence's window"),
    ...area(part, "this part"),
    ...lit(expression?.target_ids, "normal", "target"),
    ...lit(landmarkIds, "landmark", "landmark"),
    ...lit(
      flag?.region_ids.filter((id) => !landmarkIds?.includes(id)),
      "rival",
      "also fits?",
    ),
    ...(flag?.boxes ?? []).map((box, index) => plain(`rival ${index}`, box, "rival", "also fits? (no box)")),
    ...selection.map(
      (region): Shape => ({
        ...plain(
          region.id,
          region.box,
          "selected",
          // The labels of a group would hide its members.
          selected.size > 1 ? "" : nameOf(region, project.categories),
        ),
        outline: region.outline,
      }),
    ),
    ...(redaction ? [plain(picked?.[0] ?? "", redaction, "selected", "blurred")] : []),
    ...runnersUp.flatMap((suggestion, index) => {
      const isCurrent = suggestion === offer.current;
      const label = isCurrent ? `${index + 1}: this one?` : String(index + 1);
      const box = suggestion.found?.box;
      return box
        ? [
            {
              ...plain(`suggestion ${index}`, box, isCurrent ? "suggested" : "normal", label),
              isDraft: !isCurrent,
            },
          ]
        : [];
    }),
  ];
}
