import { useWindowEvent } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import type { Bench } from "../useBench";
import { type Command, commands } from "./commands";
import { keyName } from "./keys";

export function execute(command: Command, bench: Bench, key = command.keys[0] ?? ""): void {
  const obstacle = command.obstacle?.(bench);
  if (obstacle) notifications.show({ id: obstacle, message: obstacle, color: "gray" });
  else command.run(bench, key);
}

/** The name of the key, unless it was meant for a field or a dialog. */
export function pressed(event: KeyboardEvent): string | undefined {
  const isTyping = (event.target as Element).closest("input:not([type=radio]), textarea, [role=menu]");
  if (isTyping || event.altKey || event.isComposing || document.querySelector("[role=dialog]"))
    return undefined;
  return keyName(event);
}

export function useKeys(bench: Bench): void {
  useWindowEvent("keydown", (event) => {
    const key = pressed(event);
    const command = Object.values<Command>(commands).find(({ keys }) => key && keys.includes(key));
    if (!command) return;
    event.preventDefault();
    if (event.repeat && !command.repeats) return;
    const isNudge = [commands.move, commands.resize, commands.rotate, commands.cancel].some(
      (other) => other === command,
    );
    // A verdict is about the box on screen, so it waits until that has stopped moving.
    if (isNudge || !bench.canvas?.isChanging) execute(command, bench, key);
  });
  useWindowEvent("keyup", () => bench.canvas?.isDragging || bench.canvas?.commit());
  useWindowEvent("blur", () => bench.canvas?.commit());
}
