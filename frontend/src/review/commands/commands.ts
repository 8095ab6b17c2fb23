/** The one list behind the keys, the buttons, the palette and the help. A view gives actions for those it has. */

export type Command = {
  label: string;
  group: keyof typeof GROUPS;
  /** As `keyName` gives them. Buttons show the first. */
  keys: readonly string[];
  /** For one whose keys differ in effect, such as the arrows. The palette leaves it out. */
  keysLabel?: string;
  /** Whether holding the key runs it again. Never true of a verdict. */
  repeats?: boolean;
};

export type Action = {
  run(key: string): void;
  /** Why it cannot run just now. */
  obstacle?(): string | false | undefined;
  /** In place of the command's, where it means something more exact just now. */
  label?: string;
  /** Of a tool or a switch. */
  isOn?: boolean;
};

export type CommandName = keyof typeof COMMANDS;
export type Actions = Partial<Record<CommandName, Action>>;

const GROUPS = {
  Judge: { writes: true },
  Boxes: { writes: true },
  Sentences: { writes: true },
  Select: { writes: false },
  Look: { writes: false },
  "Move about": { writes: false },
};

const ARROWS = ["left", "right", "up", "down"];

const COMMANDS = {
  accept: { label: "Accept", group: "Judge", keys: ["a"] },
  reject: { label: "Reject", group: "Judge", keys: ["x"] },
  noObject: { label: "No such object", group: "Judge", keys: ["n", "delete", "backspace"] },
  mark: { label: "Mark the crop as wrong", group: "Judge", keys: ["space"] },
  acceptShown: { label: "Accept the drafts shown", group: "Judge", keys: ["shift+a"] },
  rejectWeak: { label: "Reject the drafts below the confidence", group: "Judge", keys: ["shift+x"] },
  complete: { label: "Mark complete", group: "Judge", keys: ["c"] },
  completeNow: { label: "Mark complete without a sweep", group: "Judge", keys: ["shift+c"] },
  undo: { label: "Undo", group: "Judge", keys: ["z", "mod+z"] },
  redo: { label: "Redo", group: "Judge", keys: ["shift+z", "mod+shift+z", "mod+y"] },

  draw: { label: "Draw", group: "Boxes", keys: ["d"] },
  point: { label: "Click to box", group: "Boxes", keys: ["p"] },
  place: { label: "New box in the middle of the view", group: "Boxes", keys: ["b"] },
  landmark: { label: "Box a landmark", group: "Boxes", keys: ["shift+b"] },
  ignore: { label: "Draw an area to ignore", group: "Boxes", keys: ["shift+i"] },
  redact: { label: "Draw an area to blur", group: "Boxes", keys: ["shift+r"] },
  similar: { label: "Find similar", group: "Boxes", keys: ["i"] },
  snap: { label: "Snap the box tight", group: "Boxes", keys: ["u"] },
  merge: { label: "Merge", group: "Boxes", keys: ["m"] },
  category: { label: "Category", group: "Boxes", keys: ["l"] },
  numbered: { label: "Category by its number", group: "Boxes", keys: [..."123456789"], keysLabel: "1 to 9" },
  attributes: { label: "Attributes", group: "Boxes", keys: ["shift+l"] },
  takeAttributes: { label: "Take the suggested attributes", group: "Boxes", keys: ["shift+y"] },
  resize: {
    label: "Resize the box",
    group: "Boxes",
    keys: ARROWS.map((arrow) => `shift+${arrow}`),
    keysLabel: "Shift+Arrows",
    repeats: true,
  },
  turn: {
    label: "Turn the box left, right",
    group: "Boxes",
    keys: ["q", "w"],
    keysLabel: "Q, W",
    repeats: true,
  },

  editText: { label: "Edit sentence", group: "Sentences", keys: ["e"] },
  wordings: { label: "Other wordings", group: "Sentences", keys: ["o"] },
  takeFix: { label: "Take the fix", group: "Sentences", keys: ["y"] },
  addText: { label: "Add sentence", group: "Sentences", keys: ["t"] },
  addNoTarget: { label: "Add no-target sentence", group: "Sentences", keys: ["shift+t"] },
  retarget: { label: "Give the sentence the selected boxes", group: "Sentences", keys: ["r"] },
  locate: { label: "Find by sentence", group: "Sentences", keys: ["/"] },

  lasso: { label: "Lasso", group: "Select", keys: ["shift+s"] },
  selectAll: { label: "Select all that is shown", group: "Select", keys: ["mod+a"] },
  nearest: { label: "Select the nearest box", group: "Select", keys: ["shift+j"] },
  addNearest: { label: "Add the nearest box", group: "Select", keys: ["shift+k"] },
  cancel: { label: "Cancel, deselect", group: "Select", keys: ["escape"] },

  fit: { label: "Whole image, or the selection", group: "Look", keys: ["f"] },
  zoomIn: { label: "Zoom in", group: "Look", keys: ["+", "="], repeats: true },
  zoomOut: { label: "Zoom out", group: "Look", keys: ["-"], repeats: true },
  hide: { label: "Hide the boxes", group: "Look", keys: ["h"] },
  tone: { label: "Brightness and contrast", group: "Look", keys: ["shift+e"] },
  raise: { label: "Raise the least confidence", group: "Look", keys: ["]"], repeats: true },
  lower: { label: "Lower the least confidence", group: "Look", keys: ["["], repeats: true },
  history: { label: "History", group: "Look", keys: ["shift+h"] },
  guidelines: { label: "Guidelines", group: "Look", keys: ["g"] },

  next: { label: "Skip", group: "Move about", keys: ["s", "j", "pagedown"], repeats: true },
  previous: { label: "Back", group: "Move about", keys: ["k", "pageup"], repeats: true },
  move: {
    label: "Move the box, or else the view",
    group: "Move about",
    keys: ARROWS,
    keysLabel: "Arrows",
    repeats: true,
  },
  previousImage: { label: "Previous image", group: "Move about", keys: [","] },
  nextImage: { label: "Next image", group: "Move about", keys: ["."] },
  view: { label: "Switch between Pairs and Image", group: "Move about", keys: ["v"] },
  grid: { label: "Go to the Grid view", group: "Move about", keys: ["shift+g"] },
  writing: { label: "Go to the writing queue", group: "Move about", keys: ["shift+w"] },
  palette: { label: "Commands", group: "Move about", keys: ["mod+k"] },
  help: { label: "Keys", group: "Move about", keys: ["?"] },
} as const;

export const commands: Record<CommandName, Command> = COMMANDS;

/** These type nothing, so they also work while a sentence is being written. */
export const KEYS_IN_FIELDS = ["pagedown", "pageup", "mod+k"];

/** The commands that these actions bring to life, in the list's order. */
export const available = (actions: Actions) =>
  (Object.keys(commands) as CommandName[]).flatMap((name) => {
    const action = actions[name];
    return action ? [{ name, ...commands[name], action, label: action.label ?? commands[name].label }] : [];
  });

/** What is left for someone who may only look. */
export const withoutWrites = (actions: Actions): Actions =>
  Object.fromEntries(
    available(actions)
      .filter(({ group }) => !GROUPS[group].writes)
      .map(({ name, action }) => [name, action]),
  );
