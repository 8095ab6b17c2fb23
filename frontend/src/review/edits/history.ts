/** Undo and redo. Each is saved like any other edit, and conflicts like one. */

import { create } from "zustand";
import { type Changes, invert } from "./changes";
import { send } from "./outbox";

/** `expressionId` is the sentence that was in view, so that undoing can bring it back. */
export type Step = { projectId: number; imageId: number; changes: Changes; expressionId?: string };

const DEPTH = 500;

export const useHistory = create<{ done: Step[]; undone: Step[] }>(() => ({ done: [], undone: [] }));

export function perform(step: Step): void {
  if (!step.changes.length) return;
  send(step.imageId, step.changes);
  useHistory.setState(({ done }) => ({ done: [...done.slice(-DEPTH), step], undone: [] }));
}

export function undo(projectId: number): Step | undefined {
  const { done, undone } = useHistory.getState();
  const step = done.findLast((step) => step.projectId === projectId);
  if (!step) return undefined;
  send(step.imageId, invert(step.changes));
  useHistory.setState({ done: done.filter((other) => other !== step), undone: [...undone, step] });
  return step;
}

export function redo(projectId: number): Step | undefined {
  const { done, undone } = useHistory.getState();
  const step = undone.findLast((step) => step.projectId === projectId);
  if (!step) return undefined;
  send(step.imageId, step.changes);
  useHistory.setState({ done: [...done, step], undone: undone.filter((other) => other !== step) });
  return step;
}

/** After a conflict, the step that was refused is gone, or has other changes. */
export function amend(changes: Changes, replacement?: Changes): void {
  useHistory.setState(({ done }) => ({
    done: done.flatMap((step) =>
      step.changes !== changes ? [step] : replacement ? [{ ...step, changes: replacement }] : [],
    ),
  }));
}
