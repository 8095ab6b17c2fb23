/** One list behind the keys and the buttons of the second look and of its settling. */

import { Button, type ButtonProps, Kbd } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import type { ImageCanvas } from "../review/canvas/ImageCanvas";
import { keyLabel } from "../review/commands/keys";
import { pressed } from "../review/commands/useKeys";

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
  ...Object.entries({ left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] } as const).map(
    ([key, [x, y]]) => ({
      key,
      repeats: true,
      run() {
        canvas()?.pan(STEP * x, STEP * y);
        onPan?.();
      },
    }),
  ),
  ...Object.entries({ "+": 1, "=": 1, "-": -1 }).map(([key, levels]) => ({
    key,
    repeats: true,
    run: () => canvas()?.zoom(levels / 2),
  })),
];
