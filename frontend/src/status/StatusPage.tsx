import { Alert, Badge, Code, Progress, SimpleGrid, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../api/client";
import type { components } from "../api/schema";
import { JOB_TITLES } from "../projects/jobTitles";
import { dayAndTime } from "../shell/dates";
import { Figure } from "../shell/Figure";
import { Content, Section } from "../shell/Frame";
import { TextLink } from "../shell/links";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";
import { figure } from "../words";

type Status = components["schemas"]["StatusRead"];

const REFRESH_SECONDS = 3;
const PURPOSES: Record<Status["queues"][number]["queue"], string> = {
  interactive: "Clicks and rewording",
  files: "Imports, exports and versions",
  batch: "Drafting",
  language: "Calls to the endpoint",
  training: "Training",
};

const gigabytes = (bytes: number) => `${(bytes / 1e9).toLocaleString("en", { maximumFractionDigits: 1 })} GB`;

/** The server's advice is also printed by `rea doctor`, so it sets commands in backticks. */
const withCode = (text: string) =>
  text.split("`").map((part, place) => (place % 2 ? <Code key={part}>{part}</Code> : part));

export function StatusPage() {
  const { data: status, error } = useQuery({
    queryKey: ["status"],
    queryFn: () => unwrap(api.GET("/api/status")),
    refetchInterval: REFRESH_SECONDS * 1000,
    retry: false,
  });
  // After a failure, the last figures would say that all is well.
  if (error || !status)
    return (
      <Page detail="Status">
        <Pending error={error} />
      </Page>
    );
  return (
    <Page detail="Status">
      <Content
        title="Status"
        about={`The server sees you at ${status.client}, over ${status.is_https ? "HTTPS" : "plain HTTP"}.`}
      >
        {status.parts.map(
          ({ part, fault }) =>
            fault && (
              <Alert key={part} color="red" title={`Down: ${part}`}>
                {withCode(fault)}
              </Alert>
            ),
        )}
        <Parts status={status} />
        <Section
          title="Queues"
          about="Each has its own workers, so nothing quick waits behind something slow."
        >
          <Queues queues={status.queues} />
        </Section>
        <Section title="Workers">
          <Workers workers={status.workers} />
        </Section>
      </Content>
    </Page>
  );
}

function Parts({ status: { parts, database, broker, workers, disk } }: { status: Status }) {
  const isDown = (name: string) => parts.some(({ part, fault }) => part === name && fault);
  const badge = (name: string) => (
    <Badge color={isDown(name) ? "red" : "teal"} variant="light">
      {isDown(name) ? "Down" : "Up"}
    </Badge>
  );
  const used = 100 * (1 - disk.free_bytes / disk.total_bytes);
  return (
    <SimpleGrid cols={{ base: 1, xs: 2, md: 4 }}>
      <Figure label="Database" value={database} action={badge("database")} />
      <Figure label="Broker" value={broker} action={badge("broker")} />
      <Figure label="Workers" value={figure(workers.length)} action={badge("workers")}>
        {figure(workers.filter((worker) => worker.job).length)} busy
      </Figure>
      <Figure label="Disk" value={gigabytes(disk.free_bytes)} action={badge("disk")}>
        <Progress value={used} color={used > 90 ? "red" : "gray"} mb={6} aria-label="Disk in use" />
        <span title={disk.folder}>free of {gigabytes(disk.total_bytes)}</span>
      </Figure>
    </SimpleGrid>
  );
}

function Queues({ queues }: Pick<Status, "queues">) {
  const count = (value: number, isBad = false) => (
    <Table.Td ta="right" c={isBad ? "red.4" : value ? undefined : "dimmed"}>
      {figure(value)}
    </Table.Td>
  );
  return (
    // The page may hold nothing else to focus, and a keyboard could then not scroll it.
    <Table aria-label="Queues" tabIndex={0}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Queue</Table.Th>
          <Table.Th>For</Table.Th>
          {["Workers", "Running", "Waiting", "Paused", "Failed in 24 h"].map((heading) => (
            <Table.Th key={heading} ta="right">
              {heading}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {queues.map((row) => (
          <Table.Tr key={row.queue}>
            <Table.Td>{row.queue}</Table.Td>
            <Table.Td c="dimmed">{PURPOSES[row.queue]}</Table.Td>
            {count(row.workers, row.workers === 0)}
            {count(row.running)}
            {count(row.queued)}
            {count(row.paused)}
            {count(row.failed_today, row.failed_today > 0)}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Workers({ workers }: Pick<Status, "workers">) {
  if (workers.length === 0) return <Text c="dimmed">None is running.</Text>;
  return (
    <Table aria-label="Workers">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Role</Table.Th>
          <Table.Th>Host and process</Table.Th>
          <Table.Th>Started</Table.Th>
          <Table.Th w="40%">Doing</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {workers.map(({ role, name, started_at, job }) => (
          <Table.Tr key={name}>
            <Table.Td>{role}</Table.Td>
            <Table.Td c="dimmed">{name}</Table.Td>
            <Table.Td c="dimmed">{dayAndTime(started_at)}</Table.Td>
            {job ? (
              <Table.Td>
                <TextLink to="/projects/$projectId" params={{ projectId: job.project_id }}>
                  {job.project}
                </TextLink>
                : {JOB_TITLES[job.kind]}
                {job.total > 0 && `, ${figure(job.done)} of ${figure(job.total)}`} (job {job.id})
              </Table.Td>
            ) : (
              <Table.Td c="dimmed">{role === "beat" ? "Keeping time" : "Idle"}</Table.Td>
            )}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
