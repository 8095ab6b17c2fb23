/** An edit is data: the same changes are shown at once, saved, and inverted to undo them. */

import type { Change, Expression, Region, Sheet } from "../../api/types";

export type Changes = readonly Change[];

export const invert = (changes: Changes): Change[] =>
  changes.map((change) => ({ ...change, before: change.after, after: change.before }) as Change);

const MINE = { origin: "person", made_by: "you" } as const;
const NEW_REGION = {
  ...MINE,
  kind: "region",
  is_ignore: false,
  merged_into: null,
  score: null,
  outline: null,
  attributes: {},
  suggested_attributes: {},
  needs_sentence: false,
  is_indescribable: false,
};
const NEW_EXPRESSION = {
  ...MINE,
  kind: "expression",
  confirmed: [],
  checked_by: null,
  confidence: null,
  prompt_version: null,
  landmark_ids: [],
  flag: null,
  window: null,
};

/** The sheet as it will be once the server has these changes. Applying them twice does no harm. */
export function apply(sheet: Sheet, changes: Changes): Sheet {
  const regions = new Map(sheet.regions.map((region) => [region.id, region]));
  const expressions = new Map(sheet.expressions.map((expression) => [expression.id, expression]));
  let image = sheet.image;
  for (const change of changes) {
    if (change.kind === "image") {
      image = { ...image, ...change.after };
    } else if (change.kind === "region") {
      const moved = change.after?.box && !isSame(change.after.box, change.before?.box);
      write(regions, change, NEW_REGION, moved && !change.after?.outline ? { outline: null } : {});
    } else {
      // The server derives flags. Until it answers, a verdict or new words count as settling the old one.
      const reworded = change.after?.text !== change.before?.text;
      write(
        expressions,
        change,
        NEW_EXPRESSION,
        reworded ? { flag: null, checked_by: null, landmark_ids: [] } : { flag: null },
      );
    }
  }
  return { ...sheet, image, regions: [...regions.values()], expressions: [...expressions.values()] };
}

function write<Row extends Region | Expression>(
  rows: Map<string, Row>,
  { id, before, after }: { id: string; before: object | null; after: object | null },
  blank: object,
  derived: Partial<Row>,
) {
  const row = rows.get(id) ?? (before ? undefined : ({ ...blank, id } as Row));
  if (!after) rows.delete(id);
  else if (row) rows.set(id, { ...row, ...after, ...derived });
}

/** For field values, all of which are small and plain. */
export function isSame(a: unknown, b: unknown): boolean {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  const [first, second] = [Object.entries(a), new Map(Object.entries(b))];
  return first.length === second.size && first.every(([key, value]) => isSame(value, second.get(key)));
}
