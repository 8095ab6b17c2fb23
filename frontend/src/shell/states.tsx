import { Button, Center, Loader, Stack, Text, Title } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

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
      <Button variant="default" component={Link} to="/" reloadDocument>
        Go to the projects
      </Button>
    </Notice>
  );
}

/** Stands in for a query's data until there is some. */
export function Pending({ error }: { error: Error | null }) {
  if (error) return <Failure error={error} />;
  return (
    <Center h="100%" mih={320}>
      <Loader aria-label="Loading" />
    </Center>
  );
}
