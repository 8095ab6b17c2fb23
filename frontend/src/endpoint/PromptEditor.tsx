import { Button, Group, NativeSelect, Stack, Textarea, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useBlocker } from "@tanstack/react-router";
import { useState } from "react";
import { api, ofProject, queryClient, unwrap } from "../api/client";
import { promptsQuery } from "../api/queries";
import type { Project, Prompts, PromptsVersion } from "../api/types";
import { isSame } from "../review/edits/changes";
import { day } from "../shell/dates";
import { Trial } from "./Trial";

const FIELDS: Record<keyof Prompts, string> = {
  guidelines: "The project's guidelines. They go with the prompts, as do referees' latest corrections",
  scene: "Expand: the global scene",
  objects: "Expand: salient objects",
  details: "Expand: fine details",
  describe: "Describe",
  check: "Check, blind",
};

type Props = { project: Project; versions: PromptsVersion[]; canTry: boolean };

export function PromptEditor({ project, versions, canTry }: Props) {
  const newest = versions[0] as PromptsVersion;
  const [prompts, setPrompts] = useState(newest.prompts);
  const [basedOn, setBasedOn] = useState(newest.version);
  const shown = versions.find((version) => isSame(version.prompts, prompts));
  const mayLeave = () => !!shown || confirm("These prompts are not saved. Discard them?");
  useBlocker({ shouldBlockFn: () => !mayLeave(), enableBeforeUnload: !shown });
  const save = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/projects/{project_id}/prompts", {
          params: ofProject(project.id),
          body: { prompts, based_on: basedOn },
        }),
      ),
    onSuccess: (saved) => setPrompts(saved.prompts),
    // After a conflict the colleague's version is in the list, and saving again goes on top of it.
    onSettled: async () => {
      const [latest] = await queryClient.fetchQuery(promptsQuery(project.id));
      if (latest) setBasedOn(latest.version);
    },
  });
  const label = ({ version, author_name, created_at }: PromptsVersion) =>
    `Version ${version}${version === newest.version ? ", in use" : ""}: ${
      author_name ? `${author_name}, ${day(created_at)}` : "built in"
    }`;
  return (
    <Stack gap="sm">
      <Group>
        <Title order={2} size="h4" flex={1}>
          Prompts
        </Title>
        <NativeSelect
          aria-label="Version"
          value={shown?.version ?? ""}
          data={[
            ...(shown ? [] : [{ value: "", label: "Not saved" }]),
            ...versions.map((version) => ({ value: String(version.version), label: label(version) })),
          ]}
          onChange={({ currentTarget }) => {
            const chosen = versions.find(({ version }) => version === Number(currentTarget.value));
            if (chosen && mayLeave()) setPrompts(chosen.prompts);
          }}
        />
        <Button disabled={shown === newest} loading={save.isPending} onClick={() => save.mutate()}>
          Use these prompts
        </Button>
      </Group>
      {(Object.keys(FIELDS) as (keyof Prompts)[]).map((field) => (
        <Textarea
          key={field}
          label={FIELDS[field]}
          autosize
          maxLength={4000}
          value={prompts[field]}
          onChange={(event) => setPrompts({ ...prompts, [field]: event.currentTarget.value })}
        />
      ))}
      {canTry && <Trial projectId={project.id} prompts={prompts} />}
    </Stack>
  );
}
