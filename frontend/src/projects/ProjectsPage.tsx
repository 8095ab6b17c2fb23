import { Badge, Box, Button, Container, Group, Stack, Text, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { api, unwrap } from "../api/client";
import { projectsQuery } from "../api/queries";
import type { Project } from "../api/types";
import { Page } from "../shell/Page";
import { Notice, Pending } from "../shell/states";
import { DeletedProjects } from "../team/DeletedProjects";
import { counted } from "../words";
import { NewProjectDialog } from "./NewProjectDialog";

export function ProjectsPage() {
  const { data: projects, error } = useQuery(projectsQuery);
  const [isCreating, dialog] = useDisclosure();
  const navigate = useNavigate();
  const sample = useMutation({
    mutationFn: () => unwrap(api.POST("/api/sample")),
    onSuccess: ({ id }) => navigate({ to: "/projects/$projectId/pairs", params: { projectId: id } }),
  });
  const buttons = (
    <Group>
      {!projects?.some((project) => project.is_sample) && (
        <Button variant="default" loading={sample.isPending} onClick={() => sample.mutate()}>
          Try the sample
        </Button>
      )}
      <Button onClick={dialog.open}>New project</Button>
    </Group>
  );

  return (
    <Page>
      {!projects && <Pending error={error} />}
      {projects?.length === 0 && (
        <Box h="75%">
          <Notice title="Boxes, and the words that pick them out">
            <Text c="dimmed">
              Drop in drone or satellite images. Models draft each box with a sentence that fits it and
              nothing else, and you judge them with one key. The sample has drawn scenes to try this on, and
              downloads nothing. To join a colleague's project, ask them for an invitation link.
            </Text>
            {buttons}
          </Notice>
        </Box>
      )}
      {!!projects?.length && (
        <Container size="xl" py="xl">
          <Group justify="space-between" mb="lg">
            <Title order={1} size="h2">
              Projects
            </Title>
            {buttons}
          </Group>
          <div className="tiles" style={{ "--tile-width": "290px" } as React.CSSProperties}>
            {projects.map((project) => (
              <ProjectTile key={project.id} project={project} />
            ))}
          </div>
        </Container>
      )}
      {projects && (
        <Container size="xl" pb="xl">
          <DeletedProjects />
        </Container>
      )}
      {isCreating && <NewProjectDialog onClose={dialog.close} />}
    </Page>
  );
}

function ProjectTile({ project }: { project: Project }) {
  const { images, accepted_pairs, open_pairs } = project.progress;
  return (
    <Link className="tile" to="/projects/$projectId" params={{ projectId: project.id }}>
      {project.cover_url ? <img src={project.cover_url} alt="" /> : <div />}
      <Stack gap={2} p="sm">
        <Group justify="space-between" wrap="nowrap">
          <Text fw={600} truncate>
            {project.name}
          </Text>
          {open_pairs > 0 && (
            <Badge variant="light" tt="none" flex="none">
              {open_pairs.toLocaleString("en")} to review
            </Badge>
          )}
        </Group>
        <Text size="sm" c="dimmed">
          {counted(images, "image")} · {counted(accepted_pairs, "accepted pair")}
        </Text>
      </Stack>
    </Link>
  );
}
