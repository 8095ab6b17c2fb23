import { Button, Group, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { memo, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { useOutbox } from "../review/edits/outbox";
import { UnsavedDialog } from "../review/UnsavedDialog";
import { counted } from "../words";

/** Whether the server has everything. What it lacks can be opened. */
export const SaveState = memo(() => {
  const [isListing, setListing] = useState(false);
  const { waiting, setAside, isRefused, isOffline, isAtRisk, hasSaved } = useOutbox(
    useShallow((outbox) => ({
      waiting: outbox.waiting.length,
      setAside: outbox.setAside.length,
      isRefused: Object.keys(outbox.refusals).length > 0,
      isOffline: outbox.isOffline,
      isAtRisk: outbox.hasStoreFailed && outbox.unstored.length > 0,
      hasSaved: outbox.hasSaved,
    })),
  );
  const remedy = isRefused ? "decide" : isAtRisk ? "keep this tab open" : "kept in this browser";
  return (
    <Group role="status" gap="xs" wrap="nowrap" flex="none">
      {waiting > 0 && (isOffline || isRefused) ? (
        <Button
          variant="light"
          color="orange"
          size="compact-sm"
          leftSection={<IconAlertTriangle size={14} />}
          onClick={() => (isRefused ? useOutbox.setState({ isDecidingLater: false }) : setListing(true))}
        >
          {counted(waiting, "edit")} not saved yet: {remedy}
        </Button>
      ) : (
        <Text size="sm" c="dimmed">
          {waiting ? "Saving…" : hasSaved && "Saved"}
        </Text>
      )}
      {setAside > 0 && (
        <Button variant="subtle" color="gray" size="compact-sm" onClick={() => setListing(true)}>
          {setAside} set aside
        </Button>
      )}
      {isListing && <UnsavedDialog onClose={() => setListing(false)} />}
    </Group>
  );
});
