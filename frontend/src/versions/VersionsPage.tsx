import { Button, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Project } from "../api/types";
import { Jobs } from "../projects/Jobs";
import { day } from "../shell/dates";
import { Content, Frame } from "../shell/Frame";
import { TextLink } from "../shell/links";
import { Pending } from "../shell/states";
import { may } from "../team/roles";
import { percent } from "../team/shares";
import { figure } from "../words";
import { NewVersionDialog } from "./NewVersionDialog";
import { type Version, versionsQuery } from "./queries";
import { Splits } from "./Splits";

export const VersionsPage = () => (
  <Frame detail="Versions">{(project) => <Versions project={project} />}</Frame>
);

function Versions({ project }: { project: Project }) {
  const [isCreating, setCreating] = useState(false);
  const { data: versions, error } = useQuery(versionsQuery(project.id));
  if (!versions) return <Pending error={error} />;
  return (
    <Content
      title="Versions"
      about="A version freezes the accepted work, and exports the same bytes however the project changes."
      width={1100}
      tools={may(project, "owner") && <Button onClick={() => setCreating(true)}>New version</Button>}
    >
      <Jobs project={project} />
      {versions.length ? (
        <List projectId={project.id} versions={versions} />
      ) : (
        <Text c="dimmed">None yet.</Text>
      )}
      {project.progress.images > 0 && <Splits project={project} />}
      {isCreating && (
        <NewVersionDialog project={project} versions={versions} onClose={() => setCreating(false)} />
      )}
    </Content>
  );
}

function List({ projectId, versions }: { projectId: number; versions: Version[] }) {
  return (
    <Table tabularNums>
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Version</Table.Th>
          <Table.Th>Frozen</Table.Th>
          <Table.Th>Licence</Table.Th>
          {["Images", "Boxes", "Pairs", "Error rate"].map((title) => (
            <Table.Th key={title} ta="right">
              {title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {versions.map(({ id, name, created_at, licence, error_rate, contents: { charts } }) => (
          <Table.Tr key={id}>
            <Table.Td>
              <TextLink
                to="/projects/$projectId/versions/$versionId"
                params={{ projectId, versionId: id }}
                fw={600}
                underline="hover"
              >
                {name}
              </TextLink>
            </Table.Td>
            <Table.Td>{day(created_at)}</Table.Td>
            <Table.Td>{licence}</Table.Td>
            <Table.Td ta="right">{figure(charts.images)}</Table.Td>
            <Table.Td ta="right">{figure(charts.objects)}</Table.Td>
            <Table.Td ta="right">{figure(charts.pairs)}</Table.Td>
            <Table.Td ta="right">{error_rate ? percent(error_rate.rate) : "not measured"}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
