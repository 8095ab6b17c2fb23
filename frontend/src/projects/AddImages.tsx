import { Button, Center, Group, Menu, Overlay, Stack, Text, Title } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconFolder, IconPhoto, IconUpload } from "@tabler/icons-react";
import { type FileWithPath, fromEvent } from "file-selector";
import { lazy, Suspense, useState } from "react";
import { upload, useUploads } from "./uploads";

const ImportDialog = lazy(async () => ({ default: (await import("../datasets/ImportDialog")).ImportDialog }));

type Props = { projectId: number };

async function uploadFrom(event: Event, projectId: number) {
  const files = (await fromEvent(event)) as FileWithPath[];
  await upload(
    projectId,
    files.map((file) => ({ file, path: file.relativePath.replace(/^\.?\//, "") })),
  );
}

function choose(projectId: number, what: "files" | "folder") {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    webkitdirectory: what === "folder",
  });
  input.addEventListener("change", (event) => uploadFrom(event, projectId));
  input.click();
}

export function AddImagesMenu({ projectId }: Props) {
  return (
    <Menu>
      <Menu.Target>
        <Button variant="default" leftSection={<IconUpload size={16} />}>
          Add images
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<IconFolder size={16} />} onClick={() => choose(projectId, "folder")}>
          A folder
        </Menu.Item>
        <Menu.Item leftSection={<IconPhoto size={16} />} onClick={() => choose(projectId, "files")}>
          Images, videos, labels or a zip
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

export function DropTarget({ projectId }: Props) {
  return (
    <Stack className="drop-target" align="center" py={90}>
      <IconUpload size={40} stroke={1.3} />
      <Title order={2} size="h3">
        Drop images, folders or a zip here
      </Title>
      <Text c="dimmed">
        Photos, GeoTIFFs or drone video, with labels in any usual format. Drafting starts by itself.
      </Text>
      <Group>
        <Button onClick={() => choose(projectId, "folder")}>Choose a folder</Button>
        <Button variant="default" onClick={() => choose(projectId, "files")}>
          Choose files
        </Button>
      </Group>
    </Stack>
  );
}

/** Takes dropped files, and shows the preview of any upload that waits for one. */
export function DropAnywhere({ projectId }: Props) {
  const waiting = useUploads(({ uploads }) =>
    uploads.find((one) => one.projectId === projectId && one.stage === "waiting"),
  );
  const [isOver, setOver] = useState(false);
  useWindowEvent("dragover", (event) => {
    event.preventDefault();
    setOver(event.dataTransfer?.types.includes("Files") ?? false);
  });
  useWindowEvent("dragleave", (event) => event.relatedTarget || setOver(false));
  useWindowEvent("drop", (event) => {
    event.preventDefault();
    setOver(false);
    uploadFrom(event, projectId);
  });
  if (waiting) {
    return (
      <Suspense>
        <ImportDialog key={waiting.id} upload={waiting} />
      </Suspense>
    );
  }
  if (!isOver) return null;
  return (
    <Overlay fixed backgroundOpacity={0.8} style={{ pointerEvents: "none" }}>
      <Center h="100%">
        <Title order={2}>Drop to add to this project</Title>
      </Center>
    </Overlay>
  );
}
