import { ActionIcon, Alert, Button, Group, Menu, Stack, Text, Title } from "@mantine/core";
import { IconDots, IconDownload } from "@tabler/icons-react";
import { useNavigate } from "@tanstack/react-router";
import { lazy, Suspense, useState } from "react";
import { api, ofProject, queryClient, unwrap } from "../api/client";
import type { Project } from "../api/types";
import { Offers } from "../endpoint/Offers";
import { Confirm } from "../shell/Confirm";
import { Frame } from "../shell/Frame";
import { ButtonLink, MenuLink } from "../shell/links";
import { Notice } from "../shell/states";
import { may } from "../team/roles";
import { counted, figure } from "../words";
import { AddImagesMenu, DropAnywhere, DropTarget } from "./AddImages";
import { Gallery } from "./Gallery";
import { Jobs } from "./Jobs";

const ExportDialog = lazy(async () => ({ default: (await import("./ExportDialog")).ExportDialog }));

export const ProjectPage = () => <Frame>{(project) => <Overview project={project} />}</Frame>;

function Overview({ project }: { project: Project }) {
  const [isExporting, setExporting] = useState(false);
  const { images, images_complete, open_pairs, accepted_pairs, accepted_regions } = project.progress;
  const isOwner = may(project, "owner");
  return (
    <Stack p="xl" maw={1800} mx="auto">
      <Group justify="space-between">
        <div>
          <Title order={1} size="h2" style={{ overflowWrap: "anywhere" }}>
            {project.name}
          </Title>
          <Text c="dimmed" size="sm">
            {counted(images, "image")}, {figure(images_complete)} complete · accepted:{" "}
            {counted(accepted_pairs, "pair")}, {counted(accepted_regions, "box")}
          </Text>
        </div>
        <Group gap="xs">
          {isOwner && <AddImagesMenu projectId={project.id} />}
          <Button
            variant="default"
            leftSection={<IconDownload size={16} />}
            onClick={() => setExporting(true)}
          >
            Export
          </Button>
          {open_pairs > 0 && may(project, "referee") && (
            <ButtonLink to="/projects/$projectId/pairs" params={{ projectId: project.id }}>
              Review {counted(open_pairs, "pair")}
            </ButtonLink>
          )}
          {isOwner && <More project={project} />}
        </Group>
      </Group>
      {project.is_sample && (
        <Alert color="gray" py="xs">
          These scenes are drawn by REA-Engine, not photographed. Each has a loose box, a duplicate and a
          missed object for you to correct.
        </Alert>
      )}
      <Jobs project={project} />
      {isOwner && <Offers projectId={project.id} />}
      {images > 0 ? (
        <Gallery projectId={project.id} />
      ) : isOwner ? (
        <DropTarget projectId={project.id} />
      ) : (
        <Notice title="No images yet">
          <Text c="dimmed">An owner of the project can add them.</Text>
        </Notice>
      )}
      {isOwner && <DropAnywhere projectId={project.id} />}
      <Suspense>
        {isExporting && <ExportDialog projectId={project.id} onClose={() => setExporting(false)} />}
      </Suspense>
    </Stack>
  );
}

function More({ project }: { project: Project }) {
  const [isDeleting, setDeleting] = useState(false);
  const navigate = useNavigate();
  const remove = async () => {
    await unwrap(api.DELETE("/api/projects/{project_id}", { params: ofProject(project.id) }));
    queryClient.removeQueries({ queryKey: ["projects"] });
    await navigate({ to: "/" });
  };
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="default" size={36} aria-label="More">
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <MenuLink to="/projects/$projectId/trash" params={{ projectId: project.id }}>
            Deleted images
          </MenuLink>
          <Menu.Item onClick={() => setDeleting(true)}>Delete the project</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {isDeleting && (
        <Confirm
          title={`Delete ${project.name}?`}
          verb="Delete"
          act={remove}
          onClose={() => setDeleting(false)}
        >
          It disappears for everyone, and its jobs stop. For 30 days an owner can restore it from the list of
          projects.
        </Confirm>
      )}
    </>
  );
}
