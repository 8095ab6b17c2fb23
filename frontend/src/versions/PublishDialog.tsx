import { Alert, Button, List, Modal, Stack } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, queryClient, unwrap } from "../api/client";
import { jobsQuery } from "../api/queries";
import type { Project } from "../api/types";
import { DEFAULT_OPTIONS, ExportFields, isReady } from "../datasets/ExportFields";
import { may } from "../team/roles";
import { ofVersion, type Version } from "./queries";

const PATH = "/api/projects/{project_id}/versions/{version_id}";

type Props = { project: Project; version: Version; onClose: () => void };

export function PublishDialog({ project, version, onClose }: Props) {
  const [options, setOptions] = useState({ ...DEFAULT_OPTIONS, with_images: true });
  const params = ofVersion(project.id, version.id);
  const { data: warnings = [] } = useQuery({
    queryKey: ["warnings", version.id, options],
    queryFn: () => unwrap(api.GET(`${PATH}/export/warnings`, { params: { ...params, query: options } })),
    enabled: isReady(options),
    placeholderData: keepPreviousData,
  });
  const start = useMutation({
    mutationFn: () => unwrap(api.POST(`${PATH}/exports`, { params, body: options })),
    onSuccess: () => queryClient.invalidateQueries(jobsQuery(project.id)).then(onClose),
  });
  return (
    <Modal
      opened
      onClose={onClose}
      title={`Export version ${version.name}`}
      size="lg"
      closeButtonProps={{ "aria-label": "Close" }}
    >
      <Stack>
        <ExportFields value={options} onChange={setOptions} isOwner={may(project, "owner")} isFrozen />
        {warnings.length > 0 && (
          <Alert color="yellow" py="xs">
            <List size="sm">
              {warnings.map((warning) => (
                <List.Item key={warning}>{warning}</List.Item>
              ))}
            </List>
          </Alert>
        )}
        <Button disabled={!isReady(options)} loading={start.isPending} onClick={() => start.mutate()}>
          Start the export
        </Button>
      </Stack>
    </Modal>
  );
}
