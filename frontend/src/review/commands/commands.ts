/** The one list behind the keys, the buttons and the help sheet. */

import type { Box } from "../../api/types";
import { counted } from "../../words";
import * as boxes from "../canvas/boxes";
import * as gestures from "../edits/gestures";
import type { Bench } from "../useBench";

export type Command = {
  label: string;
  group: "Judge" | "Correct" | "Move about";
  /** As `keyName` gives them. Buttons show the first. */
  keys: readonly string[];
  /** What the help sheet shows, where listing the keys would be too long. */
  keysLabel?: string;
  /** Whether holding the key runs it again. Never true of a verdict. */
  repeats?: boolean;
  /** Why it cannot run just now. */
  obstacle?: (bench: Bench) => string | false | undefined;
  run: (bench: Bench, key: string) => void;
};

const ARROWS: Record<string, boxes.Point> = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };
const arrowOf = (key: string) => ARROWS[key.replace("shift+", "")] ?? [0, 0];
const step = ({ canvas }: Bench) => Math.max(0.5, Math.round(4 * (canvas?.pixel ?? 1)) / 2);
const nudge = (bench: Bench, change: (box: Box) => Box) => bench.canvas?.nudge(change);

const noBox = ({ selection }: Bench) => !selection.length && "Select a box first.";
const noSingleBox = ({ selection }: Bench) => selection.length !== 1 && "Select one box first.";
const noSentence = ({ expression }: Bench) => !expression && "Select a sentence first.";

const toMerge = ({ sheet, selection }: Bench) => {
  const [only] = selection;
  const duplicate = only && selection.length === 1 && gestures.duplicateOf(sheet, only);
  return duplicate ? [only, duplicate] : selection;
};

