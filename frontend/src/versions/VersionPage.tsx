import { Alert, Button, Code, Group, SimpleGrid, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { useState } from "react";
import { api, queryClient, unwrap } from "../api/client";
import type { Project } from "../api/types";
import { Jobs } from "../projects/Jobs";
import { Confirm } from "../shell/Confirm";
import { day } from "../shell/dates";
import { Figure } from "../shell/Figure";
import { Content, Frame, Section } from "../shell/Frame";
import { Notice, Pending } from "../shell/states";
import { Charts } from "../statistics/Charts";
import { may } from "../team/roles";
import { interval, percent } from "../team/shares";
import { counted, figure } from "../words";
import { Evaluations } from "./Evaluations";
import { PublishDialog } from "./PublishDialog";
import { ofVersion, type Version, versionsQuery } from "./queries";
import { SplitTable } from "./SplitTable";

export const VersionPage = () => <Frame detail="Version">{(project) => <Found project={project} />}</Frame>;

function Found({ project }: { project: Project }) {
  const { versionId } = useParams({ from: "/app/projects/$projectId/versions/$versionId" });
  const { data: versions, error } = useQuery(versionsQuery(project.id));
  if (!versions) return <Pending error={error} />;
  const version = versions.find(({ id }) => id === versionId);
  return version ? (
    <Details project={project} version={version} />
  ) : (
    <Notice title="There is no such version" />
  );
}

function Details({ project, version }: { project: Project; version: Version }) {
  const [dialog, setDialog] = useState<"export" | "delete">();
  const navigate = useNavigate();
  const close = () => setDialog(undefined);
  const { name, contents, description, purged } = version;
  const frozen = day(version.created_at);
  const remove = async () => {
    const params = ofVersion(project.id, version.id);
    await unwrap(api.DELETE("/api/projects/{project_id}/versions/{version_id}", { params }));
    await navigate({ to: "/projects/$projectId/versions", params: { projectId: project.id } });
    await queryClient.invalidateQueries(versionsQuery(project.id));
  };
  return (
    <Content
      title={`Version ${name}`}
      about={`Frozen on ${frozen} · ${version.creator} · ${version.licence}`}
      width={1300}
      tools={
        <Group gap="xs">
          {may(project, "owner") && (
            <Button variant="default" onClick={() => setDialog("delete")}>
              Delete
            </Button>
          )}
          <Button
            variant="default"
            component="a"
            target="_blank"
            href={`/api/projects/${project.id}/versions/${version.id}/card`}
          >
            Data card
          </Button>
          <Button leftSection={<IconDownload size={16} />} onClick={() => setDialog("export")}>
            Export
          </Button>
        </Group>
      }
    >
      <Jobs project={project} />
      {description && <Text style={{ whiteSpace: "pre-line", overflowWrap: "anywhere" }}>{description}</Text>}
      {purged > 0 && <Alert color="gray">Purged since it was frozen: {counted(purged, "image")}.</Alert>}
      <Figures version={version} />
      <Section title="Splits">
        <SplitTable splits={contents.splits} />
      </Section>
      <Evaluations project={project} version={version} />
      <Charts charts={contents.charts} />
      <Text size="sm" c="dimmed" style={{ overflowWrap: "anywhere" }}>
        The SHA-256 of its manifest is <Code>{version.checksum}</Code>
      </Text>
      {dialog === "export" && <PublishDialog project={project} version={version} onClose={close} />}
      {dialog === "delete" && (
        <Confirm title={`Delete version ${name}?`} verb="Delete for good" act={remove} onClose={close}>
          It can never be exported again, and its scores go with it. The project's own work stays.
        </Confirm>
      )}
    </Content>
  );
}

function Figures({ version: { contents, error_rate: errors, flagged_left_out } }: { version: Version }) {
  const { images, objects, pairs } = contents.charts;
  return (
    <SimpleGrid cols={{ base: 1, xs: 2, md: 4 }}>
      <Figure label="Images" value={figure(images)}>
        {figure(contents.complete_images)} complete, {counted(objects, "box")}
      </Figure>
      <Figure label="Pairs" value={figure(pairs)}>
        {flagged_left_out > 0 && `${figure(flagged_left_out)} more were flagged, and left out`}
      </Figure>
      <Figure label="Error rate" value={errors ? percent(errors.rate) : "Not measured"}>
        {errors
          ? `95% interval ${interval(errors)}, from ${counted(errors.of, "pair")}`
          : "No pair had had a second look"}
      </Figure>
      <Figure label="Near-identical across splits" value={figure(contents.leaks)}>
        Images with a twin in another split
      </Figure>
    </SimpleGrid>
  );
}
