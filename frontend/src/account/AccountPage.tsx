import { Alert, Button, Group, PasswordInput, Stack, Table, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, queryClient, unwrap } from "../api/client";
import { day } from "../shell/dates";
import { Content, Section } from "../shell/Frame";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";
import { tokensQuery } from "./queries";
import { SecretDialog } from "./SecretDialog";

export function AccountPage() {
  return (
    <Page detail="Your account">
      <Content title="Your account" width={760}>
        <Password />
        <Tokens />
      </Content>
    </Page>
  );
}

function Password() {
  const change = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      const fields = new FormData(form);
      const body = { current: String(fields.get("current")), password: String(fields.get("password")) };
      await unwrap(api.PUT("/api/me/password", { body }));
      form.reset();
    },
    meta: { showsItsOwnError: true },
  });
  const field = { required: true, withAsterisk: false, flex: 1 };
  return (
    <Section title="Password" about="At least 8 characters. Changing it signs you out of other browsers.">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          change.mutate(event.currentTarget);
        }}
      >
        <Stack>
          <Group align="end">
            <PasswordInput
              name="current"
              label="Current password"
              autoComplete="current-password"
              {...field}
            />
            <PasswordInput name="password" label="New password" autoComplete="new-password" {...field} />
            <Button type="submit" variant="default" loading={change.isPending}>
              Change
            </Button>
          </Group>
          {change.error && <Alert color="red">{change.error.message}</Alert>}
          {change.isSuccess && <Alert color="green">Your password is changed.</Alert>}
        </Stack>
      </form>
    </Section>
  );
}

function Tokens() {
  const { data: tokens, error } = useQuery(tokensQuery);
  const [label, setLabel] = useState("");
  const onSettled = () => queryClient.invalidateQueries(tokensQuery);
  const create = useMutation({
    mutationFn: () => unwrap(api.POST("/api/me/tokens", { body: { label } })),
    onSuccess: () => setLabel(""),
    onSettled,
  });
  const revoke = useMutation({
    mutationFn: (token_id: string) =>
      unwrap(api.DELETE("/api/me/tokens/{token_id}", { params: { path: { token_id } } })),
    onSettled,
  });
  return (
    <Section title="Tokens" about="A script that has a token can do all that you can, until you revoke it.">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          create.mutate();
        }}
      >
        <Group align="end">
          <TextInput
            label="What it is for"
            placeholder="Nightly export"
            required
            withAsterisk={false}
            flex={1}
            value={label}
            onChange={(event) => setLabel(event.currentTarget.value)}
          />
          <Button type="submit" variant="default" loading={create.isPending}>
            Create a token
          </Button>
        </Group>
      </form>
      {!tokens && <Pending error={error} />}
      <Table>
        <Table.Tbody>
          {tokens?.map(({ id, label, created_at }) => (
            <Table.Tr key={id}>
              <Table.Td>{label}</Table.Td>
              <Table.Td c="dimmed">Made on {day(created_at)}</Table.Td>
              <Table.Td ta="right">
                <Button size="compact-sm" variant="default" onClick={() => revoke.mutate(id)}>
                  Revoke
                </Button>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {create.data && (
        <SecretDialog
          title="Your new token"
          about="Scripts send it as “Authorization: Bearer”."
          secret={create.data.token}
          onClose={create.reset}
        />
      )}
    </Section>
  );
}
