import { useSessionStorage } from "@mantine/hooks";
import { TextLink } from "../shell/links";
import "./team.css";

import { Group, SegmentedControl, Stack, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useMemo, useRef, useState } from "react";
import { api, unwrap } from "../api/client";
import { refreshProject } from "../api/queries";
import type { ImageCanvas, Shape } from "../review/canvas/ImageCanvas";
import { Frame } from "../shell/Frame";
import { Notice, Pending } from "../shell/states";
import { type Action, ActionButton, useActions, viewActions } from "./actions";
import { mark, Picture } from "./Picture";
import { type Disagreement, disagreementsQuery, type Ruling } from "./queries";

export const DisagreementsPage = () => (
  <Frame detail="Disagreements" least="owner">
    {(project) => <Docket projectId={project.id} />}
  </Frame>
);

function Docket({ projectId }: { projectId: number }) {
  const [shown, show] = useState("Open");
  const [chosenId, choose] = useState<string>();
  const { data: cases, error } = useQuery(disagreementsQuery(projectId, shown === "Settled"));
  const chosen = cases?.find(({ id }) => id === chosenId) ?? cases?.[0];
  return (
    <div className="second-look">
      {chosen ? (
        <Case key={chosen.id} projectId={projectId} dispute={chosen} />
      ) : cases ? (
        <Notice title={`No ${shown.toLowerCase()} disagreement`}>
          <Text c="dimmed">
            A pair comes here when its second referee picks another object, or finds it false.
          </Text>
        </Notice>
      ) : (
        <Pending error={error} />
      )}
      <aside aria-label="Disagreements">
        <SegmentedControl data={["Open", "Settled"]} value={shown} onChange={show} fullWidth m="sm" />
        {cases?.map(({ id, text, ruling }) => (
          <UnstyledButton
            key={id}
            className="row"
            aria-pressed={id === chosen?.id}
            onClick={() => choose(id)}
          >
            {text}
            {ruling && ` (${ruling})`}
          </UnstyledButton>
        ))}
      </aside>
    </div>
  );
}

function objection({ finding, clicks, targets }: Disagreement): string {
  if (finding === "ambiguous") return "says that it could mean another object";
  if (finding === "false_detail") return "says that a detail is false";
  if (!clicks.length) return "found nothing that fits";
  return targets.length ? "picked differently" : "found something that fits, though nothing should";
}

function Case({ projectId, dispute }: { projectId: number; dispute: Disagreement }) {
  const canvas = useRef<ImageCanvas>(undefined);
  const [comment, setComment] = useSessionStorage({
    key: `rea:typing:ruling ${dispute.id} ${dispute.ruling_comment}`,
    defaultValue: dispute.ruling_comment,
    getInitialValueInEffect: false,
  });
  const settle = useMutation({
    mutationFn: (ruling: Ruling) => {
      const params = { path: { project_id: projectId, look_id: dispute.id } };
      return unwrap(
        api.PUT("/api/projects/{project_id}/disagreements/{look_id}", { params, body: { ruling, comment } }),
      );
    },
    onSuccess: () => refreshProject(projectId),
  });
  const rule = (key: string, label: string, ruling: Ruling): Action => ({
    key,
    label,
    isOff: settle.isPending,
    run: () => settle.mutate(ruling),
  });
  const rulings = [rule("a", "The pair is right", "right"), rule("x", "It is wrong: reject it", "wrong")];
  useActions([...rulings, ...viewActions(() => canvas.current)]);

  const shapes = useMemo<Shape[]>(
    () => [
      ...dispute.targets.map(
        (box, place) =>
          ({ id: `${place}`, box, role: "rival", colour: "", isDraft: false, label: "Target" }) as const,
      ),
      ...dispute.clicks.map((spot, place) => mark(dispute, spot, place, dispute.referee_name)),
    ],
    [dispute],
  );
  const params = { projectId, imageId: dispute.image_id };
  return (
    <>
      <Picture ref={canvas} pair={dispute} shapes={shapes} />
      <Stack component="footer" p="sm" gap="xs" ta="center">
        <h1 className="sentence" dir="auto" style={{ fontWeight: 400 }}>
          {dispute.text}
        </h1>
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          {dispute.first_referee_name ? `${dispute.first_referee_name} accepted it` : "It was imported"}.{" "}
          {dispute.referee_name} {objection(dispute)}
          {dispute.comment ? `: “${dispute.comment}”` : "."}{" "}
          <TextLink
            to="/projects/$projectId/images/$imageId"
            params={params}
            search={{ pair: dispute.expression_id }}
          >
            Mend it on {dispute.image_name}
          </TextLink>
        </Text>
        <Group justify="center" gap="xs">
          {rulings.map((action) => (
            <ActionButton key={action.key} action={action} />
          ))}
          <TextInput
            aria-label="Comment"
            placeholder="Comment"
            w={280}
            maxLength={1000}
            value={comment}
            onChange={(event) => setComment(event.currentTarget.value)}
          />
        </Group>
      </Stack>
    </>
  );
}
