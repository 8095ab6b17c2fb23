import { expect, test } from "vitest";
import type { Expression, Image, Region, Sheet } from "../../api/types";
import { apply, invert, rebase } from "./changes";
import * as gestures from "./gestures";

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
});

const [a, b, far] = [region("a", 100), region("b", 104), region("far", 400)];
const [aboutB, aboutBoth] = [expression("about b", "b"), expression("about both", "a", "b")];
const sheet: Sheet = {
  image: { complete_category_ids: [] as number[] } as Image,
  regions: [a, b, far],
  expressions: [aboutB, aboutBoth],
};

test.each(
  Object.entries({
    accept: gestures.acceptPair(sheet, aboutBoth),
    reject: gestures.rejectRegions(sheet, [b]),
    move: gestures.moveBox(a, far.box),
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
  const now = apply(sheet, gestures.relabel([a], 2));
  expect(rebase(gestures.relabel([a], 3), now)).toMatchObject([
    { before: { category_id: 2 }, after: { category_id: 3 } },
  ]);
});
