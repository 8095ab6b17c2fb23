import { Alert, List } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "../api/client";
import { refreshJobs } from "../api/queries";
import type { Project } from "../api/types";
import { DEFAULT_OPTIONS, ExportFields, isReady } from "../datasets/ExportFields";
import { FormDialog } from "../shell/FormDialog";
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
  const start = async () => {
    await unwrap(api.POST(`${PATH}/exports`, { params, body: options }));
    await refreshJobs(project.id);
  };
  return (
    <FormDialog
      title={`Export version ${version.name}`}
      size="lg"
      verb="Start the export"
      isDisabled={!isReady(options)}
      submit={start}
      onClose={onClose}
    >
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
    </FormDialog>
  );
}
