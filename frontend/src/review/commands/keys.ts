type Press = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey">;

/** Such as `a`, `shift+left`, `mod+z` or `?`. It goes by the character, so the key shown is the key that works. */
export function keyName({ key, code, shiftKey, ctrlKey, metaKey }: Press): string {
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  // Cyrillic layouts have no Latin letters, and AZERTY has its digits under Shift.
  const isForeign =
    key.length === 1 && (key > "~" || (code.startsWith("Digit") && "&\"'(_".includes(key) && !shiftKey));
  const name = (isForeign && place ? place : key).toLowerCase().replace("arrow", "");
  const isSymbol = name.length === 1 && !/[a-z]/.test(name); // Shift is how it was typed, and no modifier.
  return [(ctrlKey || metaKey) && "mod", shiftKey && !isSymbol && "shift", name].filter(Boolean).join("+");
}

export const keyLabel = (name: string) =>
  name
    .replace("mod", navigator.userAgent.includes("Mac") ? "cmd" : "ctrl")
    .replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
