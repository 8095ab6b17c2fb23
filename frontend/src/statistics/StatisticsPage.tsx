import { Alert, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { CSSProperties } from "react";
import type { Project } from "../api/types";
import { Figure } from "../shell/Figure";
import { Content, Frame } from "../shell/Frame";
import { Notice, Pending } from "../shell/states";
import { counted, figure } from "../words";
import { Columns, Searched } from "./bars";
import { Charts, Panel } from "./Charts";
import { Flights } from "./Flights";
import { type Bar, type Statistics, statisticsQuery } from "./queries";

export const StatisticsPage = () => (
  <Frame detail="Statistics">{(project) => <Overview project={project} />}</Frame>
);

function Overview({ project }: { project: Project }) {
  const { data: statistics, error } = useQuery(statisticsQuery(project.id));
  if (!statistics) return <Pending error={error} />;
  if (!project.progress.images) {
    return (
      <Notice title="Nothing to count yet">
        <Text c="dimmed">Charts appear once the project has images.</Text>
      </Notice>
    );
  }
  return (
    <Content title="Statistics" width={1900}>
      {statistics.images_uncounted > 0 && (
        <Alert color="gray" py="xs">
          Still counting: the charts are behind on {counted(statistics.images_uncounted, "image")}.
        </Alert>
      )}
      <Pace project={project} statistics={statistics} />
      <Charts charts={statistics.charts} projectId={project.id} />
      <Flights project={project} />
    </Content>
  );
}

const duration = (hours: number) =>
  hours < 1.5 ? counted(Math.ceil(60 * hours), "minute") : counted(Math.round(hours), "hour");

const dated = (bar: Bar) => ({
  ...bar,
  label: new Date(`${bar.label}T00:00`).toLocaleDateString("en-GB", { day: "numeric", month: "short" }),
});
const everyFifth = ({ label }: Bar, place: number) => (place % 5 === 4 ? label : "");

function Pace({ project, statistics }: { project: Project; statistics: Statistics }) {
  const { images, images_complete, images_waiting, accepted_pairs, open_pairs } = project.progress;
  const { pairs_an_hour, hours_left, days } = statistics;
  return (
    <Stack gap={14}>
      <SimpleGrid cols={{ base: 2, md: 4 }} spacing={14}>
        <Tally
          label="Pairs accepted"
          done={accepted_pairs}
          total={accepted_pairs + open_pairs}
          rest="to review"
        />
        <Tally label="Images complete" done={images_complete} total={images} rest="to go" />
        <Figure
          label="Pairs an hour"
          value={pairs_an_hour ? figure(Math.round(pairs_an_hour)) : "Not known yet"}
        >
          Of one referee at work, breaks left out.
        </Figure>
        <Figure
          label="Time left"
          value={!open_pairs ? "None" : hours_left ? duration(hours_left) : "Not known yet"}
        >
          For one referee, on the open pairs.
          {images_waiting > 0 && ` Drafts are still to come for ${counted(images_waiting, "image")}.`}
        </Figure>
      </SimpleGrid>
      <Searched value={project.id}>
        <div className="charts" style={{ "--height": "130px" } as CSSProperties}>
          <Panel title="Pairs accepted a day" about="in the last 30 days" bars={days}>
            <Columns bars={days.map(dated)} noun="pair" tick={everyFifth} />
          </Panel>
        </div>
      </Searched>
    </Stack>
  );
}

const Tally = ({
  label,
  done,
  total,
  rest,
}: {
  label: string;
  done: number;
  total: number;
  rest: string;
}) => (
  <Figure label={label} value={figure(done)}>
    <Progress value={total ? (100 * done) / total : 0} color="cyan.5" size="sm" mb={6} aria-label={label} />
    {figure(total - done)} {rest}
  </Figure>
);
