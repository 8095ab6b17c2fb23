import { Button, Center, Group, Loader, Stack, Text, Title } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { isPassing, queryClient } from "../api/client";

export function Notice({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <Center h="100%" mih={320} p="xl">
      <Stack align="center" ta="center" maw={560}>
        <Title order={2}>{title}</Title>
        {children}
      </Stack>
    </Center>
  );
}

export function Failure({ error }: { error: Error }) {
  return (
    <Notice title="That did not work">
      <Text c="dimmed">{error.message}</Text>
      <Group>
        {isPassing(error) && (
          <Button onClick={() => queryClient.refetchQueries({ type: "active" })}>Try again</Button>
        )}
        <Button variant="default" component={Link} to="/" reloadDocument>
          Go to the projects
        </Button>
      </Group>
    </Notice>
  );
}

/** Stands in for a query's data until there is some. */
export function Pending({ error }: { error: Error | null }) {
  if (error) return <Failure error={error} />;
  return (
    <Center h="100%" mih={320}>
      <Loader role="img" aria-label="Loading" />
    </Center>
  );
}
