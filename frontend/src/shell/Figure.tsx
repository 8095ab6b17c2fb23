import { Paper, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

type Props = { label: string; value: string; action?: ReactNode; children?: ReactNode };

/** One headline number, and what it means. */
export function Figure({ label, value, action, children }: Props) {
  return (
    <Paper withBorder p="md">
      <Stack gap={2} h="100%">
        <Text size="sm" fw={600}>
          {label}
        </Text>
        <Text fz={28} fw={600} lh={1.3}>
          {value}
        </Text>
        <Text component="div" size="sm" c="dimmed" flex={1} mb={action ? "sm" : 0}>
          {children}
        </Text>
        {action}
      </Stack>
    </Paper>
  );
}
