import { BarChart, LineChart } from "@mantine/charts";
import { Center, Group, Paper, SegmentedControl, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Category, Round, Training } from "../api/types";
import { clock } from "../words";

const HEIGHT = 220;
const MEASURES = [
  { value: "precision", label: "Precision" },
  { value: "recall", label: "Recall" },
  { value: "average_precision", label: "AP" },
] as const;

type PanelProps = { title: string; empty?: string | false; tools?: ReactNode; children: ReactNode };

function Panel({ title, empty, tools, children }: PanelProps) {
  return (
    <Paper component="figure" withBorder p="sm" m={0}>
      <Group component="figcaption" justify="space-between" mih={32} mb="xs" wrap="nowrap">
        <Text fw={600} size="sm">
          {title}
        </Text>
        {tools}
      </Group>
      {empty ? (
        <Center h={HEIGHT} c="dimmed" ta="center" fz="sm">
          {empty}
        </Center>
      ) : (
        children
      )}
    </Paper>
  );
}

export function LossChart({ round: { number, losses, minutes } }: { round: Round }) {
  return (
    <Panel
      title={`Loss in round ${number}`}
      empty={!losses.length && "It appears once training is under way."}
    >
      <LineChart
        h={HEIGHT}
        data={losses}
        dataKey="seconds"
        series={[{ name: "loss", color: "yellow.4" }]}
        withDots={false}
        withTooltip={false}
        xAxisProps={{ type: "number", domain: [0, 60 * minutes], tickFormatter: clock }}
      />
    </Panel>
  );
}

export function CategoryChart({ rounds, categories }: { rounds: Round[]; categories: Category[] }) {
  const [measure, setMeasure] = useState<(typeof MEASURES)[number]["value"]>("recall");
  const ended = rounds.filter((round) => round.scores).toReversed();
  const point = (round: string, scores: Round["scores"]) => ({
    round,
    ...Object.fromEntries(scores?.categories.map((one) => [one.category_id, one[measure]]) ?? []),
  });
  const data = ended.map(({ number, scores }) => point(`Round ${number}`, scores));
  if (ended[0]?.number === 1) data.unshift(point("Stock", ended[0].rival_scores));
  return (
    <Panel
      title="By category"
      empty={!ended.length && "It appears when the first round ends."}
      tools={<SegmentedControl size="xs" data={[...MEASURES]} value={measure} onChange={setMeasure} />}
    >
      <LineChart
        h={HEIGHT}
        data={data}
        dataKey="round"
        curveType="linear"
        series={categories.map(({ id, name, colour }) => ({ name: String(id), label: name, color: colour }))}
        yAxisProps={{ domain: [0, 1] }}
        xAxisProps={{ padding: { left: 24, right: 24 } }}
        valueFormatter={(value) => value.toFixed(2)}
      />
    </Panel>
  );
}

export function AcceptanceChart({ acceptance }: Pick<Training, "acceptance">) {
  const data = acceptance.map(({ round_number, judged, unchanged }) => ({
    round: round_number ? `Round ${round_number}` : "Stock",
    share: Math.round((100 * unchanged) / judged),
  }));
  return (
    <Panel
      title="Draft boxes accepted unchanged"
      empty={!data.length && "It appears once referees judge drafts."}
    >
      <BarChart
        h={HEIGHT}
        data={data}
        dataKey="round"
        series={[{ name: "share", label: "Accepted unchanged", color: "green.5" }]}
        yAxisProps={{ domain: [0, 100] }}
        maxBarWidth={48}
        unit="%"
      />
    </Panel>
  );
}

export function SentenceChart({ round: { locating, rival_locating, rival, number } }: { round: Round }) {
  const percent = (share?: number) => share && Math.round(1000 * share) / 10;
  const data = Object.entries(locating?.precision_at ?? {}).map(([iou, share]) => ({
    measure: `P@${iou}`,
    own: percent(share),
    rival: percent(rival_locating?.precision_at[iou]),
  }));
  const series = [{ name: "own", label: `Round ${number}`, color: "yellow.4" }];
  return (
    <Panel title="Sentences whose box it finds" empty={!locating && "It appears when the round ends."}>
      <BarChart
        h={HEIGHT}
        data={data}
        dataKey="measure"
        series={rival ? [...series, { name: "rival", label: rival, color: "gray.6" }] : series}
        yAxisProps={{ domain: [0, 100] }}
        maxBarWidth={48}
        unit="%"
      />
    </Panel>
  );
}
