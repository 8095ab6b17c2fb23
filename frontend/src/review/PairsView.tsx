import { Button, Group, NativeSelect, Progress, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { projectQuery, refreshProject } from "../api/queries";
import type { Expression, Order, Project, Sheet } from "../api/types";
import { Jobs } from "../projects/Jobs";
import { Page } from "../shell/Page";
import { Notice, Pending } from "../shell/states";
import { counted } from "../words";
import { CommandButton } from "./commands/CommandButton";
import { commands } from "./commands/commands";
import { pressed } from "./commands/useKeys";
import { isOpen } from "./edits/gestures";
import { undo } from "./edits/history";
import { useOutbox } from "./edits/outbox";
import { ImageFacts } from "./ImageFacts";
import { Overview } from "./Overview";
import { SceneTexts } from "./SceneTexts";
import { surroundings, useBench } from "./useBench";
import { usePairQueue } from "./usePairQueue";
import { Workbench } from "./Workbench";

const ORDERS: { value: Order; label: string }[] = [
  { value: "useful", label: "Most to learn from first" },
  { value: "images", label: "In the order of import" },
  { value: "confident", label: "Most confident first" },
  { value: "doubtful", label: "Most doubtful first" },
];

type Queue = ReturnType<typeof usePairQueue>;

export function PairsView() {
  const { projectId } = useParams({ from: "/app/projects/$projectId/pairs" });
  const { image, order = "useful" } = useSearch({ from: "/app/projects/$projectId/pairs" });
  const { data: project, error } = useQuery(projectQuery(projectId));
  const queue = usePairQueue(projectId, order, image);
  if (project && queue.current) return <PairBench project={project} queue={queue} {...queue.current} />;
  return (
    <Page project={project}>
      {project && !queue.isLoading ? (
        <Finished project={project} queue={queue} />
      ) : (
        <Pending error={error ?? queue.error} />
      )}
    </Page>
  );
}

type Props = { project: Project; queue: Queue; sheet: Sheet; expression: Expression };

function PairBench({ project, queue, sheet, expression }: Props) {
  const navigate = useNavigate({ from: "/projects/$projectId/pairs" });
  const [pick, setPick] = useState<{ expressionId: string; ids?: readonly string[] }>();
  const bench = useBench({
    view: "pairs",
    project,
    sheet,
    expression,
    picked: pick?.expressionId === expression.id ? pick.ids : undefined,
    select: (ids) => setPick({ expressionId: expression.id, ids }),
    judge: queue.judge,
    step: queue.step,
    stepImage: queue.stepImage,
    revisit: ({ imageId, expressionId }, { isUndone }) => {
      setPick(undefined);
      queue.goTo({ imageId, expressionId: isUndone ? expressionId : undefined });
    },
  });

  const frame = useEffectEvent(() => {
    const named = [...expression.target_ids, ...expression.landmark_ids];
    const boxes = sheet.regions.filter(({ id }) => named.includes(id)).map((region) => region.box);
    bench.canvas?.fit(boxes.length ? surroundings(boxes) : undefined);
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each pair is framed once, and then left to the referee
  useLayoutEffect(() => frame(), [bench.canvas, expression.id]);

  const left = sheet.expressions.filter(isOpen).length;
  const [target] = bench.selection;
  return (
    <Workbench
      bench={bench}
      sideWidth="clamp(320px, 33vw, 760px)"
      buttons={
        <>
          <CommandButton bench={bench} name="accept" variant="filled" />
          {(["reject", "noObject", "editText", "category", "merge", "draw", "point", "next"] as const).map(
            (name) => (
              <CommandButton key={name} bench={bench} name={name} />
            ),
          )}
        </>
      }
    >
      <Overview bench={bench} />
      <Stack p="md" gap="xs">
        <Text size="sm">
          {counted(left, "pair")} left on this image
          <Text span c="dimmed" inherit>
            {" "}
            · about {Math.max(left, project.progress.open_pairs).toLocaleString("en")} in the project
          </Text>
        </Text>
        <Progress
          value={100 * (1 - left / (sheet.expressions.length || 1))}
          size="sm"
          aria-label="Judged on this image"
        />
        <NativeSelect
          size="xs"
          aria-label="Order"
          data={ORDERS}
          value={queue.order}
          onChange={({ currentTarget }) => {
            currentTarget.blur(); // Else it would take the next keys.
            navigate({ search: { order: currentTarget.value as Order }, replace: true }).then(queue.restart);
          }}
        />
        {expression.confidence !== null && (
          <Text size="sm">
            Confidence {expression.confidence.toFixed(2)}
            <Text span c="dimmed" inherit>
              {project.calibrated_on
                ? ` · calibrated on ${counted(project.calibrated_on, "verdict")}`
                : " · uncalibrated"}
            </Text>
          </Text>
        )}
        <Text size="xs" c="dimmed">
          Sentence: from {expression.made_by}
          {expression.prompt_version && `, prompts version ${expression.prompt_version}`}
        </Text>
        {target && (
          <Text size="xs" c="dimmed">
            Box: {target.status}, from {target.made_by}
            {target.score !== null && `, score ${target.score.toFixed(2)}`}
          </Text>
        )}
        <ImageFacts image={sheet.image} />
        <SceneTexts bench={bench} />
      </Stack>
    </Workbench>
  );
}

function Finished({ project, queue }: { project: Project; queue: Queue }) {
  const isSaved = useOutbox((outbox) => !outbox.waiting.length);
  useEffect(() => {
    if (isSaved) refreshProject(project.id);
  }, [isSaved, project.id]);
  useWindowEvent("keydown", (event) => {
    const key = pressed(event) ?? "";
    const step = commands.undo.keys.includes(key) && undo(project.id);
    if (step) queue.goTo(step);
    else if (commands.previous.keys.includes(key)) queue.step(-1);
  });
  const { images_waiting, accepted_pairs } = project.progress;
  return (
    <Notice title={images_waiting ? "More drafts are on their way" : "Nothing is left to review"}>
      <Text c="dimmed">
        {counted(accepted_pairs, "pair")} accepted so far.{" "}
        {images_waiting
          ? "The next appears here as soon as its image is drafted."
          : "Next, export them, or open an image to check its other boxes and mark it complete."}
      </Text>
      {images_waiting > 0 && <Jobs project={project} />}
      <Group>
        {queue.skipped > 0 && (
          <Button variant="default" onClick={queue.unskip}>
            Review the skipped pairs
          </Button>
        )}
        <Button
          renderRoot={(props) => (
            <Link to="/projects/$projectId" params={{ projectId: project.id }} {...props} />
          )}
        >
          Go to the project
        </Button>
      </Group>
    </Notice>
  );
}
