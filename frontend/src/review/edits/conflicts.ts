/** What becomes of an edit that met newer values. */

import type { Box, Change, Sheet } from "../../api/types";
import { type Changes, isSame } from "./changes";
import { newSentence } from "./gestures";

/** A field that a colleague has set to something other than what this edit wants. */
export type Clash = { change: Change; field: string; theirs: unknown; mine: unknown };

const fieldsOf = (fields: object | null) => new Map<string, unknown>(Object.entries(fields ?? {}));
const idOf = (change: Change) => (change.kind === "image" ? "image" : change.id);

/** The same wishes, starting from what is there now. */
export function rebase(changes: Changes, now: Sheet): Change[] {
  const rows = new Map<string, object>([...now.regions, ...now.expressions].map((row) => [row.id, row]));
  rows.set("image", now.image);
  return changes.map((change) => {
    const row = rows.get(idOf(change));
    if (!row) return change;
    const wanted = fieldsOf(change.after ?? change.before);
    const before = Object.fromEntries(Object.entries(row).filter(([field]) => wanted.has(field)));
    return { ...change, before, after: withTheirRedactions(change, now) } as Change;
  });
}

/** Areas to blur are one list, but two people who each add one do not disagree. */
function withTheirRedactions(change: Change, now: Sheet): Change["after"] {
  if (change.kind !== "image" || !change.after.redactions) return change.after;
  const [seen = [], wanted, theirs] = [
    change.before.redactions,
    change.after.redactions,
    now.image.redactions,
  ];
  const without = (boxes: Box[], others: Box[]) =>
    boxes.filter((box) => !others.some((other) => isSame(box, other)));
  const kept = without(theirs, without(seen, wanted));
  return { ...change.after, redactions: [...kept, ...without(wanted, [...seen, ...theirs])] };
}

export function clashesOf(changes: Changes, now: Sheet): Clash[] {
  return rebase(changes, now).flatMap(({ before }, index) => {
    const change = changes[index] as Change;
    const [seen, wanted] = [fieldsOf(change.before), fieldsOf(change.after)];
    return [...fieldsOf(before)]
      .filter(([field]) => field !== "redactions")
      .map(([field, theirs]) => ({ change, field, theirs, mine: wanted.get(field) }))
      .filter(({ field, theirs, mine }) => !isSame(theirs, seen.get(field)) && !isSame(theirs, mine));
  });
}

/** What is left to do, if all that changed meanwhile is what this edit wanted too. */
export function agreed(changes: Changes, now: Sheet): Changes | undefined {
  const rebased = rebase(changes, now);
  if (isSame(rebased, changes) || clashesOf(changes, now).length) return undefined;
  return rebased.some(({ before, after }) => !isSame(before, after)) ? rebased : [];
}

/** What still makes sense once theirs is kept: of a verdict on many boxes, the boxes that nobody else changed. */
export function uncontested(changes: Changes, now: Sheet): Changes {
  const isOfBoxes = changes.every((change) => change.kind === "region" && !change.after?.merged_into);
  const contested = new Set(clashesOf(changes, now).map(({ change }) => change));
  return isOfBoxes
    ? rebase(
        changes.filter((change) => !contested.has(change)),
        now,
      )
    : [];
}

/** My wording as a sentence of its own beside theirs, where it is only the sentence that we disagree on. */
export function besideTheirs(changes: Changes, now: Sheet): Changes | undefined {
  const clashes = clashesOf(changes, now);
  const change = clashes.find(({ field }) => field === "text")?.change;
  if (change?.kind !== "expression" || clashes.some((clash) => clash.change !== change)) return undefined;
  const { text, target_ids, status } = change.after ?? {};
  if (status !== "accepted" || !text || !target_ids) return undefined;
  return [newSentence(text, target_ids)];
}
