import { Button, Group, NativeSelect, NumberInput, Paper, Switch, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import type { Nightly } from "../api/types";
import { useRequest } from "../api/useRequest";
import { isSame } from "../review/edits/changes";
import { dayAndTime } from "../shell/dates";

const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function NightlyForm({ projectId, nightly }: { projectId: number; nightly: Nightly }) {
  const { due_at, ...stored } = nightly;
  const [body, setBody] = useState(stored);
  const request = useRequest(projectId);
  const set = (fields: Partial<Nightly>) => setBody({ ...body, ...fields });
  const zones = new Set([OWN_ZONE, stored.zone ?? "UTC", ...Intl.supportedValuesOf("timeZone")]);
  return (
    <Paper
      component="form"
      withBorder
      px="md"
      py="xs"
      onSubmit={(event) => {
        event.preventDefault();
        request(() =>
          unwrap(api.PUT("/api/projects/{project_id}/nightly", { params: ofProject(projectId), body })),
        );
      }}
    >
      <Group gap="sm">
        <Switch
          label="Train every night at"
          checked={body.is_on}
          onChange={(event) => set({ is_on: event.currentTarget.checked })}
        />
        <TextInput
          type="time"
          size="xs"
          aria-label="Time"
          required
          value={body.time}
          onChange={(event) => set({ time: event.currentTarget.value })}
        />
        <NativeSelect
          size="xs"
          aria-label="Time zone"
          data={[{ value: "", label: "The server's time zone" }, ...zones]}
          value={body.zone ?? ""}
          onChange={(event) => set({ zone: event.currentTarget.value || null })}
        />
        <NumberInput
          size="xs"
          w={150}
          aria-label="Nightly length"
          suffix=" minutes each"
          {...{ min: 0.1, max: 1440, value: body.minutes }}
          onChange={(minutes) => set({ minutes: Number(minutes) })}
        />
        {isSame(body, stored) ? (
          <Text size="sm" c="dimmed">
            {stored.is_on ? `Next: ${dayAndTime(due_at)}, if there are new verdicts.` : "Off."}
          </Text>
        ) : (
          <Button type="submit" size="xs">
            Save
          </Button>
        )}
      </Group>
    </Paper>
  );
}
