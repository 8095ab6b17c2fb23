import { Alert, Button, Checkbox, Group, Loader, Modal, NumberInput, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { isActive, projectQuery } from "../api/queries";
import { discardUpload, startImport, type Upload } from "../projects/uploads";
import { CategoryTable, LabelSets, Problems, Samples } from "./PreviewParts";
import type { ImportChoices } from "./types";

/** Shows what an upload's labels would bring, and imports nothing until the owner agrees. */
export function ImportDialog({ upload }: { upload: Upload }) {
  const [preferred, setPreferred] = useState<string[]>([]);
  const [renames, setRenames] = useState<Record<string, string | null>>({});
  const [isProposed, setProposed] = useState(false);
  const [seconds, setSeconds] = useState<number | string>(2);
  const { data: project } = useQuery(projectQuery(upload.projectId));
  const { preview, step, failure } = usePreview(upload, preferred);

  const choices: ImportChoices = {
    preferred,
    every_seconds: Number(seconds) || 2,
    categories: Object.fromEntries(Object.entries(renames).filter(([, name]) => name?.trim() !== "")),
  };
  const start = useMutation({
    mutationFn: () => startImport(upload, choices, isProposed ? "proposed" : "accepted"),
  });
  const hasLabels = !!preview?.label_sets.length;
  const isPlain = !!preview && !hasLabels && !preview.problem_count && !upload.hasVideo;
  useEffect(() => {
    if (isPlain) start.mutate();
  }, [isPlain, start.mutate]);

  const cancel = () => discardUpload(upload);
  return (
    <Modal
      opened
      onClose={cancel}
      title="Before importing"
      size={hasLabels ? 920 : "lg"}
      closeOnClickOutside={false}
      closeOnEscape={false}
      withCloseButton={false}
    >
      <Stack>
        {failure && <Alert color="red">{failure}</Alert>}
        {!preview && !failure && (
          <Group py="xl" justify="center" role="status">
            <Loader size="sm" />
            <Text c="dimmed">{step}</Text>
          </Group>
        )}
        {preview && project && (
          <>
            <LabelSets preview={preview} onPrefer={(name) => setPreferred([name])} />
            <Problems preview={preview} />
            <Samples preview={preview} />
            <CategoryTable
              preview={preview}
              known={project.categories}
              renames={renames}
              onChange={setRenames}
            />
          </>
        )}
        {upload.hasVideo && (
          <NumberInput
            label="Take a frame from each video every"
            suffix=" s"
            {...{ min: 0.1, max: 3600, w: 260 }}
            value={seconds}
            onChange={setSeconds}
          />
        )}
        <Group justify="end" pos="sticky" bottom={0} py="sm" bg="var(--mantine-color-body)">
          {hasLabels && (
            <Checkbox
              flex={1}
              label="Bring the labels in as drafts, to be reviewed"
              checked={isProposed}
              onChange={({ target }) => setProposed(target.checked)}
            />
          )}
          <Button variant="default" onClick={cancel}>
            Cancel
          </Button>
          <Button loading={start.isPending} onClick={() => start.mutate()}>
            {preview ? "Import" : "Import without a preview"}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function usePreview({ id, projectId }: Upload, preferred: string[]) {
  const { path } = ofProject(projectId);
  const started = useQuery({
    queryKey: ["upload", id, preferred],
    queryFn: () =>
      unwrap(
        api.POST("/api/projects/{project_id}/uploads/{upload_id}/preview", {
          params: { path: { ...path, upload_id: id } },
          body: { preferred },
        }),
      ),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const job_id = started.data?.id ?? 0;
  const { data, error } = useQuery({
    queryKey: ["preview", job_id],
    queryFn: () =>
      unwrap(
        api.GET("/api/projects/{project_id}/previews/{job_id}", { params: { path: { ...path, job_id } } }),
      ),
    enabled: job_id > 0,
    refetchInterval: ({ state }) => (state.data && !isActive(state.data.job) ? false : 300),
  });
  const hasFailed = data && !isActive(data.job) && !data.preview;
  return {
    preview: data?.preview,
    step: data?.job.message || "Waiting for a worker",
    failure: (started.error ?? error)?.message ?? (hasFailed ? data.job.message : undefined),
  };
}
