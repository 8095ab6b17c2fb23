import type { Actions } from "../../commands/commands";
import * as gestures from "../../edits/gestures";
import type { Bench } from "../useBench";
import { noBox } from "./obstacles";

export function verdictActions(bench: Bench): Actions {
  const { sheet, expression, selection, targetIds, redaction, judge, edit } = bench;
  const rejection = () => gestures.rejectRegions(selection, sheet.expressions);
  const lacksTarget = () =>
    expression &&
    gestures.targetsOf(sheet, expression).filter(gestures.stands).length < expression.target_ids.length;
  return {
    accept: {
      obstacle: () =>
        expression
          ? lacksTarget() && "A target is gone. Select another and press R, or reject the sentence."
          : noBox(bench),
      run: () =>
        judge(expression ? gestures.acceptPair(sheet, expression) : gestures.acceptRegions(selection)),
    },
    reject: {
      obstacle: () => !expression && noBox(bench),
      run: () => judge(expression ? gestures.rejectSentence(expression) : rejection()),
    },
    noObject: redaction
      ? {
          label: "Stop blurring this area",
          run() {
            bench.setRedactions(sheet.image.redactions.filter((box) => box !== redaction));
            bench.select(undefined);
          },
        }
      : {
          obstacle: () =>
            selection.length > 1 && expression && !bench.picked
              ? "Click the box that is wrong first."
              : noBox(bench),
          run: () =>
            (!targetIds || selection.some(({ id }) => targetIds.includes(id)) ? judge : edit)(rejection()),
        },
  };
}
