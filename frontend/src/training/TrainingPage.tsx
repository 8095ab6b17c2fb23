import "@mantine/charts/styles.css";

import { Alert, SimpleGrid } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { isActive, jobsQuery, trainingQuery } from "../api/queries";
import type { Project } from "../api/types";
import { Jobs } from "../projects/Jobs";
import { Content, Frame } from "../shell/Frame";
import { Pending } from "../shell/states";
import { may } from "../team/roles";
import { AcceptanceChart, CategoryChart, LossChart, SentenceChart } from "./charts";
import { Models } from "./Models";
import { NightlyForm } from "./NightlyForm";
import { RoundDetails } from "./RoundDetails";
import { Rounds } from "./Rounds";

export function TrainingPage() {
  return <Frame detail="Training">{(project) => <Overview project={project} />}</Frame>;
}

function Overview({ project }: { project: Project }) {
  const { data: training, error } = useQuery(trainingQuery(project.id));
  const { data: jobs } = useQuery(jobsQuery(project.id));
  const [chosenId, choose] = useState<number>();
  if (!training) return <Pending error={error} />;
  const { rounds } = training;
  const isTraining = !!jobs?.some((job) => job.kind === "train" && isActive(job));
  const begun = rounds.find((round) => round.ended_at || round.train_images) ?? rounds.at(-1);
  const shown = rounds.find(({ id }) => id === chosenId) ?? begun;
  const drafter = rounds.find((round) => round.is_in_use && round.model !== "scs");
  const source =
    drafter?.model === "ars-detr"
      ? `ARS-DETR, round ${drafter.number}`
      : `the ${drafter?.name ?? "stock models"}`;
  const about = `Drafts come from ${source}. A round takes over only if it does better on images that it has not learnt from.`;
  return (
    <Content title="Training" about={about} width={1500}>
      <Models {...{ project, training, isTraining }} onStart={() => choose(undefined)} />
      {may(project, "owner") && <NightlyForm projectId={project.id} nightly={training.nightly} />}
      {training.has_settled && (
        <Alert color="gray" title="More rounds have stopped helping">
          The last two gained less than 0.01 in F1. Images of a new kind, or more minutes, may still help.
        </Alert>
      )}
      <Jobs project={project} />
      {shown && (
        <>
          <Rounds {...{ project, rounds, shown, isTraining }} onShow={choose} />
          <SimpleGrid cols={{ base: 1, md: 3 }} spacing="lg">
            <LossChart round={shown} />
            {shown.model === "scs" ? (
              <SentenceChart round={shown} />
            ) : (
              <CategoryChart rounds={rounds} categories={project.categories} />
            )}
            <AcceptanceChart acceptance={training.acceptance} />
          </SimpleGrid>
          <RoundDetails project={project} round={shown} />
        </>
      )}
    </Content>
  );
}
