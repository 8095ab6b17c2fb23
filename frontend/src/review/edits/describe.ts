/** Changes in plain words, for the history and for conflicts. */

import type { Box, Category, Change } from "../../api/types";
import { counted, figure } from "../../words";
import { type Changes, isSame } from "./changes";

export function describeValue(field: string, value: unknown, categories: readonly Category[]): string {
  switch (field) {
    case "box": {
      const { cx, cy, w, h, angle } = value as Box;
      const turn = angle ? `, turned ${angle.toFixed(0)}°` : "";
      return `${w.toFixed(0)} × ${h.toFixed(0)} at ${cx.toFixed(0)}, ${cy.toFixed(0)}${turn}`;
    }
    case "category_id":
      return categories.find(({ id }) => id === value)?.name ?? "a removed category";
    case "text":
    case "scene_text":
    case "objects_text":
    case "details_text":
      return `“${value}”`;
    case "target_ids":
      return counted((value as unknown[]).length, "target");
    case "complete_category_ids":
      return (value as unknown[]).length ? "complete" : "not complete";
    case "confirmed":
      return counted((value as unknown[]).length, "overruled flag");
    case "merged_into":
      return value ? "merged" : "not merged";
    case "outline":
      return value ? "a new outline" : "no outline";
    case "is_ignore":
      return value ? "ignored" : "not ignored";
    case "attributes":
      return Object.values(value as object).join(", ") || "no attributes";
    case "is_indescribable":
      return value ? "cannot be described" : "can be described";
    case "redactions":
      return `${counted((value as unknown[]).length, "area")} to blur`;
    default:
      return String(value);
  }
}

function describeChange(change: Change, categories: readonly Category[]): string {
  const subject = { region: "Box", expression: "Sentence", image: "Image" }[change.kind];
  const before = new Map(Object.entries(change.before ?? {}));
  const text = change.kind === "expression" && (change.after ?? change.before)?.text;
  const values = Object.entries(change.after ?? {})
    .filter(([field, value]) => field !== "text" && !isSame(value, before.get(field)))
    .map(([field, value]) => describeValue(field, value, categories));
  if (text && change.before && change.after && text !== before.get("text")) values.unshift("reworded");
  const what = !change.after ? "removed" : !change.before ? "added" : values.join(", ");
  return what && `${subject}${text ? ` “${text}”` : ""}: ${what}`;
}

/** A line for each kind of change, with the number of times that it was made. */
export function describeChanges(changes: Changes, categories: readonly Category[]): string[] {
  return [...Map.groupBy(changes, (change) => describeChange(change, categories))]
    .filter(([line]) => line)
    .map(([line, { length }]) => (length > 1 ? `${line} (${figure(length)} times)` : line));
}

export const quoted = (sentences: readonly { text: string }[]) =>
  sentences.map(({ text }) => `“${text}”`).join(" · ");
