import { type Actions, available, type CommandName } from "../../commands/commands";
import type { Bench } from "../useBench";
import { attributeActions } from "./attributes";
import { boxActions } from "./boxes";
import { lookActions } from "./look";
import { offerActions, sentenceActions } from "./sentences";
import { verdictActions } from "./verdicts";

const WHILE_CHANGING: CommandName[] = ["move", "resize", "turn", "cancel", "zoomIn", "zoomOut", "numbered"];

/** What each command does just now. While a sentence is typed or offered, nothing may change what it is about. */
export function actionsOf(bench: Bench, ofView: Actions): Actions {
  const look = lookActions(bench);
  if (bench.offer.state) return { ...look, ...offerActions(bench) };
  if (bench.isTyping) return look;
  const all = {
    ...look,
    ...verdictActions(bench),
    ...boxActions(bench),
    ...attributeActions(bench),
    ...sentenceActions(bench),
    ...ofView,
  };
  // A verdict is about the box on screen, so it waits until that has stopped moving.
  const unfinished = () => bench.canvas?.isChanging && "Finish the box first, or press Escape.";
  return Object.fromEntries(
    available(all).map(({ name, action }) => [
      name,
      WHILE_CHANGING.includes(name)
        ? action
        : { ...action, obstacle: () => unfinished() || action.obstacle?.() },
    ]),
  );
}
