import { Paper, Text } from "@mantine/core";
import type { CSSProperties, ReactNode } from "react";
import { Section } from "../shell/Frame";
import { counted, figure } from "../words";
import { Columns, DescribedRows, HeatMap, Rows, Searched } from "./bars";
import type { Bar, ChartData } from "./queries";

type PanelProps = { title: string; about?: string; bars: Bar[]; children: ReactNode };

export function Panel({ title, about, bars, children }: PanelProps) {
  return (
    <Paper component="figure" withBorder p="md" m={0}>
      <Text component="figcaption" size="sm" mb="sm">
        <b>{title}</b>{" "}
        <Text span inherit c="dimmed">
          {about}
        </Text>
      </Text>
      {bars.some(({ count }) => count) ? (
        children
      ) : (
        <Text c="dimmed" size="sm">
          Nothing to count yet.
        </Text>
      )}
    </Paper>
  );
}

/** Where the bar begins: ranges in full would run into each other. */
const start = ({ label }: Bar) => label.split("–")[0] ?? "";
const ratio = (a: number, b: number) => (b ? a / b : 0).toFixed(1);

const CONDITIONS = [
  ["altitude", "Altitude in metres"],
  ["view", "Camera angle"],
  ["light", "Light"],
  ["weather", "Weather"],
  ["scene", "Scene"],
] as const;

/** With a project, each bar opens its items there. */
export function Charts({ charts, projectId }: { charts: ChartData; projectId?: number }) {
  const { targets, size, length, words, category, position, rivals } = charts;
  return (
    <Searched value={projectId}>
      <Section
        title="The data set"
        about={`Accepted work only.${projectId ? " Click a bar to open what it counts." : ""}`}
      >
        <div className="charts" style={{ "--least": "max(390px, 30%)" } as CSSProperties}>
          <Panel
            title="Targets an image"
            about={`${ratio(charts.pairs, charts.images)} pairs on average`}
            bars={targets}
          >
            <Columns bars={targets} noun="image" tick={start} />
          </Panel>
          <Panel title="Object size" about="pixels a side" bars={size}>
            <Columns bars={size} noun="object" tick={start} />
          </Panel>
          <Panel
            title="Sentence length"
            about={`${charts.mean_words?.toFixed(1) ?? 0} words on average`}
            bars={length}
          >
            <Columns bars={length} noun="pair" tick={start} />
          </Panel>
          <Panel title="Commonest words" about={`of ${figure(charts.vocabulary)}`} bars={words}>
            <Rows bars={words} noun="pair" />
          </Panel>
          <Panel title="Categories" about={counted(charts.objects, "object")} bars={category}>
            <Rows bars={category} noun="object" />
          </Panel>
          <Panel title="Position" about="brighter where more objects are centred" bars={position.flat()}>
            <HeatMap rows={position} />
          </Panel>
        </div>
      </Section>
      <Section
        title="Described objects against all"
        about={`A sentence picks out ${figure(charts.described)} of ${counted(charts.objects, "object")}: the filled part of each row. Where it is short, the data set leans to easy targets.`}
      >
        <div className="charts">
          <Panel title="By size" about="pixels a side" bars={size}>
            <DescribedRows bars={size} />
          </Panel>
          <Panel title="By category" bars={category}>
            <DescribedRows bars={category} />
          </Panel>
          <Panel title="By rivals" about="others of its category in view" bars={rivals}>
            <DescribedRows bars={rivals} />
          </Panel>
        </div>
      </Section>
      <Section title="Coverage" about="Images, by how they were taken.">
        <div className="charts" style={{ "--least": "230px" } as CSSProperties}>
          {CONDITIONS.map(([name, title]) => (
            <Panel key={name} title={title} bars={charts[name]}>
              <Rows bars={charts[name]} noun="image" />
            </Panel>
          ))}
        </div>
      </Section>
    </Searched>
  );
}
