/** The parts that a project's ordinary pages are made of. */

import { Group, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { isPassing } from "../api/client";
import { projectQuery } from "../api/queries";
import type { Project } from "../api/types";
import { may, type Role } from "../team/roles";
import { Page } from "./Page";
import { Notice, Pending } from "./states";

type FrameProps = { detail?: string; least?: Role; children: (project: Project) => ReactNode };

/** Loads the project in the address, and shows its page to those who have the role. */
export function Frame({ detail, least = "viewer", children }: FrameProps) {
  const projectId = Number(useParams({ strict: false }).projectId);
  const { data, error } = useQuery(projectQuery(projectId));
  // It may be deleted, or the user removed from it, while the page is open.
  const project = error && !isPassing(error) ? undefined : data;
  return (
    <Page project={project} detail={detail}>
      {!project ? (
        <Pending error={error} />
      ) : may(project, least) ? (
        children(project)
      ) : (
        <Notice title={`This page is for ${least}s`}>
          <Text c="dimmed">You are a {project.role} of this project. An owner can change that.</Text>
        </Notice>
      )}
    </Page>
  );
}

type Props = { title: string; about?: ReactNode; tools?: ReactNode; children?: ReactNode };

export function Content({ width = 1000, children, ...heading }: Props & { width?: number }) {
  return (
    <Stack p="xl" gap="xl" maw={width} mx="auto">
      <Heading {...heading} order={1} />
      {children}
    </Stack>
  );
}

export function Section({ children, ...heading }: Props) {
  return (
    <Stack component="section" gap="sm">
      <Heading {...heading} order={2} />
      {children}
    </Stack>
  );
}

function Heading({ title, about, tools, order }: Props & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" align="end">
      <Stack gap={2} flex="1 1 320px">
        <Title order={order} size={order === 1 ? "h2" : "h4"}>
          {title}
        </Title>
        {about && (
          <Text c="dimmed" size="sm">
            {about}
          </Text>
        )}
      </Stack>
      {tools}
    </Group>
  );
}
