import type { Region } from "../api/types";
import type { Shape } from "./canvas/ImageCanvas";
import type { Role } from "./canvas/styles";
import { stands } from "./edits/gestures";
import type { Bench } from "./useBench";

type Shown = Pick<Bench, "sheet" | "project" | "view" | "expression" | "selection">;

/** The sheet's standing regions, each with the part that it plays just now. */
export function shapesOf({ sheet, project, view, expression, selection }: Shown): Shape[] {
  const categories = new Map(project.categories.map((category) => [category.id, category]));
  const selected = new Set(selection.map((region) => region.id));
  const rivals = expression?.flag?.is_provisional ? [] : (expression?.flag?.region_ids ?? []);

  const partOf = (region: Region): [role: Role, label?: string] => {
    const name = region.is_ignore ? "ignored" : categories.get(region.category_id)?.name;
    if (selected.has(region.id)) return ["selected", name];
    if (region.is_ignore) return ["ignored"];
    if (expression?.target_ids.includes(region.id)) return ["normal", "target"];
    if (expression?.landmark_ids.includes(region.id)) return ["landmark", "landmark"];
    if (rivals.includes(region.id)) return ["rival", "also fits?"];
    return [view === "pairs" ? "faint" : "normal"];
  };
  return sheet.regions.filter(stands).map((region) => {
    const [role, label] = partOf(region);
    const colour = categories.get(region.category_id)?.colour ?? "#ffffff";
    return {
      id: region.id,
      box: region.box,
      outline: region.outline,
      isDraft: region.status === "proposed",
      role,
      colour,
      label,
    };
  });
}
