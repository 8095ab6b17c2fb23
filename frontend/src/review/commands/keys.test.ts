import { expect, test } from "vitest";
import { commands } from "./commands";
import { keyName } from "./keys";

const plain = { shiftKey: false, ctrlKey: false, metaKey: false, altKey: false };

test.each([
  [{ key: "A", code: "KeyA" }, "a"],
  [{ key: "a", code: "KeyQ" }, "a"],
  [{ key: "ф", code: "KeyA" }, "a"],
  [{ key: "é", code: "Digit2" }, "2"],
  [{ key: "?", code: "Slash", shiftKey: true }, "?"],
  [{ key: "Z", code: "KeyZ", shiftKey: true, metaKey: true }, "mod+shift+z"],
  [{ key: "ю", code: "Period" }, "."],
  [{ key: "Ф", code: "KeyA", shiftKey: true }, "shift+a"],
  [{ key: "я", code: "KeyZ", ctrlKey: true }, "mod+z"],
  [{ key: "2", code: "Digit2", shiftKey: true }, "2"],
  [{ key: "-", code: "Digit6" }, "-"],
  [{ key: "/", code: "Period", shiftKey: true }, "/"],
  [{ key: "]", code: "Minus", ctrlKey: true, altKey: true }, "]"],
  [{ key: "å", code: "KeyA", altKey: true }, "alt+a"],
  [{ key: "1", code: "Digit1", altKey: true }, "alt+1"],
  [{ key: "+", code: "Equal", ctrlKey: true }, "mod++"],
  [{ key: " ", code: "Space" }, "space"],
  [{ key: "ArrowLeft", code: "ArrowLeft", shiftKey: true }, "shift+left"],
])("%o is called %s", (press, name) => {
  expect(keyName({ ...plain, ...press })).toBe(name);
});

test("no key runs two commands", () => {
  const keys = Object.values(commands).flatMap((command) => command.keys);
  expect(new Set(keys).size).toBe(keys.length);
});

test("no verdict repeats while its key is held", () => {
  expect(Object.values(commands).filter(({ group, repeats }) => group === "Judge" && repeats)).toEqual([]);
});
