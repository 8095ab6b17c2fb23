import { Button, Group, Pagination, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { refreshProject } from "../api/queries";
import { useRequest } from "../api/useRequest";
import { Confirm } from "../shell/Confirm";
import { day } from "../shell/dates";
import { Content, Frame } from "../shell/Frame";
import { Pending } from "../shell/states";
import { counted, figure } from "../words";
import { TRASH_PAGE, trashQuery } from "./queries";

export const TrashPage = () => (
  <Frame detail="Trash" least="owner">
    {(project) => <Trash projectId={project.id} />}
  </Frame>
);

function Trash({ projectId }: { projectId: number }) {
  const [page, setPage] = useState(1);
  const { data, error } = useQuery(trashQuery(projectId, page));
  const [doomed, setDoomed] = useState<{ id: number; name: string }>();
  const request = useRequest(projectId);
  if (!data) return <Pending error={error} />;

  const restore = (image_ids: number[]) => {
    const options = { params: ofProject(projectId), body: { image_ids } };
    request(() => unwrap(api.POST("/api/projects/{project_id}/trash/restore", options)));
    if (image_ids.length === data.images.length) setPage(1);
  };
  const purge = async (id: number) => {
    const options = { params: ofProject(projectId), body: { image_ids: [id] } };
    await unwrap(api.POST("/api/projects/{project_id}/purge", options));
    await refreshProject(projectId);
  };
  return (
    <Content
      title="Trash"
      about="Deleted images are kept for 30 days, with all that is on them. Importing one again restores it too."
      tools={
        data.images.length > 1 && (
          <Button variant="default" onClick={() => restore(data.images.map(({ id }) => id))}>
            Restore these {figure(data.images.length)}
          </Button>
        )
      }
    >
      {data.total ? (
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Image</Table.Th>
              <Table.Th>Accepted</Table.Th>
              <Table.Th>Deleted</Table.Th>
              <Table.Th colSpan={2}>Kept until</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {data.images.map((image) => (
              <Table.Tr key={image.id}>
                <Table.Td style={{ overflowWrap: "anywhere" }}>{image.name}</Table.Td>
                <Table.Td>
                  {counted(image.accepted_pairs, "pair")}, {counted(image.accepted_regions, "box")}
                </Table.Td>
                <Table.Td>{day(image.deleted_at)}</Table.Td>
                <Table.Td>
                  {image.is_frozen ? "Kept for a version or a round" : day(image.kept_until)}
                </Table.Td>
                <Table.Td>
                  <Group gap="xs" justify="end" wrap="nowrap">
                    <Button size="compact-sm" variant="default" onClick={() => restore([image.id])}>
                      Restore
                    </Button>
                    <Button size="compact-sm" variant="default" onClick={() => setDoomed(image)}>
                      Purge
                    </Button>
                  </Group>
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      ) : (
        <Text c="dimmed">The trash is empty.</Text>
      )}
      <Group justify="center">
        <Pagination
          total={Math.ceil(data.total / TRASH_PAGE)}
          value={page}
          onChange={setPage}
          withControls={false}
          hideWithOnePage
        />
      </Group>
      {doomed && (
        <Confirm
          title={`Purge ${doomed.name}?`}
          verb="Purge for good"
          act={() => purge(doomed.id)}
          onClose={() => setDoomed(undefined)}
        >
          The image and its labels are removed from the server, and from every version. This cannot be undone.
        </Confirm>
      )}
    </Content>
  );
}
