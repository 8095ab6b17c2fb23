type Press = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">;

/** What these keys bear in Latin, for layouts that have put letters there. */
const PUNCTUATION: Record<string, string> = { Comma: ",", Period: ".", BracketLeft: "[", BracketRight: "]" };

/** Such as `a`, `shift+left`, `mod+z` or `?`. It goes by the character, so the key shown is the key that works. */
export function keyName({ key, code, shiftKey, ctrlKey, metaKey, altKey }: Press): string {
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1] ?? PUNCTUATION[code];
  // Cyrillic layouts have no Latin letters, and AZERTY has its digits under Shift.
  const isForeign =
    key.length === 1 && (key > "~" || (code.startsWith("Digit") && "&\"'(_".includes(key) && !shiftKey));
  const name = (isForeign && place ? place : key).toLowerCase().replace("arrow", "");
  // Shift and AltGr (which Windows reports as Ctrl and Alt) are how a symbol is typed, and no modifiers.
  const isSymbol = key.length === 1 && !/[a-z ]/.test(name) && !(altKey && isForeign);
  const isAltGr = isSymbol && altKey && !/\d/.test(name);
  return [
    (metaKey || (ctrlKey && !isAltGr)) && "mod",
    altKey && !isAltGr && "alt",
    shiftKey && !isSymbol && "shift",
    name === " " ? "space" : name,
  ]
    .filter(Boolean)
    .join("+");
}

/** Whether an input method has this key. Safari ends the composition before the Enter that confirms it. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

const DIALOGS = "[role=dialog], [role=menu]";
const FIELDS = "input:not([type=radio], [type=checkbox], [type=range]), textarea";
const OWN_KEYS: [selector: string, keys: RegExp][] = [
  ["select, [role=slider], [role=tab], [type=radio]", /^(shift\+)?(left|right|up|down|page.*|home|end)$/],
  ["button, a, select, summary, [type=checkbox]", /^(enter|space)$/],
];

/** The name of the key, unless it was meant for a dialog, an input method or the control that has the focus. */
export function pressed(event: KeyboardEvent, { inFields = false } = {}): string | undefined {
  const target = event.target as Element;
  // The key may have closed its dialog already.
  const isInDialog = target.closest(DIALOGS) || document.querySelector(DIALOGS);
  if (!event.key || isComposing(event) || isInDialog) return undefined;
  const name = keyName(event);
  if (!inFields && target.closest(FIELDS)) return undefined;
  return OWN_KEYS.some(([selector, keys]) => keys.test(name) && target.closest(selector)) ? undefined : name;
}

const LABELS: Record<string, string> = {
  mod: navigator.userAgent.includes("Mac") ? "Cmd" : "Ctrl",
  escape: "Esc",
  pagedown: "PgDn",
  pageup: "PgUp",
};

export const keyLabel = (name: string) =>
  name.replace(/[a-z]+/g, (word) => LABELS[word] ?? word.charAt(0).toUpperCase() + word.slice(1));

/** The direction of an arrow key, with y running down. */
export const arrowOf = (name: string): [x: number, y: number] => [
  Number(name.endsWith("right")) - Number(name.endsWith("left")),
  Number(name.endsWith("down")) - Number(name.endsWith("up")),
];
