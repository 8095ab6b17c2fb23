import { Alert, Button, Group, List, Modal, Stack, Text } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { projectQuery, refreshJobs } from "../api/queries";
import { DEFAULT_OPTIONS, ExportFields, isReady } from "../datasets/ExportFields";
import type { ExportOptions, Outlook } from "../datasets/types";
import { useOutbox } from "../review/edits/outbox";
import { may } from "../team/roles";
import { counted } from "../words";

export function ExportDialog({ projectId, onClose }: { projectId: number; onClose: () => void }) {
  const [options, setOptions] = useState(DEFAULT_OPTIONS);
  const isSaving = useOutbox((outbox) => outbox.waiting.length > 0);
  const { data: project } = useQuery(projectQuery(projectId));
  const params = ofProject(projectId);
  const { data: outlook, error } = useQuery({
    queryKey: ["project", projectId, "export", options, isSaving],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/export/summary", { params: { ...params, query: options } })),
    enabled: isReady(options),
    placeholderData: keepPreviousData,
  });
  const start = useMutation({
    mutationFn: () => unwrap(api.POST("/api/projects/{project_id}/exports", { params, body: options })),
    onSuccess: () => refreshJobs(projectId).then(onClose),
  });
  const shown = isReady(options) ? outlook : undefined;

  return (
    <Modal opened onClose={onClose} title="Export" size={680}>
      <Stack>
        <ExportFields value={options} onChange={setOptions} isOwner={!!project && may(project, "owner")} />
        {error && <Alert color="red">{error.message}</Alert>}
        {shown && shown.warnings.length > 0 && (
          <Alert color="yellow" variant="outline" py="xs">
            <List size="sm" c="var(--mantine-color-text)">
              {shown.warnings.map((warning) => (
                <List.Item key={warning}>{warning}</List.Item>
              ))}
            </List>
          </Alert>
        )}
        <Group justify="end" wrap="nowrap" pos="sticky" bottom={0} py="sm" bg="var(--mantine-color-body)">
          {shown && <Contents outlook={shown} options={options} />}
          <Button
            flex="none"
            disabled={isSaving || !isReady(options) || outlook?.images === 0}
            loading={start.isPending}
            onClick={() => start.mutate()}
          >
            {isSaving ? "Saving your last edits…" : "Start the export"}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function Contents({ outlook, options }: { outlook: Outlook; options: ExportOptions }) {
  const leftOut = Object.entries({
    image: outlook.images_left_out,
    sentence: outlook.expressions_left_out,
    "proposed box": outlook.proposed_regions_left_out,
    "proposed sentence": outlook.proposed_expressions_left_out,
    "flagged sentence": outlook.flagged_expressions_left_out,
  }).flatMap(([noun, count]) => (count ? [counted(count, noun)] : []));
  return (
    <div style={{ flex: 1 }}>
      <Text fw={600}>
        {options.origins.length ? "At most " : options.tile ? "Tiles of " : ""}
        {counted(outlook.images, "image")}, {counted(outlook.regions, "box")},{" "}
        {counted(outlook.expressions, "sentence")}
      </Text>
      <Text size="sm" c="dimmed">
        {outlook.incomplete_images > 0 &&
          `Not complete, so objects may lack a box: ${counted(outlook.incomplete_images, "image")}. `}
        {leftOut.length > 0 && `Left out: ${leftOut.join(", ")}.`}
      </Text>
    </div>
  );
}
