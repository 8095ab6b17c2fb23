import {
  Alert,
  Button,
  Group,
  Modal,
  NativeSelect,
  NumberInput,
  PasswordInput,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, queryClient, unwrap } from "../api/client";
import { endpointQuery } from "../api/queries";
import type { Endpoint, EndpointRead } from "../api/types";
import { Pending } from "../shell/states";

export function EndpointDialog({ onClose }: { onClose: () => void }) {
  const { data: stored, error } = useQuery(endpointQuery);
  return (
    <Modal opened onClose={onClose} title="Endpoint, for all projects" size="lg">
      {stored === undefined ? <Pending error={error} /> : <Form stored={stored} onClose={onClose} />}
    </Modal>
  );
}

function Form({ stored, onClose }: { stored: EndpointRead | null; onClose: () => void }) {
  const {
    has_key,
    is_from_variables: disabled,
    ...shown
  } = { has_key: false, is_from_variables: false, ...stored };
  const [form, setForm] = useState<Endpoint>({
    base_url: "",
    model: "",
    concurrency: 4,
    timeout_seconds: 120,
    ...shown,
  });
  const set = (fields: Partial<Endpoint>) => setForm({ ...form, ...fields });
  const test = useMutation({
    mutationFn: () => unwrap(api.POST("/api/endpoint/test", { body: disabled ? null : form })),
  });
  const save = useMutation({
    mutationFn: (body: Endpoint | null) =>
      unwrap(body ? api.PUT("/api/endpoint", { body }) : api.DELETE("/api/endpoint")),
    onSuccess: () => {
      onClose();
      queryClient.invalidateQueries();
    },
  });
  return (
    <Stack
      component="form"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(form);
      }}
    >
      <Text size="sm" c="dimmed">
        {disabled
          ? "The REA_VLM_ variables set this endpoint, so it cannot be changed here."
          : "Any OpenAI-compatible server with a vision model. Images go to it as they are drafted, without their camera tags."}
      </Text>
      <TextInput
        label="Address"
        placeholder="http://localhost:11434/v1"
        {...{ disabled, required: true, withAsterisk: false }}
        value={form.base_url}
        onChange={(event) => set({ base_url: event.currentTarget.value })}
      />
      <TextInput
        label="Model"
        {...{ disabled, required: true, withAsterisk: false }}
        value={form.model}
        onChange={(event) => set({ model: event.currentTarget.value })}
      />
      <PasswordInput
        label="API key"
        autoComplete="new-password"
        placeholder={
          has_key && form.base_url === stored?.base_url ? "Stored, and never shown" : "If it needs one"
        }
        disabled={disabled}
        onChange={(event) => set({ api_key: event.currentTarget.value || undefined })}
      />
      <Group grow>
        <NumberInput
          label="Calls at once"
          {...{ disabled, min: 1, max: 32, allowDecimal: false }}
          value={form.concurrency}
          onChange={(value) => set({ concurrency: Number(value) })}
        />
        <NumberInput
          label="Time-out, in seconds"
          {...{ disabled, min: 1, max: 3600 }}
          value={form.timeout_seconds}
          onChange={(value) => set({ timeout_seconds: Number(value) })}
        />
        <NativeSelect
          label="Field that caps a reply"
          disabled={disabled}
          data={[{ value: "", label: "By the address" }, "max_tokens", "max_completion_tokens"]}
          value={form.cap_field ?? ""}
          onChange={(event) =>
            set({ cap_field: (event.currentTarget.value || null) as Endpoint["cap_field"] })
          }
        />
      </Group>
      {test.data && <Alert color={test.data.works ? "green" : "red"}>{test.data.message}</Alert>}
      <Group justify="end">
        {stored && !disabled && (
          <Button variant="subtle" color="red" mr="auto" onClick={() => save.mutate(null)}>
            Remove
          </Button>
        )}
        <Button variant="default" loading={test.isPending} onClick={() => test.mutate()}>
          Test connection
        </Button>
        {!disabled && (
          <Button type="submit" loading={save.isPending}>
            Save
          </Button>
        )}
      </Group>
    </Stack>
  );
}
