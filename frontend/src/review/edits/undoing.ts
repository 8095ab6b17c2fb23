import { counted } from "../../words";
import type { Actions } from "../commands/commands";
import { tell } from "../tell";
import { redo, type Step, undo } from "./history";

/** `revisit` shows the place of the step, and says whether it could. Nothing is turned back unnoticed. */
export function undoing(projectId: number, revisit: (step: Step, isUndone: boolean) => boolean): Actions {
  const show = (step: Step | undefined, isUndone: boolean) => {
    if (!step) return tell(`There is nothing to ${isUndone ? "undo" : "redo"}.`);
    const changes = counted(step.edits.flatMap(({ changes }) => changes).length, "change");
    if (!revisit(step, isUndone))
      tell(`${isUndone ? "Undone" : "Redone"}: ${changes} on ${counted(step.edits.length, "image")}.`);
  };
  return {
    undo: { run: () => show(undo(projectId), true) },
    redo: { run: () => show(redo(projectId), false) },
  };
}
