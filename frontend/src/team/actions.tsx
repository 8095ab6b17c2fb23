/** One list behind the keys and the buttons of the second look and of its settling. */

import { Button, type ButtonProps, Kbd } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import type { ImageCanvas } from "../review/canvas/ImageCanvas";
import { arrowOf, keyLabel, pressed } from "../review/commands/keys";

export type Action = { key: string; run: () => void; label?: string; isOff?: boolean; repeats?: boolean };

export function useActions(actions: Action[]): void {
  useWindowEvent("keydown", (event) => {
    const key = pressed(event);
    const action = actions.find((action) => action.key === key);
    if (!action) return;
    event.preventDefault();
    if (!action.isOff && (action.repeats || !event.repeat)) action.run();
  });
}

export const ActionButton = ({ action, ...props }: ButtonProps & { action: Action }) => (
  <Button
    variant="default"
    disabled={action.isOff}
    onClick={action.run}
    rightSection={<Kbd size="xs">{keyLabel(action.key)}</Kbd>}
    {...props}
  >
    {action.label}
  </Button>
);

const STEP = 40; // Screen pixels.

export const viewActions = (canvas: () => ImageCanvas | undefined, onPan?: () => void): Action[] => [
  ...["left", "right", "up", "down"].map((key) => ({
    key,
    repeats: true,
    run() {
      const [x, y] = arrowOf(key);
      canvas()?.pan(STEP * x, STEP * y);
      onPan?.();
    },
  })),
  ...Object.entries({ "+": 1, "=": 1, "-": -1 }).map(([key, levels]) => ({
    key,
    repeats: true,
    run: () => canvas()?.zoom(levels / 2),
  })),
];
