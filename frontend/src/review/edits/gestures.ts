/** What a referee can do, each a pure function from what they see to the changes it makes. */

import { v7 as uuid } from "uuid";
import type {
  Box,
  Change,
  Expression,
  ExpressionFields,
  Image,
  ImageFields,
  Region,
  RegionFields,
  Sheet,
} from "../../api/types";
import { overlap } from "../canvas/boxes";
import { isSame } from "./changes";

const pick = <Row extends object>(row: Row, fields: object) =>
  Object.fromEntries(Object.keys(fields).map((field) => [field, row[field as keyof Row]]));

/** `shown` holds fields that do not change, but that the change is only meant for as they are. */
function change(row: Region, after: RegionFields, shown?: RegionFields): Change[];
function change(row: Expression, after: ExpressionFields, shown?: ExpressionFields): Change[];
function change(row: Region | Expression, after: object, shown: object = {}): Change[] {
  const before = pick(row, after);
  if (isSame(before, after)) return [];
  return [{ kind: row.kind, id: row.id, before: { ...shown, ...before }, after: { ...shown, ...after } }];
}

const OF_BOXES = /^(double_box|mislabelled):/;

export const stands = (row: Region | Expression) => row.status !== "rejected";

export const isOpen = ({ status, flag }: Expression) =>
  status === "proposed" || (status === "accepted" && flag !== null && !flag.is_provisional);

export function regionsOf(sheet: Sheet, ids: readonly string[]): Region[] {
  const wanted = new Set(ids);
  return sheet.regions.filter(({ id }) => wanted.has(id));
}

export const targetsOf = (sheet: Sheet, expression: Expression) => regionsOf(sheet, expression.target_ids);

/** Those that stand, and have exactly these targets. */
export const sentencesAbout = ({ expressions }: Sheet, regions: readonly Region[]) =>
  expressions.filter(
    (row) =>
      stands(row) &&
      regions.length > 0 &&
      row.target_ids.length === regions.length &&
      regions.every(({ id }) => row.target_ids.includes(id)),
  );

/** With a category, they are accepted as that. */
export const acceptRegions = (regions: readonly Region[], categoryId?: number) =>
  regions.flatMap((region) =>
    change(
      region,
      { status: "accepted", merged_into: null, category_id: categoryId ?? region.category_id },
      { box: region.box },
    ),
  );

/** Carries the text, targets and boxes that were shown, and overrules the flag that was shown. */
export function acceptPair(sheet: Sheet, expression: Expression, text = expression.text): Change[] {
  const { target_ids, flag } = expression;
  // New words must stand by themselves, though what was doubted of the boxes is settled either way.
  const shownObjections = (flag?.objections ?? []).filter(
    (key) => text === expression.text || OF_BOXES.test(key),
  );
  const confirmed = [...new Set([...expression.confirmed, ...shownObjections])];
  const regions = targetsOf(sheet, expression).flatMap((region): Change[] => {
    const shown = { box: region.box, category_id: region.category_id };
    const after = { ...shown, status: "accepted" } as const;
    return [{ kind: "region", id: region.id, before: { ...shown, status: region.status }, after }];
  });
  const verdict = change(expression, { status: "accepted", text, confirmed }, { target_ids });
  return verdict.length || flag ? [...verdict, ...regions] : [];
}

export const rejectSentence = (expression: Expression) =>
  change(expression, { status: "rejected" }, { text: expression.text, target_ids: expression.target_ids });

/** "No such object". Drafts about it go too; accepted sentences stay, and the server flags them. */
export function rejectRegions(regions: readonly Region[], expressions: readonly Expression[] = []): Change[] {
  const ids = new Set(regions.map((region) => region.id));
  const drafts = expressions.filter(
    ({ status, target_ids }) => status === "proposed" && target_ids.some((id) => ids.has(id)),
  );
  return [
    ...regions.flatMap((region) => change(region, { status: "rejected" }, { box: region.box })),
    ...drafts.flatMap(rejectSentence),
  ];
}

export const changeRegions = (regions: readonly Region[], after: RegionFields) =>
  regions.flatMap((region) => change(region, after));

/** Gives each region these attributes too, or with `undefined` takes one away. */
export const setAttributes = (
  regions: readonly Region[],
  values: (region: Region) => Record<string, string | undefined>,
) =>
  regions.flatMap((region) => {
    const entries = Object.entries({ ...region.attributes, ...values(region) }).filter(([, value]) => value);
    return change(region, { attributes: Object.fromEntries(entries) as Region["attributes"] });
  });

export const retarget = (expression: Expression, regions: readonly Region[]) =>
  change(expression, { target_ids: regions.map((region) => region.id) });

type Traced = Pick<Region, "box" | "outline">;

export const reshape = (region: Region, { box, outline }: Traced) =>
  change(region, { box, outline } as RegionFields);

export function draw(
  box: Box,
  category_id: number,
  more: Partial<Pick<Region, "outline" | "is_ignore">> = {},
): Change & { id: string } {
  const after = { box, category_id, status: "accepted", ...more } as RegionFields;
  return { kind: "region", id: uuid(), before: null, after };
}

export function newSentence(text: string, target_ids: string[], window?: Expression["window"]): Change {
  const after = { text, target_ids, status: "accepted", ...(window && { window }) } as const;
  return { kind: "expression", id: uuid(), before: null, after };
}

export const addSentence = (regions: readonly Region[], text: string, window?: Expression["window"]) => [
  newSentence(
    text,
    regions.map(({ id }) => id),
    window,
  ),
  ...acceptRegions(regions),
];

/** The region that most likely shows the same object as this one. */
export function duplicateOf(sheet: Sheet, region: Region): Region | undefined {
  const likeness = (other: Region) =>
    overlap(region.box, other.box) * (other.category_id === region.category_id ? 1 : 0.5);
  return sheet.regions
    .filter((other) => other.id !== region.id && stands(other) && !other.is_ignore && likeness(other) > 0.2)
    .toSorted((a, b) => likeness(b) - likeness(a))[0];
}

/** Keeps an accepted region if there is one, else the first. */
export function merge(sheet: Sheet, regions: readonly Region[]): { keeper?: Region; changes: Change[] } {
  const keeper = regions.find((region) => region.status === "accepted") ?? regions[0];
  if (!keeper) return { changes: [] };
  const others = regions.filter((region) => region !== keeper);
  const otherIds = new Set(others.map(({ id }) => id));
  const repointed = sheet.expressions.filter(stands).flatMap((expression) => {
    const target_ids = expression.target_ids.map((id) => (otherIds.has(id) ? keeper.id : id));
    // Where two of its targets become one, it keeps both and is flagged: "the two cars" is now false.
    return new Set(target_ids).size === target_ids.length ? change(expression, { target_ids }) : [];
  });
  const merged = others.flatMap((region) => change(region, { status: "rejected", merged_into: keeper.id }));
  return { keeper, changes: [...merged, ...repointed] };
}

export const undecided = (sheet: Sheet) => sheet.regions.filter((region) => region.status === "proposed");

export function setComplete({ image }: Sheet, categoryIds: readonly number[]): Change[] {
  return changeImage(image, { complete_category_ids: categoryIds.toSorted((a, b) => a - b) });
}

export function changeImage(image: Image, after: ImageFields): Change[] {
  const before = pick(image, after);
  return isSame(before, after) ? [] : [{ kind: "image", before, after }];
}
