import { Button, type ButtonProps, Kbd } from "@mantine/core";
import type { Bench } from "../useBench";
import { type Command, type CommandName, commands } from "./commands";
import { keyLabel } from "./keys";
import { execute } from "./useKeys";

type Props = ButtonProps & { bench: Bench; name: CommandName; label?: string };

export function CommandButton({ bench, name, label, ...props }: Props) {
  const command: Command = commands[name];
  return (
    <Button
      variant="default"
      size="xs"
      px={8}
      rightSection={<Kbd size="xs">{keyLabel(command.keys[0] ?? "")}</Kbd>}
      onClick={() => execute(command, bench)}
      {...props}
    >
      {label ?? command.label}
    </Button>
  );
}