export const commands = {
  accept: {
    label: "Accept",
    group: "Judge",
    keys: ["a"],
    obstacle: (bench) => {
      if (!bench.expression) return noBox(bench);
      const targets = gestures.targetsOf(bench.sheet, bench.expression).filter(gestures.stands);
      return (
        targets.length < bench.expression.target_ids.length &&
        "A target is gone. Select another and press R, or reject the sentence."
      );
    },
    run: ({ sheet, expression, selection, judge }) =>
      judge(expression ? gestures.acceptPair(sheet, expression) : gestures.acceptRegions(selection)),
  },
  reject: {
    label: "Reject",
    group: "Judge",
    keys: ["x"],
    obstacle: (bench) => !bench.expression && noBox(bench),
    run: ({ sheet, expression, selection, judge }) =>
      judge(expression ? gestures.rejectSentence(expression) : gestures.rejectRegions(sheet, selection)),
  },
  noObject: {
    label: "No such object",
    group: "Judge",
    keys: ["n", "delete", "backspace"],
    obstacle: (bench) =>
      bench.selection.length > 1 && bench.expression ? "Click the box that is wrong first." : noBox(bench),
    run: ({ sheet, selection, expression, judge, edit }) => {
      const isTarget = !expression || selection.some(({ id }) => expression.target_ids.includes(id));
      (isTarget ? judge : edit)(gestures.rejectRegions(sheet, selection));
    },
  },
  acceptRest: {
    label: "Accept all boxes",
    group: "Judge",
    keys: ["shift+a"],
    obstacle: ({ sheet, view }) =>
      view === "pairs"
        ? "Switch to the Image view, where all boxes show."
        : !gestures.undecided(sheet).length && "Every box has a verdict.",
    run: ({ sheet, edit }) => edit(gestures.acceptRegions(gestures.undecided(sheet))),
  },
  complete: {
    label: "Mark complete, or reopen",
    group: "Judge",
    keys: ["c"],
    obstacle: ({ sheet, view, isComplete }) => {
      const left = gestures.undecided(sheet).length;
      if (view === "pairs") return "Switch to the Image view, where all boxes show.";
      return (
        !isComplete &&
        left > 0 &&
        `Judge every draft first: ${counted(left, "box")} left. Shift+A accepts them all.`
      );
    },
    run: ({ sheet, project, isComplete, edit }) =>
      edit(gestures.setComplete(sheet, isComplete ? [] : project.categories.map(({ id }) => id))),
  },
  undo: { label: "Undo", group: "Judge", keys: ["z", "mod+z"], run: (bench) => bench.undo() },
  redo: {
    label: "Redo",
    group: "Judge",
    keys: ["shift+z", "mod+shift+z", "mod+y"],
    run: (bench) => bench.redo(),
  },

  editText: {
    label: "Edit sentence",
    group: "Correct",
    keys: ["e"],
    obstacle: noSentence,
    run: (bench) => bench.open("edit"),
  },
  takeFix: {
    label: "Take the fix",
    group: "Correct",
    keys: ["y"],
    obstacle: ({ expression }) => !expression?.flag?.suggestion && "No fix is on offer.",
    run: ({ sheet, expression, judge }) =>
      expression?.flag?.suggestion &&
      judge(gestures.acceptPair(sheet, expression, expression.flag.suggestion)),
  },
  addText: {
    label: "Add sentence",
    group: "Correct",
    keys: ["t"],
    obstacle: noBox,
    run: (bench) => bench.open("add"),
  },
  retarget: {
    label: "Give the sentence the selected boxes",
    group: "Correct",
    keys: ["r"],
    obstacle: (bench) => noSentence(bench) || noBox(bench),
    run: ({ expression, selection, edit }) => expression && edit(gestures.retarget(expression, selection)),
  },
  category: { label: "Category", group: "Correct", keys: ["l"], run: (bench) => bench.open("category") },
  numberedCategory: {
    label: "Category by its number",
    group: "Correct",
    keys: [..."123456789"],
    keysLabel: "1 to 9",
    run: (bench, key) => {
      const category = bench.project.categories[Number(key) - 1];
      if (category) bench.chooseCategory(category.id);
    },
  },
  merge: {
    label: "Merge",
    group: "Correct",
    keys: ["m"],
    obstacle: (bench) => {
      if (bench.selection.length > 1 && !bench.hasPicked) return "Click the duplicated box first.";
      return (
        noBox(bench) ||
        (toMerge(bench).length < 2 && "No other box lies on this one. Shift-click the duplicate.")
      );
    },
    run: (bench) => {
      const { keeper, changes } = gestures.merge(bench.sheet, toMerge(bench));
      bench.edit(changes);
      bench.select(keeper ? [keeper.id] : []);
    },
  },
  draw: {
    label: "Draw",
    group: "Correct",
    keys: ["d"],
    run: (bench) => bench.setMode(bench.mode === "draw" ? "select" : "draw"),
  },
  point: {
    label: "Click to box",
    group: "Correct",
    keys: ["p"],
    run: (bench) => bench.setMode(bench.mode === "point" ? "select" : "point"),
  },
  snap: {
    label: "Snap the box tight",
    group: "Correct",
    keys: ["u"],
    obstacle: noSingleBox,
    run: (bench) => bench.assist.snap(),
  },
  similar: {
    label: "Find similar",
    group: "Correct",
    keys: ["i"],
    obstacle: (bench) => {
      if (bench.view === "pairs") return "Switch to the Image view, where all boxes show.";
      return bench.isComplete ? "This image is marked complete. Reopen it first." : noSingleBox(bench);
    },
    run: ({ selection: [region], assist, setMode }) => {
      setMode("select");
      if (region) assist.findSimilar(region);
    },
  },
  place: {
    label: "New box in the middle of the view",
    group: "Correct",
    keys: ["b"],
    run: (bench) => bench.canvas && bench.addBox(bench.canvas.middleBox),
  },
  move: {
    label: "Move the box, or else the view",
    group: "Correct",
    keys: Object.keys(ARROWS),
    keysLabel: "Arrows",
    repeats: true,
    run: (bench, key) => {
      const [x, y] = arrowOf(key);
      if (bench.selection.length === 1)
        nudge(bench, (box) => boxes.moved(box, x * step(bench), y * step(bench)));
      else bench.canvas?.pan(60 * x, 60 * y);
    },
  },
  resize: {
    label: "Resize the box",
    group: "Correct",
    keys: Object.keys(ARROWS).map((arrow) => `shift+${arrow}`),
    keysLabel: "Shift+Arrows",
    repeats: true,
    obstacle: noSingleBox,
    run: (bench, key) => {
      const [x, y] = arrowOf(key);
      nudge(bench, (box) => boxes.grown(box, 2 * x * step(bench), -2 * y * step(bench)));
    },
  },
  rotate: {
    label: "Turn the box left, right",
    group: "Correct",
    keys: ["q", "w"],
    repeats: true,
    obstacle: (bench) =>
      bench.canTurn ? noSingleBox(bench) : "This project's boxes are upright. Settings can change that.",
    run: (bench, key) => nudge(bench, (box) => boxes.rotated(box, key === "q" ? -2 : 2)),
  },

  next: {
    label: "Skip",
    group: "Move about",
    keys: ["s", "j"],
    repeats: true,
    run: (bench) => bench.step(1),
  },
  previous: {
    label: "Back",
    group: "Move about",
    keys: ["k"],
    repeats: true,
    run: (bench) => bench.step(-1),
  },
  neighbour: {
    label: "Select the nearest box; add it to the selection",
    group: "Move about",
    keys: ["g", "shift+g"],
    obstacle: noBox,
    run: (bench, key) => bench.selectNearest({ adding: key !== "g" }),
  },
  otherImage: {
    label: "Previous image, next image",
    group: "Move about",
    keys: [",", "."],
    run: (bench, key) => bench.stepImage(key === "," ? -1 : 1),
  },
  view: {
    label: "Switch between Pairs and Image",
    group: "Move about",
    keys: ["v"],
    run: (bench) => bench.switchView(),
  },
  fit: {
    label: "Whole image, or the selection",
    group: "Move about",
    keys: ["f"],
    run: (bench) => bench.toggleZoom(),
  },
  zoom: {
    label: "Zoom in, out",
    group: "Move about",
    keys: ["+", "-", "="],
    keysLabel: "+ and -",
    repeats: true,
    run: (bench, key) => bench.canvas?.zoom(key === "-" ? -0.5 : 0.5),
  },
  hide: {
    label: "Hide or show boxes",
    group: "Move about",
    keys: ["h"],
    run: (bench) => bench.toggleBoxes(),
  },
  cancel: {
    label: "Cancel, deselect",
    group: "Move about",
    keys: ["escape"],
    run: (bench) => bench.cancel(),
  },
  help: { label: "Keys", group: "Move about", keys: ["?"], run: (bench) => bench.open("help") },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof commands;
