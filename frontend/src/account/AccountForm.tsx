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
import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../api/client";
import { meQuery } from "../api/queries";
import type { User } from "../api/types";

type Props = {
  title: string;
  intro?: string;
  isNew?: boolean;
  submit: (account: { name: string; password: string }) => Promise<User>;
};

export function AccountForm({ title, intro, isNew, submit }: Props) {
  const send = useMutation({
    mutationFn: (form: FormData) =>
      submit({ name: String(form.get("name")), password: String(form.get("password")) }),
    onSuccess: (user) => queryClient.setQueryData(meQuery.queryKey, user),
    meta: { showsItsOwnError: true },
  });
  return (
    <Center component="main" h="100dvh">
      <Paper
        component="form"
        withBorder
        p="xl"
        w={400}
        onSubmit={(event) => {
          event.preventDefault();
          send.mutate(new FormData(event.currentTarget));
        }}
      >
        <Stack>
          <Group gap="sm">
            <img src="/logo.svg" alt="" width={36} />
            <Title order={1} size="h3">
              {title}
            </Title>
          </Group>
          {intro && <Text c="dimmed">{intro}</Text>}
          <TextInput
            name="name"
            label="Name"
            autoComplete="username"
            required
            withAsterisk={false}
            autoFocus
          />
          <PasswordInput
            name="password"
            label="Password"
            description={isNew && "At least 8 characters"}
            autoComplete={isNew ? "new-password" : "current-password"}
            required
            withAsterisk={false}
          />
          {send.error && <Alert color="red">{send.error.message}</Alert>}
          <Button type="submit" loading={send.isPending}>
            {isNew ? "Create the admin" : "Sign in"}
          </Button>
        </Stack>
      </Paper>
    </Center>
  );
}
