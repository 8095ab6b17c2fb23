import type { Actions } from "../../commands/commands";
import * as gestures from "../../edits/gestures";
import type { Bench } from "../useBench";
import { noBox, noSentence } from "./obstacles";

export function sentenceActions(bench: Bench): Actions {
  const { sheet, expression, selection, open } = bench;
  const fix = expression?.flag?.suggestion;
  const noTargets = () =>
    noBox(bench) || (selection.some((region) => region.is_ignore) && "An ignored area cannot be a target.");
  return {
    editText: { obstacle: () => noSentence(bench), run: () => open("edit") },
    wordings: {
      label: expression
        ? undefined
        : selection.length
          ? "Suggest a sentence"
          : "Suggest a no-target sentence",
      run: bench.offer.wordings,
    },
    takeFix: {
      obstacle: () => !fix && "No fix is on offer.",
      run: () => expression && fix && bench.judge(gestures.acceptPair(sheet, expression, fix)),
    },
    addText: { obstacle: noTargets, run: () => open("add") },
    addNoTarget: { run: () => open("addNoTarget") },
    retarget: {
      obstacle: () => noSentence(bench) || noTargets(),
      run: () => expression && bench.edit(gestures.retarget(expression, selection)),
    },
  };
}

export function offerActions({ offer, expression }: Bench): Actions {
  const cancel = { label: "Close", run: offer.close };
  if (!offer.current) return { cancel };
  const next = { label: "Next", run: () => offer.step(1) };
  return {
    accept: { label: "Take it", run: () => offer.take({ beside: false }) },
    addText:
      expression && !offer.current.found
        ? { label: "Add it as another sentence", run: () => offer.take({ beside: true }) }
        : undefined,
    next,
    wordings: offer.current.found ? undefined : { run: next.run },
    previous: { label: "Previous", run: () => offer.step(-1) },
    cancel,
  };
}
