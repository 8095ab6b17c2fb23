import { Stack } from "@mantine/core";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { Expression, Order, Project } from "../../api/types";
import { TextLink } from "../../shell/links";
import { Pending } from "../../shell/states";
import { counted, figure } from "../../words";
import { ImageFacts } from "../bench/ImageFacts";
import { Overview } from "../bench/Overview";
import { SelectionFacts } from "../bench/SelectionFacts";
import { buttonsFor, Workbench } from "../bench/Workbench";
import { Choice } from "../Choice";
import { grown, surroundings } from "../canvas/boxes";
import type { Actions } from "../commands/commands";
import { quoted } from "../edits/describe";
import { regionsOf, sentencesAbout } from "../edits/gestures";
import { useRelease } from "../queue/leases";
import { type Item, type Queue, useQueue } from "../queue/useQueue";
import { queueActions, useQueueBench } from "../queue/useQueueBench";
import { SceneTexts } from "../SceneTexts";
import { useAddress } from "../useAddress";
import { ViewFrame } from "../ViewFrame";
import { WithProject } from "../WithProject";
import { Finished } from "./Finished";
import { foundPairs, openPairs } from "./sources";

const ROUTE = "/app/projects/$projectId/pairs";
const ORDERS: Record<Order, string> = {
  useful: "Most to learn from first",
  images: "In the order of import",
  confident: "Most confident first",
  doubtful: "Most doubtful first",
};

export function PairsView() {
  const { projectId } = useParams({ from: ROUTE });
  const queueName = useSearch({ from: ROUTE, select: ({ order, find }) => JSON.stringify([order, find]) });
  return (
    <WithProject id={projectId}>
      {(project) => <Pairs key={projectId + queueName} project={project} />}
    </WithProject>
  );
}

function Pairs({ project }: { project: Project }) {
  const navigate = useNavigate({ from: "/projects/$projectId/pairs" });
  const { order, find, image, pair } = useSearch({ from: ROUTE });
  const [source] = useState(() =>
    find ? foundPairs(project, find, image) : openPairs(project, order ?? "useful"),
  );
  const queue = useQueue(source, image ? { imageId: image, rowId: pair } : undefined);
  const { current } = queue;
  useRelease(project, find && current?.sheet.image.id);
  useAddress({
    order,
    find,
    ...(queue.isLoading ? { image, pair } : { image: current?.sheet.image.id, pair: current?.row.id }),
  });

  const actions = queueActions(project.id, queue, ({ expressionId }) => expressionId);
  if (!current) {
    return (
      <ViewFrame view="pairs" project={project} actions={actions}>
        {queue.isLoading ? (
          <Pending error={queue.error} />
        ) : (
          <Finished project={project} queue={queue} isSearch={!!find} />
        )}
      </ViewFrame>
    );
  }
  const left = queue.leftOnImage;
  return (
    <PairBench project={project} queue={queue} current={current} actions={actions}>
      {find ? (
        <p className="facts">
          <b>{figure(queue.passed)} seen</b>
          {"total" in source && ` of ${counted(Number(source.total), "hit")}`} in{" "}
          <TextLink to="/projects/$projectId/search" params={{ projectId: project.id }} search={find}>
            your search
          </TextLink>
        </p>
      ) : (
        <>
          <p className="facts">
            <b>{counted(left, "pair")} left on this image</b> · about{" "}
            {figure(Math.max(left, project.progress.open_pairs))} in the project
          </p>
          <Choice
            label="Order"
            options={ORDERS}
            value={order ?? "useful"}
            onChange={(order) => navigate({ search: { order }, replace: true })}
          />
        </>
      )}
    </PairBench>
  );
}

/** A flagged sentence is framed with its rivals, and one that names nothing here with all that it speaks of. */
function frameOf({ sheet, row: { target_ids, landmark_ids, flag, window } }: Item<Expression>) {
  if (!target_ids.length && !landmark_ids.length)
    return window ? ([window.left, window.top, window.right, window.bottom] as const) : undefined;
  if (!target_ids.length)
    return surroundings(regionsOf(sheet, landmark_ids).map(({ box }) => grown(box, 2 * box.w, 2 * box.h)));
  const named = regionsOf(sheet, [...target_ids, ...landmark_ids, ...(flag?.region_ids ?? [])]);
  return surroundings([...named.map(({ box }) => box), ...(flag?.boxes ?? [])]);
}

type Props = {
  project: Project;
  queue: Queue<Expression>;
  current: Item<Expression>;
  actions: Actions;
  children: ReactNode;
};

const BUTTONS = buttonsFor("accept", "reject", "noObject", "editText", "wordings", "category", "next");

function PairBench({ project, queue, current, actions, children }: Props) {
  const expression = current.row;
  const bench = useQueueBench(queue, current, frameOf, {
    view: "pairs",
    project,
    expression,
    targetIds: expression.target_ids,
  });
  const others = sentencesAbout(current.sheet, bench.selection).filter(({ id }) => id !== expression.id);
  return (
    <Workbench bench={bench} actions={actions} buttons={BUTTONS}>
      <Overview bench={bench} />
      <Stack p="sm" gap="xs">
        {children}
        <SelectionFacts bench={bench} />
        {others.length > 0 && <p className="facts">Also said of it: {quoted(others)}</p>}
        <p className="facts">
          Sentence: from {expression.made_by}
          {expression.prompt_version && `, prompts version ${expression.prompt_version}`}
          {expression.confidence !== null &&
            `. Confidence ${expression.confidence.toFixed(2)}, ${
              project.calibrated_on
                ? `calibrated on ${counted(project.calibrated_on, "verdict")}`
                : "uncalibrated"
            }`}
        </p>
        <ImageFacts image={current.sheet.image} />
        <SceneTexts bench={bench} />
      </Stack>
    </Workbench>
  );
}
