/** A region as it once was, worked out from its edits. */

import type { Change, Region, RegionFields } from "../../api/types";
import { type Changes, isSame } from "./changes";
import { changeRegions } from "./gestures";

const RESTORED = ["box", "category_id", "status", "merged_into", "is_ignore", "attributes"] as const;

/** What each edit left, newest first, and last what came before them all. Undefined where it did not exist. */
export function statesOf(now: Region, edits: readonly Changes[]): (Region | undefined)[] {
  const states: (Region | undefined)[] = [now];
  let state = now;
  for (const [change] of edits) {
    state = { ...state, ...change?.before };
    states.push(change?.before ? state : undefined);
  }
  return states;
}

/** An edit like any other, so it is kept in the history and can be undone. */
export function restore(now: Region, then: Region): Change[] {
  const fields = RESTORED.filter((field) => !isSame(now[field], then[field]));
  return changeRegions(
    [now],
    Object.fromEntries(fields.map((field) => [field, then[field]])) as RegionFields,
  );
}
