import { FileInput, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { v4 as uuid } from "uuid";
import { api, unwrap } from "../api/client";
import { refreshJobs } from "../api/queries";
import { sendFile } from "../projects/uploads";
import { FormDialog } from "../shell/FormDialog";
import { ofVersion, SPLITS, type Split, type Version } from "./queries";

type Props = { projectId: number; version: Version; onClose: () => void };

export function EvaluateDialog({ projectId, version, onClose }: Props) {
  const splits = SPLITS.filter((split) => version.contents.splits[split]?.images);
  const [files, setFiles] = useState<File[]>([]);
  const [typed, setTyped] = useState("");
  const [split, setSplit] = useState(splits.at(-1) ?? "test");
  const suggested = files[0]?.name.replace(/\.[^.]*$/, "").slice(0, 100) ?? "";
  const start = async () => {
    const upload_id = uuid();
    for (const file of files) await sendFile({ id: upload_id, projectId }, { path: file.name, file });
    const body = { upload_id, model: typed.trim() || suggested, split, threshold: 0.5 };
    const params = ofVersion(projectId, version.id);
    await unwrap(api.POST("/api/projects/{project_id}/versions/{version_id}/evaluations", { params, body }));
    await refreshJobs(projectId);
  };
  return (
    <FormDialog
      title="Score predictions"
      verb="Score"
      isDisabled={!files.length}
      submit={start}
      onClose={onClose}
    >
      <FileInput
        label="Predictions"
        description="COCO results, JSON lines that answer sentences, or DOTA's Task1 files."
        placeholder="Choose files"
        multiple
        value={files}
        onChange={setFiles}
      />
      <TextInput
        label="Model"
        placeholder={suggested}
        maxLength={100}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <NativeSelect
        label="Split"
        data={splits}
        value={split}
        onChange={({ target }) => setSplit(target.value as Split)}
      />
    </FormDialog>
  );
}
