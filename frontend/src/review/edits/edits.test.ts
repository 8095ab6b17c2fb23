import { expect, test } from "vitest";
import type { Expression, Image, Region, Sheet } from "../../api/types";
import { apply, invert } from "./changes";
import { agreed, besideTheirs, clashesOf, rebase, uncontested } from "./conflicts";
import * as gestures from "./gestures";
import { restore, statesOf } from "./restoring";

const made = { status: "proposed", origin: "model", made_by: "model" } as const;
const region = (id: string, cx: number): Region => ({
  ...made,
  kind: "region",
  id,
  category_id: 1,
  box: { cx, cy: 50, w: 40, h: 20, angle: 0 },
  is_ignore: false,
  merged_into: null,
  score: 0.9,
  outline: null,
  attributes: {},
  suggested_attributes: {},
  needs_sentence: false,
  is_indescribable: false,
});
const expression = (id: string, ...target_ids: string[]): Expression => ({
  ...made,
  kind: "expression",
  id,
  text: id,
  target_ids,
  confirmed: [],
  checked_by: "meaning",
  confidence: null,
  prompt_version: null,
  landmark_ids: [],
  flag: null,
  window: null,
});

const [a, b, far] = [region("a", 100), region("b", 104), region("far", 400)];
const [aboutB, aboutBoth] = [expression("about b", "b"), expression("about both", "a", "b")];
const sheet: Sheet = {
  image: { complete_category_ids: [] as number[], redactions: [a.box] } as Image,
  windows: [],
  regions: [a, b, far],
  expressions: [aboutB, aboutBoth],
};

const relabel = (row: Region, category_id: number) => gestures.changeRegions([row], { category_id });

test.each(
  Object.entries({
    accept: gestures.acceptPair(sheet, aboutBoth),
    reject: gestures.rejectRegions([b], sheet.expressions),
    move: gestures.changeRegions([a], { box: far.box }),
    attribute: gestures.setAttributes([a, b], () => ({ body: "SUV" })),
    merge: gestures.merge(sheet, [a, b]).changes,
    draw: [gestures.draw(a.box, 2)],
    write: gestures.addSentence([far], "words"),
    complete: gestures.setComplete(sheet, [2, 1]),
  }),
)("%s changes the sheet, does no more when repeated, and is undone by its inverse", (_, changes) => {
  const after = apply(sheet, changes);
  expect(after).not.toEqual(sheet);
  expect(apply(after, changes)).toEqual(after);
  expect(apply(after, invert(changes))).toEqual(sheet);
});

test("a verdict carries the text, targets and boxes that were shown", () => {
  expect(gestures.acceptPair(sheet, aboutB).map((change) => change.before)).toEqual([
    { status: "proposed", text: "about b", target_ids: ["b"], confirmed: [] },
    { status: "proposed", box: b.box, category_id: 1 },
  ]);
});

test("a merge keeps the accepted region, and never shortens a list of targets", () => {
  const { keeper, changes } = gestures.merge(sheet, [b, { ...a, status: "accepted" }]);
  expect(keeper?.id).toBe("a");
  expect(apply(sheet, changes).expressions.map((row) => row.target_ids)).toEqual([["a"], ["a", "b"]]);
  expect([gestures.duplicateOf(sheet, a), gestures.duplicateOf(sheet, far)]).toEqual([b, undefined]);
});

test("rebasing keeps the wish and starts from the newer value", () => {
  const now = apply(sheet, relabel(a, 2));
  expect(rebase(relabel(a, 3), now)).toMatchObject([
    { before: { category_id: 2 }, after: { category_id: 3 } },
  ]);
});

test("a colleague who did the very same is no conflict, and leaves nothing to send", () => {
  const mine = gestures.acceptRegions([a, b]);
  expect(agreed(mine, apply(sheet, mine))).toEqual([]);
  const half = apply(sheet, gestures.acceptRegions([a]));
  expect(agreed(mine, half)?.map(({ before }) => before)).toMatchObject([
    { status: "accepted" },
    { status: "proposed" },
  ]);
  expect(agreed(mine, sheet)).toBeUndefined();
});

test("a verdict clashes with a change to what it was shown, and keeping theirs spares the other boxes' verdicts", () => {
  const [mine, now] = [gestures.acceptRegions([a, b]), apply(sheet, relabel(a, 2))];
  expect(agreed(mine, now)).toBeUndefined();
  expect(clashesOf(mine, now)).toMatchObject([{ field: "category_id", theirs: 2, mine: 1 }]);
  expect(uncontested(mine, now)).toEqual(gestures.acceptRegions([b]));
  expect(uncontested(gestures.acceptPair(sheet, aboutBoth), now)).toEqual([]);
});

test("two wordings can both be kept, but not over a box that has changed", () => {
  const mine = gestures.acceptPair(sheet, aboutB, "mine");
  const now = apply(sheet, gestures.acceptPair(sheet, aboutB, "theirs"));
  expect(besideTheirs(mine, now)).toMatchObject([
    { before: null, after: { text: "mine", target_ids: ["b"] } },
  ]);
  expect(besideTheirs(mine, apply(now, relabel(b, 2)))).toBeUndefined();
});

test("no area to blur is lost when two people change the list at once", () => {
  const redact = (...boxes: Region[]) =>
    gestures.changeImage(sheet.image, { redactions: boxes.map(({ box }) => box) });
  const now = apply(sheet, redact(a, b));
  expect(apply(now, agreed(redact(far), now) ?? []).image.redactions).toEqual([b.box, far.box]);
});

test("a region can be restored to what any edit left, but not to before it was drawn", () => {
  const [moved, relabelled] = [gestures.changeRegions([a], { box: far.box }), relabel(a, 2)];
  const now = apply(apply(sheet, moved), relabelled);
  const region = now.regions[0] as Region;
  const restored = statesOf(region, [relabelled, moved]).map((state) =>
    apply(now, restore(region, state as Region)),
  );
  expect(restored).toEqual([now, apply(sheet, moved), sheet]);
  expect(statesOf(a, [[gestures.draw(a.box, 1)]])).toEqual([a, undefined]);
});
