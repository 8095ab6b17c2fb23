import { Button, Group, Text } from "@mantine/core";
import { IconPlus, IconX } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { api, ofProject, unwrap } from "../api/client";
import { offersQuery, refreshProject } from "../api/queries";
import { counted } from "../words";

/** What the endpoint has seen that the project has no category for. */
export function Offers({ projectId }: { projectId: number }) {
  const { data: offers = [] } = useQuery(offersQuery(projectId));
  const answer = useMutation({
    mutationFn: async ({ name, isWanted }: { name: string; isWanted: boolean }) => {
      const request = { params: ofProject(projectId), body: { name } };
      if (isWanted) await unwrap(api.POST("/api/projects/{project_id}/categories", request));
      else await unwrap(api.POST("/api/projects/{project_id}/offers/decline", request));
    },
    onSuccess: () => refreshProject(projectId),
  });
  if (!offers.length) return null;
  return (
    <Group gap="xs">
      <Text size="sm" c="dimmed">
        Also seen. Adding one as a category drafts and reopens every image:
      </Text>
      {offers.map(({ name, images }) => (
        <Button.Group key={name}>
          <Button
            size="compact-sm"
            variant="default"
            leftSection={<IconPlus size={14} />}
            onClick={() => answer.mutate({ name, isWanted: true })}
          >
            {name} ({counted(images, "image")})
          </Button>
          <Button
            size="compact-sm"
            variant="default"
            aria-label={`Do not offer ${name} again`}
            onClick={() => answer.mutate({ name, isWanted: false })}
          >
            <IconX size={14} />
          </Button>
        </Button.Group>
      ))}
    </Group>
  );
}
