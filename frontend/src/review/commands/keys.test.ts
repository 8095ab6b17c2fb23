import { expect, test } from "vitest";
import { type Command, commands } from "./commands";
import { keyName } from "./keys";

const plain = { shiftKey: false, ctrlKey: false, metaKey: false };

test.each([
  [{ key: "A", code: "KeyA" }, "a"],
  [{ key: "a", code: "KeyQ" }, "a"],
  [{ key: "ф", code: "KeyA" }, "a"],
  [{ key: "é", code: "Digit2" }, "2"],
  [{ key: "?", code: "Slash", shiftKey: true }, "?"],
  [{ key: "Z", code: "KeyZ", shiftKey: true, metaKey: true }, "mod+shift+z"],
  [{ key: "ArrowLeft", code: "ArrowLeft", shiftKey: true }, "shift+left"],
])("%o is called %s", (press, name) => {
  expect(keyName({ ...plain, ...press })).toBe(name);
});

test("no key runs two commands", () => {
  const keys = Object.values<Command>(commands).flatMap((command) => command.keys);
  expect(new Set(keys).size).toBe(keys.length);
});
