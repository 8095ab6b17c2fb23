import type { Icon } from "@tabler/icons-react";
import { use } from "react";
import { ActionsContext, execute } from "./CommandScope";
import { type CommandName, commands } from "./commands";
import { keyLabel } from "./keys";

type Props = {
  name: CommandName;
  isMain?: boolean;
  /** In place of the label and key, which then show on hover and on focus. */
  icon?: Icon;
  /** Which of the command's keys to show, where the first would type a letter. */
  shownKey?: string;
};

/** Where the view or the role has no such command, an icon keeps its place and any other button goes. */
export function CommandButton({ name, isMain, icon: Picture, shownKey }: Props) {
  const action = use(ActionsContext)[name];
  if (!action && !Picture) return null;
  const [label, key = ""] = [action?.label ?? commands[name].label, shownKey ?? commands[name].keys[0]];
  return (
    <button
      type="button"
      className={Picture ? "command tool" : "command"}
      data-main={isMain}
      aria-pressed={action?.isOn}
      disabled={!action}
      onClick={() => action && execute(action, key)}
      // A click leaves the focus where it was, and a held Enter presses only once.
      onMouseDown={(event) => event.preventDefault()}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      {Picture && <Picture size={18} stroke={1.6} aria-hidden />}
      <span>
        {label} <kbd>{keyLabel(key)}</kbd>
      </span>
    </button>
  );
}
