import { Alert, Button, Group, Stack, Text, Title } from "@mantine/core";
import { IconChartLine, IconDownload, IconMessage, IconSettings } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { useState } from "react";
import { projectQuery } from "../api/queries";
import type { Project } from "../api/types";
import { Offers } from "../endpoint/Offers";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";
import { counted } from "../words";
import { AddImagesMenu, DropAnywhere, DropTarget } from "./AddImages";
import { ExportDialog } from "./ExportDialog";
import { Gallery } from "./Gallery";
import { Jobs } from "./Jobs";
import { SettingsDialog } from "./SettingsDialog";

export function ProjectPage() {
  const { projectId } = useParams({ from: "/app/projects/$projectId" });
  const { data: project, error } = useQuery(projectQuery(projectId));
  return (
    <Page project={project}>{project ? <Overview project={project} /> : <Pending error={error} />}</Page>
  );
}

function Overview({ project }: { project: Project }) {
  const [dialog, setDialog] = useState<"settings" | "export">();
  const close = () => setDialog(undefined);
  const { images, images_complete, open_pairs, accepted_pairs, accepted_regions } = project.progress;
  return (
    <Stack p="xl" maw={1800} mx="auto">
      <Group justify="space-between">
        <div>
          <Title order={1} size="h2">
            {project.name}
          </Title>
          <Text c="dimmed" size="sm">
            {counted(images, "image")}, {images_complete.toLocaleString("en")} complete · accepted:{" "}
            {counted(accepted_pairs, "pair")}, {counted(accepted_regions, "box")}
          </Text>
        </div>
        <Group gap="xs">
          <Button
            variant="default"
            leftSection={<IconSettings size={16} />}
            onClick={() => setDialog("settings")}
          >
            Settings
          </Button>
          <Button
            variant="default"
            leftSection={<IconMessage size={16} />}
            renderRoot={(props) => (
              <Link to="/projects/$projectId/language" params={{ projectId: project.id }} {...props} />
            )}
          >
            Language model
          </Button>
          <Button
            variant="default"
            leftSection={<IconChartLine size={16} />}
            renderRoot={(props) => (
              <Link to="/projects/$projectId/training" params={{ projectId: project.id }} {...props} />
            )}
          >
            Training
          </Button>
          <AddImagesMenu projectId={project.id} />
          <Button
            variant="default"
            leftSection={<IconDownload size={16} />}
            onClick={() => setDialog("export")}
          >
            Export
          </Button>
          {open_pairs > 0 && (
            <Button
              renderRoot={(props) => (
                <Link to="/projects/$projectId/pairs" params={{ projectId: project.id }} {...props} />
              )}
            >
              Review {counted(open_pairs, "pair")}
            </Button>
          )}
        </Group>
      </Group>
      {project.is_sample && (
        <Alert color="gray" py="xs">
          These scenes are drawn by REA-Engine, not photographed. Each has a loose box, a duplicate and a
          missed object for you to correct.
        </Alert>
      )}
      <Jobs project={project} />
      <Offers projectId={project.id} />
      {images ? <Gallery projectId={project.id} /> : <DropTarget projectId={project.id} />}
      <DropAnywhere projectId={project.id} />
      {dialog === "settings" && <SettingsDialog project={project} onClose={close} />}
      {dialog === "export" && <ExportDialog projectId={project.id} onClose={close} />}
    </Stack>
  );
}
