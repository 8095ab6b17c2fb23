import {
  Alert,
  Button,
  Center,
  Group,
  Paper,
  PasswordInput,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, queryClient, unwrap } from "../api/client";
import { meQuery } from "../api/queries";

type CardProps = { title: string; intro?: string; children: ReactNode };

/** The whole page, for someone who is not signed in yet. */
export function Doorway({ title, intro, children }: CardProps) {
  useDocumentTitle(title);
  return (
    <Center component="main" h="100dvh">
      <Paper withBorder p="xl" w={420}>
        <Stack style={{ overflowWrap: "anywhere" }}>
          <Group gap="sm" wrap="nowrap">
            <img src="/logo.svg" alt="" width={36} />
            <Title order={1} size="h3">
              {title}
            </Title>
          </Group>
          {intro && <Text c="dimmed">{intro}</Text>}
          {children}
        </Stack>
      </Paper>
    </Center>
  );
}

type FormProps = {
  verb: string;
  /** Where it is already settled. */
  name?: string;
  isNew?: boolean;
  submit: (account: { name: string; password: string }) => Promise<unknown>;
};

export function AccountForm({ verb, name, isNew, submit }: FormProps) {
  const send = useMutation({
    mutationFn: (form: FormData) =>
      submit({ name: String(form.get("name")), password: String(form.get("password")) }),
    meta: { showsItsOwnError: true },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(new FormData(event.currentTarget));
      }}
    >
      <Stack>
        <TextInput
          name="name"
          label="Name"
          autoComplete="username"
          defaultValue={name}
          readOnly={!!name}
          required
          withAsterisk={false}
          autoFocus={!name}
        />
        <PasswordInput
          name="password"
          label="Password"
          description={isNew && "At least 8 characters"}
          autoComplete={isNew ? "new-password" : "current-password"}
          required
          withAsterisk={false}
          autoFocus={!!name}
        />
        {send.error && <Alert color="red">{send.error.message}</Alert>}
        <Button type="submit" loading={send.isPending}>
          {verb}
        </Button>
      </Stack>
    </form>
  );
}

export const SignInForm = () => (
  <AccountForm
    verb="Sign in"
    submit={async (body) =>
      queryClient.setQueryData(meQuery.queryKey, await unwrap(api.POST("/api/sign-in", { body })))
    }
  />
);
