import { Modal, Text } from "@mantine/core";
import type { Command } from "./commands";
import { keyLabel } from "./keys";

export function HelpSheet({ commands, onClose }: { commands: readonly Command[]; onClose: () => void }) {
  return (
    <Modal opened onClose={onClose} title="Keys" size={1200} yOffset="3vh">
      <div className="help" data-autofocus tabIndex={-1}>
        {[...Map.groupBy(commands, ({ group }) => group)].map(([group, members]) => (
          <section key={group}>
            <h3>{group}</h3>
            {members.map(({ label, keys, keysLabel }) => (
              <p key={label}>
                <span className="grow">{label}</span>
                {(keysLabel ? [keysLabel] : keys.slice(0, 2).map(keyLabel)).map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
      <Text size="sm" c="dimmed" mt="sm">
        Accepting a pair accepts its sentence and its boxes. Rejecting it rejects only the sentence; “No such
        object” rejects the box. On the image: drag to pan (with the middle button while drawing), scroll to
        zoom, click to select, Shift-click or Shift-drag to select more, and drag a selected box or its grips.
      </Text>
    </Modal>
  );
}
