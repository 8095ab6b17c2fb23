import { Button, Group, NumberInput, SimpleGrid, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { jobsQuery } from "../api/queries";
import type { Project } from "../api/types";
import { useRequest } from "../api/useRequest";
import { Jobs } from "../projects/Jobs";
import { Figure } from "../shell/Figure";
import { Content, Frame, Section } from "../shell/Frame";
import { ButtonLink } from "../shell/links";
import { Pending } from "../shell/states";
import { counted, figure } from "../words";
import { type Agreement, agreementQuery, type Quality, qualityQuery, type Share } from "./queries";
import { may } from "./roles";
import { SendBackDialog } from "./SendBackDialog";
import { capped, interval, percent } from "./shares";

export const QualityPage = () => (
  <Frame detail="Quality">{(project) => <Overview project={project} />}</Frame>
);

function Overview({ project }: { project: Project }) {
  const { data: quality, error } = useQuery(qualityQuery(project.id));
  const { data: jobs } = useQuery(jobsQuery(project.id));
  const isSendingBack = jobs?.some(({ kind, status }) => kind === "send_back" && status !== "done");
  if (!quality) return <Pending error={error} />;
  const { error_rate: errors, share, waiting, waiting_for_you, disagreements } = quality;
  const params = { projectId: project.id };
  return (
    <Content
      title="Quality"
      about={`A random ${percent(share)} of the accepted pairs go to a second referee, who sees the sentence and must find its target.`}
      width={1100}
    >
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <Figure label="Measured error rate" value={errors ? percent(errors.rate) : "Not measured"}>
          {errors
            ? `95% interval: ${interval(errors)}. ${figure(errors.count)} of ${counted(errors.of, "pair")}.`
            : "It appears with the first second look."}
        </Figure>
        <Figure
          label="Waiting for a second look"
          value={capped(waiting)}
          action={
            may(project, "referee") &&
            waiting_for_you > 0 && (
              <ButtonLink to="/projects/$projectId/second-look" params={params}>
                Look at {capped(waiting_for_you)}
              </ButtonLink>
            )
          }
        >
          No one is given a pair that they accepted themselves.
        </Figure>
        <Figure
          label="Open disagreements"
          value={figure(disagreements)}
          action={
            may(project, "owner") && (
              <ButtonLink
                to="/projects/$projectId/quality/disagreements"
                params={params}
                variant={disagreements ? "filled" : "default"}
              >
                {disagreements ? "Settle them" : "See settled ones"}
              </ButtonLink>
            )
          }
        >
          Each counts as an error until an owner rules that the pair is right.
        </Figure>
      </SimpleGrid>
      {may(project, "owner") && (
        <>
          {isSendingBack && <Jobs project={project} />}
          <Referees projectId={project.id} />
          <Sampling projectId={project.id} quality={quality} />
        </>
      )}
    </Content>
  );
}

function Referees({ projectId }: { projectId: number }) {
  const { data: referees, error } = useQuery(agreementQuery(projectId));
  const [chosen, choose] = useState<Agreement>();
  if (!referees) return <Pending error={error} />;
  return (
    <Section title="Agreement by referee" about="With 95% intervals. Only owners see this.">
      <Table verticalSpacing="sm">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Referee</Table.Th>
            <Table.Th>Their pairs confirmed</Table.Th>
            <Table.Th>Ruled wrong</Table.Th>
            <Table.Th>Their second looks that agree</Table.Th>
            <Table.Th colSpan={2}>Overruled</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {referees.map((referee) => (
            <Table.Tr key={referee.user_id}>
              <Table.Td style={{ overflowWrap: "anywhere" }}>{referee.name}</Table.Td>
              <ShareCell share={referee.agreed} />
              <Table.Td>{referee.agreed && figure(referee.wrong)}</Table.Td>
              <ShareCell share={referee.agreeing} />
              <Table.Td>{referee.agreeing && figure(referee.overruled)}</Table.Td>
              <Table.Td ta="right">
                <Button size="compact-sm" variant="default" onClick={() => choose(referee)}>
                  Send work back
                </Button>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {chosen && <SendBackDialog projectId={projectId} referee={chosen} onClose={() => choose(undefined)} />}
    </Section>
  );
}

const ShareCell = ({ share }: { share: Share | null }) => (
  <Table.Td>
    {share && `${percent(share.rate)} of ${figure(share.of)} `}
    <Text span inherit c="dimmed">
      {share ? `(${interval(share)})` : "None yet"}
    </Text>
  </Table.Td>
);

function Sampling({ projectId, quality }: { projectId: number; quality: Quality }) {
  const stored = Number((100 * quality.share).toFixed(2));
  const [typed, setTyped] = useState<number | string>(stored);
  const request = useRequest(projectId);
  const body = { share: Number(typed) / 100 };
  return (
    <Section title="Sample" about="About 400 second looks measure an error rate of 5% to within 2 points.">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          request(() =>
            unwrap(api.PUT("/api/projects/{project_id}/sampling", { params: ofProject(projectId), body })),
          );
        }}
      >
        <Group align="end">
          <NumberInput
            label="Share of accepted pairs"
            w={180}
            min={0}
            max={100}
            decimalScale={2}
            suffix="%"
            hideControls
            value={typed}
            onChange={setTyped}
          />
          <Button type="submit" variant="default" disabled={typed === "" || typed === stored}>
            Save
          </Button>
        </Group>
      </form>
    </Section>
  );
}
