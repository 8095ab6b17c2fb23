/** Undo and redo. Each is saved like any other edit, and conflicts like one. */

import { v7 as uuid } from "uuid";
import { create } from "zustand";
import { type Changes, invert } from "./changes";
import { onAmend, send } from "./outbox";
import type { Edit } from "./store";

/** One gesture. In the Grid view it reaches many images, with an edit for each. */
export type Step = {
  projectId: number;
  edits: readonly Edit[];
  /** The sentence, or the box that waited for one, that was in view: undoing brings it back. */
  expressionId?: string;
  regionId?: string;
  isVerdict?: boolean;
  /** The crops that were in view, in the Grid view. */
  screenful?: { firstId?: string; count: number };
};

const DEPTH = 200;

export const useHistory = create<{ done: Step[]; undone: Step[] }>(() => ({ done: [], undone: [] }));

function sendAll(edits: readonly Omit<Edit, "id">[], transform = (changes: Changes) => changes): Edit[] {
  return edits.map(({ imageId, changes }) => {
    const edit = { id: uuid(), imageId, changes: transform(changes) };
    send(edit);
    return edit;
  });
}

export function perform(gesture: Omit<Step, "edits"> & { edits: readonly Omit<Edit, "id">[] }): void {
  const edits = sendAll(gesture.edits.filter(({ changes }) => changes.length));
  if (edits.length)
    useHistory.setState(({ done }) => ({ done: [...done.slice(-DEPTH), { ...gesture, edits }], undone: [] }));
}

/** Sends the inverse of the project's latest step on one stack, and puts that on the other. */
function turnBack(projectId: number, from: "done" | "undone", to: "done" | "undone"): Step | undefined {
  const stacks = useHistory.getState();
  const step = stacks[from].findLast((step) => step.projectId === projectId);
  if (!step) return undefined;
  const inverse = { ...step, edits: sendAll(step.edits, invert) };
  useHistory.setState({
    [from]: stacks[from].filter((other) => other !== step),
    [to]: [...stacks[to], inverse],
  });
  return inverse;
}

export const undo = (projectId: number) => turnBack(projectId, "done", "undone");
export const redo = (projectId: number) => turnBack(projectId, "undone", "done");

// After a conflict, only what was really saved can be turned back.
onAmend((amended) => {
  const updated = (steps: Step[]) =>
    steps
      .map((step) => ({
        ...step,
        edits: step.edits
          .map((edit) => (edit.id === amended.id ? amended : edit))
          .filter(({ changes }) => changes.length),
      }))
      .filter(({ edits }) => edits.length);
  useHistory.setState(({ done, undone }) => ({ done: updated(done), undone: updated(undone) }));
});
