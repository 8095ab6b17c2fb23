import { Button, Group, NumberInput, Progress, Stack, Table, Text, Title } from "@mantine/core";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import type { Project, Usage } from "../api/types";
import { useRequest } from "../api/useRequest";
import { counted, figure } from "../words";

const STEPS = { expand: "Expand", describe: "Describe", check: "Check" };

export function Cost({ project, usage, canSetCap }: { project: Project; usage: Usage; canSetCap: boolean }) {
  const [cap, setCap] = useState<number | string>(usage.token_cap);
  const params = ofProject(project.id);
  const request = useRequest(project.id);
  const estimate = (images: number) =>
    `${counted(images, "image")}, about ${counted(images * usage.tokens_per_image, "token")}`;
  return (
    <Stack gap="sm">
      <Title order={2} size="h4">
        Cost
      </Title>
      <Text>
        {counted(usage.tokens, "token")} so far
        {!!usage.tokens_per_accepted_pair && `, ${figure(usage.tokens_per_accepted_pair)} an accepted pair`}
      </Text>
      <Progress value={(100 * usage.tokens) / (usage.token_cap || 1)} aria-label="Share of the cap" />
      {usage.steps.length > 0 && (
        <Table
          data={{
            head: ["Step", "Calls", "Failed", "In", "Out"],
            body: usage.steps.map(({ step, calls, failures, prompt_tokens, completion_tokens }) => [
              STEPS[step],
              ...[calls, failures, prompt_tokens, completion_tokens].map(figure),
            ]),
          }}
        />
      )}
      <Group align="end" wrap="nowrap">
        <NumberInput
          flex={1}
          label="Cap, in tokens"
          description="Calls pause when they reach it. Only an admin can change it."
          thousandSeparator=","
          allowDecimal={false}
          allowNegative={false}
          hideControls
          disabled={!canSetCap}
          value={cap}
          onChange={setCap}
        />
        {cap !== usage.token_cap && cap !== "" && (
          <Button
            onClick={() =>
              request(() =>
                unwrap(
                  api.PUT("/api/projects/{project_id}/usage/cap", {
                    params,
                    body: { token_cap: Number(cap) },
                  }),
                ),
              )
            }
          >
            Set
          </Button>
        )}
      </Group>
      {usage.model && usage.images_waiting > 0 && (
        <Button
          variant="default"
          onClick={() => request(() => unwrap(api.POST("/api/projects/{project_id}/enrich", { params })))}
        >
          Describe {estimate(usage.images_waiting)}
        </Button>
      )}
      {usage.model && usage.images_waiting < project.progress.images && !project.is_sample && (
        <>
          <Button
            variant="default"
            onClick={() => request(() => unwrap(api.POST("/api/projects/{project_id}/drafts", { params })))}
          >
            Draft again
          </Button>
          <Text size="xs" c="dimmed">
            Repeats what failed, and applies new prompts to drafts that nobody has judged. The rest costs
            nothing. If the prompts are new: {estimate(project.progress.images)}.
          </Text>
        </>
      )}
    </Stack>
  );
}
