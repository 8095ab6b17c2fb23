/** The three models that a project can train: what each does, where it stands, and what it still needs. */

import { Badge, Button, Group, NumberInput, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import type { Project, Round, Training } from "../api/types";
import { useRequest } from "../api/useRequest";
import { may } from "../team/roles";
import { counted } from "../words";

type Kind = Round["model"];

export const MODEL_NAMES: Record<Kind, string> = {
  generator: "Generator",
  "ars-detr": "ARS-DETR",
  scs: "SCS",
};

const PURPOSES: Record<Kind, string> = {
  generator: "Drafts boxes and outlines, and answers clicks.",
  "ars-detr": "Drafts oriented boxes. It competes with the generator, by rotated IoU.",
  scs: "Finds the box of a typed or imported sentence, and gives its view of each draft pair.",
};

type Props = { project: Project; training: Training; isTraining: boolean; onStart(): void };

export function Models(props: Props) {
  return (
    <SimpleGrid cols={{ base: 1, md: 3 }} spacing="lg">
      {(["generator", "ars-detr", "scs"] as const).map((model) => (
        <Model key={model} model={model} {...props} />
      ))}
    </SimpleGrid>
  );
}

function Model({ model, project, training, isTraining, onStart }: Props & { model: Kind }) {
  const [minutes, setMinutes] = useState<number | string>(training.nightly.minutes);
  const request = useRequest(project.id);
  const ended = training.rounds.filter((round) => round.model === model && round.ended_at);
  const inUse = ended.find((round) => round.is_in_use);
  const isIdle = model === "ars-detr" && project.box_kind !== "oriented";
  const need = isIdle ? "It is for projects of oriented boxes. See Settings." : training.shortages[model];
  const train = () => {
    const body = { model, minutes: Number(minutes), without: [] };
    onStart();
    return unwrap(api.POST("/api/projects/{project_id}/rounds", { params: ofProject(project.id), body }));
  };
  return (
    <Paper component="section" aria-label={MODEL_NAMES[model]} withBorder p="md">
      <Stack gap="xs" h="100%">
        <Group justify="space-between" wrap="nowrap">
          <Title order={2} size="h4">
            {MODEL_NAMES[model]}
          </Title>
          <Badge color={inUse ? "green" : "gray"} variant="light" tt="none">
            {inUse ? `Round ${inUse.number} is in use` : ended.length ? "Not in use" : "Untrained"}
          </Badge>
        </Group>
        <Text size="sm" c="dimmed" flex={1}>
          {PURPOSES[model]}
        </Text>
        {model === "scs" && training.unplaced_sentences > 0 && (
          <Text size="sm">
            Waiting for a box: {counted(training.unplaced_sentences, "imported sentence")}.
          </Text>
        )}
        {need ? (
          <Text size="sm">{need}</Text>
        ) : (
          may(project, "owner") && (
            <Group gap="xs">
              <Button size="xs" disabled={isTraining || !minutes} onClick={() => request(train)}>
                Train now
              </Button>
              <NumberInput
                size="xs"
                w={120}
                aria-label="Minutes"
                suffix=" minutes"
                {...{ min: 0.1, max: 1440, value: minutes, onChange: setMinutes }}
              />
            </Group>
          )
        )}
      </Stack>
    </Paper>
  );
}
