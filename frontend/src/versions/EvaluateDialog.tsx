import { Alert, Button, FileInput, Modal, NativeSelect, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { v4 as uuid } from "uuid";
import { api, queryClient, unwrap } from "../api/client";
import { jobsQuery } from "../api/queries";
import { ofVersion, SPLITS, type Split, type Version } from "./queries";

type Props = { projectId: number; version: Version; onClose: () => void };

export function EvaluateDialog({ projectId, version, onClose }: Props) {
  const splits = SPLITS.filter((split) => version.contents.splits[split]?.images);
  const [files, setFiles] = useState<File[]>([]);
  const [typed, setTyped] = useState("");
  const [split, setSplit] = useState(splits.at(-1) ?? "test");
  const suggested = files[0]?.name.replace(/\.[^.]*$/, "").slice(0, 100) ?? "";
  const start = useMutation({
    mutationFn: async () => {
      const upload_id = uuid();
      for (const file of files) {
        await unwrap(
          api.PUT("/api/projects/{project_id}/uploads/{upload_id}/files", {
            params: { path: { project_id: projectId, upload_id }, query: { path: file.name } },
            body: "",
            bodySerializer: () => file,
            headers: { "Content-Type": "application/octet-stream" },
          }),
        );
      }
      const body = { upload_id, model: typed.trim() || suggested, split, threshold: 0.5 };
      const params = ofVersion(projectId, version.id);
      await unwrap(
        api.POST("/api/projects/{project_id}/versions/{version_id}/evaluations", { params, body }),
      );
    },
    onSuccess: () => queryClient.invalidateQueries(jobsQuery(projectId)).then(onClose),
    meta: { showsItsOwnError: true },
  });
  return (
    <Modal opened onClose={onClose} title="Score predictions" closeButtonProps={{ "aria-label": "Close" }}>
      <Stack>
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
        {start.error && <Alert color="red">{start.error.message}</Alert>}
        <Button disabled={!files.length} loading={start.isPending} onClick={() => start.mutate()}>
          Score
        </Button>
      </Stack>
    </Modal>
  );
}
