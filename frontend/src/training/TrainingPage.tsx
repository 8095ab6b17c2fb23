import "@mantine/charts/styles.css";

import { Alert, Button, Group, NumberInput, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { isActive, jobsQuery, projectQuery, trainingQuery } from "../api/queries";
import type { Project, Training } from "../api/types";
import { useRequest } from "../api/useRequest";
import { Jobs } from "../projects/Jobs";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";
import { AcceptanceChart, CategoryChart, LossChart } from "./charts";
import { NightlyForm } from "./NightlyForm";
import { RoundDetails } from "./RoundDetails";
import { Rounds } from "./Rounds";

export function TrainingPage() {
  const { projectId } = useParams({ from: "/app/projects/$projectId/training" });
  const { data: project, error } = useQuery(projectQuery(projectId));
  const { data: training, error: trainingError } = useQuery(trainingQuery(projectId));
  return (
    <Page project={project} detail="Training">
      {project && training ? (
        <Overview project={project} training={training} />
      ) : (
        <Pending error={error ?? trainingError} />
      )}
    </Page>
  );
}

function Overview({ project, training }: { project: Project; training: Training }) {
  const { rounds, shortage } = training;
  const { data: jobs } = useQuery(jobsQuery(project.id));
  const [minutes, setMinutes] = useState<number | string>(training.nightly.minutes);
  const [chosenId, choose] = useState<number>();
  const request = useRequest(project.id);
  const isTraining = !!jobs?.some((job) => job.kind === "train" && isActive(job));
  const shown = rounds.find(({ id }) => id === chosenId) ?? rounds[0];
  const inUse = rounds.find((round) => round.is_in_use);
  const train = () => {
    const body = { model: "generator", minutes: Number(minutes) } as const;
    choose(undefined);
    return unwrap(api.POST("/api/projects/{project_id}/rounds", { params: ofProject(project.id), body }));
  };
  return (
    <Stack p="xl" maw={1500} mx="auto">
      <Group justify="space-between" align="end">
        <div>
          <Title order={1} size="h2">
            Training
          </Title>
          <Text c="dimmed" size="sm">
            Drafts come from {inUse ? `the ${inUse.name}` : "the stock models"}. A round takes over only if it
            does better on images that it has not learnt from.
          </Text>
        </div>
        <Group align="end" gap="xs">
          <NumberInput label="Minutes" w={90} min={0.1} max={1440} value={minutes} onChange={setMinutes} />
          <Button disabled={!!shortage || isTraining || !minutes} onClick={() => request(train)}>
            Train now
          </Button>
        </Group>
      </Group>
      <NightlyForm projectId={project.id} nightly={training.nightly} />
      {shortage && <Alert color="gray">{shortage}</Alert>}
      {training.has_settled && (
        <Alert color="gray" title="More rounds have stopped helping">
          The last two gained less than 0.01 in F1. Images of a new kind, or more minutes, may still help.
        </Alert>
      )}
      <Jobs project={project} />
      {shown && (
        <>
          <Rounds {...{ projectId: project.id, rounds, shown, isTraining }} onShow={choose} />
          <SimpleGrid cols={{ base: 1, md: 3 }} spacing="lg">
            <LossChart round={shown} />
            <CategoryChart rounds={rounds} categories={project.categories} />
            <AcceptanceChart acceptance={training.acceptance} />
          </SimpleGrid>
          <RoundDetails project={project} round={shown} />
        </>
      )}
    </Stack>
  );
}
