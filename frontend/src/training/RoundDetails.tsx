import { ColorSwatch, Grid, Group, Stack, Table, Text, Title } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { CSSProperties } from "react";
import type { Miss, Project, Round } from "../api/types";
import { Crop } from "../review/Crop";

/** One round's scores by category, beside those of the model that it had to beat, and its worst misses. */
export function RoundDetails({ project, round }: { project: Project; round: Round }) {
  const { scores, rival_scores } = round;
  if (!scores) return null;
  const rows = scores.categories.flatMap((own) => {
    const category = project.categories.find(({ id }) => id === own.category_id);
    const rival = rival_scores?.categories.find((other) => other.category_id === own.category_id);
    const isScored = own.right + own.missed > 0;
    const cells = (["precision", "recall", "average_precision"] as const).map((measure) =>
      isScored ? `${own[measure].toFixed(2)} (${(rival?.[measure] ?? 0).toFixed(2)})` : "",
    );
    const name = (
      <Group key="name" gap="xs" wrap="nowrap">
        <ColorSwatch color={category?.colour ?? ""} size={10} />
        {category?.name}
      </Group>
    );
    return category ? [[name, own.right + own.missed, ...cells]] : [];
  });
  return (
    <Grid gap="xl">
      <Grid.Col span={{ base: 12, md: 5 }}>
        <Title order={2} size="h5" mb="xs">
          Round {round.number}, and in brackets {round.rival}
        </Title>
        <Table data={{ head: ["Category", "Boxes", "Precision", "Recall", "AP"], body: rows }} />
        {scores.ap50 !== null && (
          <Text size="sm" mt="xs">
            By rotated IoU: AP50 {scores.ap50.toFixed(2)} ({rival_scores?.ap50?.toFixed(2)}), AP75{" "}
            {scores.ap75?.toFixed(2)} ({rival_scores?.ap75?.toFixed(2)}).
          </Text>
        )}
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 7 }}>
        <Stack gap="xs">
          <Misses title="The largest objects that it missed" {...{ project, misses: scores.misses }} />
          <Misses
            title="Its surest wrong boxes. Some may be right, and lack a label"
            isInvented
            {...{ project, misses: scores.misses }}
          />
        </Stack>
      </Grid.Col>
    </Grid>
  );
}

type MissesProps = { title: string; project: Project; misses: Miss[]; isInvented?: boolean };

function Misses({ title, project, misses, isInvented = false }: MissesProps) {
  const shown = misses.filter((miss) => miss.is_invented === isInvented);
  if (!shown.length) return null;
  return (
    <>
      <Title order={2} size="h5">
        {title}
      </Title>
      <div className="tiles" style={{ "--tile-width": "100px" } as CSSProperties}>
        {shown.map((miss) => (
          <MissTile key={JSON.stringify(miss)} project={project} miss={miss} />
        ))}
      </div>
    </>
  );
}

function MissTile({ project, miss: { image_id, category_id, box } }: { project: Project; miss: Miss }) {
  const name = project.categories.find(({ id }) => id === category_id)?.name;
  return (
    <Link
      className="tile"
      to="/projects/$projectId/images/$imageId"
      params={{ projectId: project.id, imageId: image_id }}
    >
      <Crop
        image={{ crop_url: `/api/images/${image_id}/crop?` }}
        box={box}
        room={2}
        style={{ aspectRatio: 1 }}
      />
      <Text size="xs" px={6} py={2} truncate>
        {name}
      </Text>
    </Link>
  );
}
