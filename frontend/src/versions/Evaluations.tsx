import { Accordion, Button, Group, Stack, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Project } from "../api/types";
import { Section } from "../shell/Frame";
import { may } from "../team/roles";
import { counted, figure } from "../words";
import { EvaluateDialog } from "./EvaluateDialog";
import { type Evaluation, evaluationsQuery, type Version } from "./queries";

const score = (value: number) => value.toFixed(3);

export function Evaluations({ project, version }: { project: Project; version: Version }) {
  const [isOpen, setOpen] = useState(false);
  const { data: evaluations = [] } = useQuery(evaluationsQuery(project.id, version.id));
  return (
    <Section
      title="Scores of outside models"
      about="By the same evaluator as this project's own rounds."
      tools={
        may(project, "owner") && (
          <Button variant="default" onClick={() => setOpen(true)}>
            Score predictions
          </Button>
        )
      }
    >
      <Accordion variant="separated" order={3}>
        {evaluations.map(({ id, model, split, results }) => (
          <Accordion.Item key={id} value={String(id)}>
            <Accordion.Control>
              <Group justify="space-between" pr="md">
                <Text size="sm" fw={600}>
                  {model}
                </Text>
                <Text size="sm">
                  {[
                    results.detecting && `AP50 ${score(results.detecting.overall.ap50)}`,
                    results.locating && `mP ${score(results.locating.mean_precision)}`,
                  ]
                    .filter(Boolean)
                    .join(", ")}{" "}
                  on {split}
                </Text>
              </Group>
            </Accordion.Control>
            <Accordion.Panel>
              <Results {...results} />
            </Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
      {isOpen && <EvaluateDialog projectId={project.id} version={version} onClose={() => setOpen(false)} />}
    </Section>
  );
}

function Results({ detecting, locating, notes }: Evaluation["results"]) {
  return (
    <Stack gap="sm">
      {detecting && (
        <Table
          tabularNums
          data={{
            caption: `${detecting.is_oriented ? "Turned" : "Upright"} boxes on ${counted(detecting.images, "complete image")}. Precision, recall and F1 count those with a score of ${detecting.threshold} or more.`,
            head: ["Category", "Objects", "Precision", "Recall", "F1", "AP50", "DOTA AP50", "DOTA AP75"],
            body: [...detecting.categories, detecting.overall].map((row) => [
              row.category,
              figure(row.objects),
              ...[row.precision, row.recall, row.f1, row.ap50, row.dota_ap50, row.dota_ap75].map(score),
            ]),
          }}
        />
      )}
      {locating && (
        <Table
          tabularNums
          data={{
            head: ["Sentences", ...Object.keys(locating.precision_at).map((iou) => `P@${iou}`), "mP"],
            body: [
              [
                figure(locating.sentences),
                ...[...Object.values(locating.precision_at), locating.mean_precision].map(score),
              ],
            ],
          }}
        />
      )}
      {notes.map((note) => (
        <Text key={note} size="sm" c="dimmed">
          {note}
        </Text>
      ))}
    </Stack>
  );
}
