import { Group, Kbd, Modal, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { type Command, commands } from "./commands";
import { keyLabel } from "./keys";

export function HelpSheet({ onClose }: { onClose: () => void }) {
  const groups = Object.groupBy(Object.values<Command>(commands), (command) => command.group);
  return (
    <Modal opened onClose={onClose} title="Keys" size={1080}>
      <SimpleGrid cols={3} spacing="xl">
        {Object.entries(groups).map(([group, members]) => (
          <Stack key={group} gap={6}>
            <Title order={3} size="h5">
              {group}
            </Title>
            {members.map(({ label, keys, keysLabel }) => (
              <Group key={label} justify="space-between" wrap="nowrap">
                <Text size="sm">{label}</Text>
                <Group gap={4} wrap="nowrap" flex="none">
                  {(keysLabel ? [keysLabel] : keys.slice(0, 2).map(keyLabel)).map((key) => (
                    <Kbd key={key}>{key}</Kbd>
                  ))}
                </Group>
              </Group>
            ))}
          </Stack>
        ))}
      </SimpleGrid>
      <Text size="sm" c="dimmed" mt="lg">
        Accepting a pair accepts its sentence and its boxes. Rejecting it rejects only the sentence; “No such
        object” rejects the box. With the mouse: drag to pan, scroll to zoom, click to select, Shift-click to
        select more, and drag a selected box or its grips to correct it.
      </Text>
    </Modal>
  );
}
