import { Button, Group, Table } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, queryClient, unwrap } from "../api/client";
import { Confirm } from "../shell/Confirm";
import { day } from "../shell/dates";
import { Section } from "../shell/Frame";
import { deletedProjectsQuery } from "./queries";

const refresh = () => queryClient.invalidateQueries({ queryKey: ["projects"] });

const discard = (id: number) =>
  unwrap(api.DELETE("/api/deleted-projects/{project_id}", { params: ofProject(id) })).then(refresh);

export function DeletedProjects() {
  const { data: projects } = useQuery(deletedProjectsQuery);
  const [doomed, setDoomed] = useState<{ id: number; name: string }>();
  const restore = useMutation({
    mutationFn: (id: number) =>
      unwrap(api.POST("/api/deleted-projects/{project_id}/restore", { params: ofProject(id) })),
    onSettled: refresh,
  });
  if (!projects?.length) return null;
  return (
    <Section title="Deleted projects">
      <Table>
        <Table.Tbody>
          {projects.map((project) => (
            <Table.Tr key={project.id}>
              <Table.Td>{project.name}</Table.Td>
              <Table.Td c="dimmed">Kept until {day(project.kept_until)}</Table.Td>
              <Table.Td>
                <Group gap="xs" justify="end">
                  <Button size="compact-sm" variant="default" onClick={() => restore.mutate(project.id)}>
                    Restore
                  </Button>
                  <Button size="compact-sm" variant="default" onClick={() => setDoomed(project)}>
                    Delete for good
                  </Button>
                </Group>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {doomed && (
        <Confirm
          title={`Delete ${doomed.name} for good?`}
          verb="Delete for good"
          act={() => discard(doomed.id)}
          onClose={() => setDoomed(undefined)}
        >
          Its images, labels, versions and models are removed from the server. This cannot be undone.
        </Confirm>
      )}
    </Section>
  );
}
