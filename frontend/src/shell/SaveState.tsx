import { Text } from "@mantine/core";
import { useOutbox } from "../review/edits/outbox";
import { counted } from "../words";

export function SaveState() {
  const { waiting, isOffline, refusal, hasSaved } = useOutbox();
  const isStuck = waiting.length > 0 && (isOffline || refusal);
  const quiet = waiting.length ? "Saving…" : hasSaved && "Saved";
  return (
    <Text role="status" size="sm" c={isStuck ? "orange" : "dimmed"} flex="none">
      {isStuck ? `${counted(waiting.length, "edit")} not saved yet, and kept in this browser` : quiet}
    </Text>
  );
}
