import { useWindowEvent } from "@mantine/hooks";
import { createContext, type ReactNode, useState } from "react";
import { Picker } from "../Picker";
import { tell } from "../tell";
import { type Action, type Actions, available, KEYS_IN_FIELDS, withoutWrites } from "./commands";
import { HelpSheet } from "./HelpSheet";
import { keyLabel, keyName, pressed } from "./keys";

export const ActionsContext = createContext<Actions>({});

export function execute(action: Action, key = ""): void {
  const obstacle = action.obstacle?.();
  if (obstacle) tell(obstacle);
  else action.run(key);
}

type Props = { actions: Actions; isReadOnly: boolean; children: ReactNode };

/** Puts a view's actions behind the keys, the buttons within it, the palette and the help. */
export function CommandScope({ actions: given, isReadOnly, children }: Props) {
  const [dialog, setDialog] = useState<"help" | "palette">();
  const close = () => setDialog(undefined);
  const actions: Actions = {
    ...(isReadOnly ? withoutWrites(given) : given),
    help: { run: () => setDialog("help") },
    palette: { run: () => setDialog("palette") },
  };
  const listed = available(actions);

  useWindowEvent("keydown", (event) => {
    const key = event.key && pressed(event, { inFields: KEYS_IN_FIELDS.includes(keyName(event)) });
    const command = key && listed.find(({ keys }) => keys.includes(key));
    if (!command) return;
    event.preventDefault();
    if (!event.repeat || command.repeats) execute(command.action, key);
  });

  return (
    <ActionsContext value={actions}>
      {children}
      {dialog === "help" && <HelpSheet commands={listed} onClose={close} />}
      {dialog === "palette" && (
        <Picker
          title="Commands"
          searchLabel="Search the commands"
          nothing="This view has no such command."
          onClose={close}
          choices={listed
            .filter(({ name, keysLabel }) => !keysLabel && name !== "palette")
            .map(({ label, keys: [key = ""], action }) => ({
              label,
              key: keyLabel(key),
              isDimmed: !!action.obstacle?.(),
              choose: () => execute(action, key),
            }))}
        />
      )}
    </ActionsContext>
  );
}
