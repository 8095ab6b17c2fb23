import { Alert, Autocomplete, Textarea, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { meQuery, refreshJobs } from "../api/queries";
import type { Project } from "../api/types";
import { useOutbox } from "../review/edits/outbox";
import { FormDialog } from "../shell/FormDialog";
import { counted } from "../words";
import { flightsQuery, leaksQuery, type Version } from "./queries";

const RESERVED = "All rights reserved";
const LICENCES = [
  RESERVED,
  "CC-BY-4.0",
  "CC-BY-SA-4.0",
  "CC-BY-NC-4.0",
  "CC-BY-NC-SA-4.0",
  "CC0-1.0",
  "ODbL-1.0",
];

type Props = { project: Project; versions: Version[]; onClose: () => void };

export function NewVersionDialog({ project, versions, onClose }: Props) {
  const [last] = versions;
  const { data: me } = useQuery(meQuery);
  const { data: flights } = useQuery(flightsQuery(project.id));
  const { data: leaks } = useQuery(leaksQuery(project.id));
  const isSaving = useOutbox((outbox) => outbox.waiting.length > 0);
  const [form, setForm] = useState({
    name: `${Math.max(0, ...versions.map(({ name }) => Number.parseInt(name, 10) || 0)) + 1}.0.0`,
    description: last?.description ?? "",
    licence: last?.licence ?? RESERVED,
    creator: last?.creator ?? me?.name ?? "",
    url: last?.url ?? "",
  });
  const field = (name: keyof typeof form) => ({
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [name]: target.value }),
  });
  const create = async () => {
    const body = { ...form, url: form.url.trim() || null };
    await unwrap(api.POST("/api/projects/{project_id}/versions", { params: ofProject(project.id), body }));
    await refreshJobs(project.id);
  };
  const verb = isSaving ? "Saving your last edits…" : "Freeze the accepted work";
  return (
    <FormDialog
      title="New version"
      size="lg"
      verb={verb}
      isDisabled={isSaving}
      submit={create}
      onClose={onClose}
    >
      <TextInput label="Name" required maxLength={100} data-autofocus {...field("name")} />
      <Textarea
        label="Description"
        description="For the data card: what the images show, where they come from, and whom to credit for them."
        autosize
        minRows={3}
        maxRows={10}
        maxLength={4000}
        {...field("description")}
      />
      <Autocomplete
        label="Licence"
        description="It can be no more open than that of the images and of any imported labels."
        required
        maxLength={100}
        data={LICENCES}
        filter={({ options }) => options}
        value={form.licence}
        onChange={(licence) => setForm({ ...form, licence })}
      />
      <TextInput label="Made by" required maxLength={100} {...field("creator")} />
      <TextInput label="Where it will be published" type="url" placeholder="https://" {...field("url")} />
      {flights?.every(({ split }) => split !== "test") && (
        <Alert color="yellow" py="xs">
          No flight is set aside for testing. A version keeps the splits as they are now.
        </Alert>
      )}
      {!!leaks?.total && (
        <Alert color="yellow" py="xs">
          Near-identical to an image of another split: {counted(leaks.total, "image")}.
        </Alert>
      )}
    </FormDialog>
  );
}
