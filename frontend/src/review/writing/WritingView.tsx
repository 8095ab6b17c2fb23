import { Button, Stack, Text } from "@mantine/core";
import { useParams, useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { api, ofProject, unwrap } from "../../api/client";
import type { Project, Region } from "../../api/types";
import { Notice, Pending } from "../../shell/states";
import { counted } from "../../words";
import { ImageFacts } from "../bench/ImageFacts";
import { Overview } from "../bench/Overview";
import { SelectionFacts } from "../bench/SelectionFacts";
import { scopeOf } from "../bench/SentenceBar";
import { SentenceField } from "../bench/SentenceField";
import { Workbench } from "../bench/Workbench";
import { surroundings } from "../canvas/boxes";
import { CommandButton } from "../commands/CommandButton";
import type { Actions } from "../commands/commands";
import { addSentence, changeRegions, stands } from "../edits/gestures";
import { useRelease } from "../queue/leases";
import { type Item, type Queue, type Source, useQueue } from "../queue/useQueue";
import { queueActions, useQueueBench } from "../queue/useQueueBench";
import { useAddress } from "../useAddress";
import { ViewFrame } from "../ViewFrame";
import { WithProject } from "../WithProject";

const ROUTE = "/app/projects/$projectId/writing";

export function WritingView() {
  const { projectId } = useParams({ from: ROUTE });
  return (
    <WithProject id={projectId}>{(project) => <Writing key={projectId} project={project} />}</WithProject>
  );
}

const undescribed = (project: Project): Source<Region> => ({
  async images({ keep, skip, limit }) {
    const body = { keep, skip, limit };
    const request = api.POST("/api/projects/{project_id}/writing", { params: ofProject(project.id), body });
    return (await unwrap(request)).image_ids;
  },
  waitingOn({ regions, expressions }) {
    // The server's word lags behind edits that are still on their way.
    const single = expressions.filter(
      ({ status, target_ids }) => status === "accepted" && target_ids.length === 1,
    );
    const described = new Set(single.flatMap(({ target_ids }) => target_ids));
    return regions.filter(
      (region) =>
        region.needs_sentence && stands(region) && !region.is_indescribable && !described.has(region.id),
    );
  },
  find: ({ regions }, id) => regions.find((region) => region.id === id),
});

function Writing({ project }: { project: Project }) {
  const { image, region } = useSearch({ from: ROUTE });
  const [source] = useState(() => undescribed(project));
  const queue = useQueue(source, image ? { imageId: image, rowId: region } : undefined);
  const { current } = queue;
  useRelease(project);
  useAddress(
    queue.isLoading ? { image, region } : { image: current?.sheet.image.id, region: current?.row.id },
  );
  const actions = queueActions(project.id, queue, ({ regionId }) => regionId);
  if (current) return <WritingBench project={project} queue={queue} current={current} actions={actions} />;
  return (
    <ViewFrame view="writing" project={project} actions={actions}>
      {queue.isLoading ? (
        <Pending error={queue.error} />
      ) : (
        <Notice title="Nothing waits for a sentence">
          <Text c="dimmed">
            Accepted boxes come here when no sentence could be composed for them, or when their split is one
            that an owner wants written by people.
          </Text>
          {queue.skipped > 0 && (
            <Button variant="default" onClick={queue.unskip}>
              Go back to the skipped boxes
            </Button>
          )}
        </Notice>
      )}
    </ViewFrame>
  );
}

/** Wider than a pair's frame: a writer needs neighbours to speak of. */
const frameOf = ({ row: { box } }: Item<Region>) =>
  surroundings([{ ...box, w: Math.max(2 * box.w, 140), h: Math.max(2 * box.h, 140) }]);

type Props = { project: Project; queue: Queue<Region>; current: Item<Region>; actions: Actions };

function WritingBench({ project, queue, current, actions }: Props) {
  const { sheet, row: target } = current;
  const bench = useQueueBench(queue, current, frameOf, { view: "writing", project, targetIds: [target.id] });
  const name = project.categories.find(({ id }) => id === target.category_id)?.singular;
  const ofView: Actions = {
    ...actions,
    // No draft may be shown here, and a verdict on the box alone would not move the queue on.
    wordings: undefined,
    accept: undefined,
    addText: undefined,
    takeFix: undefined,
    retarget: undefined,
    editText: {
      label: "Back to the sentence",
      run: () => document.querySelector<HTMLElement>(".sentence-field")?.focus(),
    },
    reject: {
      label: "Cannot be described",
      run: () => bench.judge(changeRegions([target], { is_indescribable: true })),
    },
  };
  return (
    <Workbench
      bench={bench}
      actions={ofView}
      prompt={
        !bench.isReadOnly && (
          <SentenceField
            key={target.id}
            subject={`write ${target.id}`}
            placeholder={`Words that fit this ${name} and nothing else ${scopeOf(sheet)}`}
            help="Enter saves it and shows the next. Escape leaves the field, for the other keys."
            onSubmit={(text) => bench.judge(addSentence([target], text))}
          />
        )
      }
      buttons={
        <>
          <CommandButton name="next" shownKey="pagedown" />
          <CommandButton name="previous" shownKey="pageup" />
          <CommandButton name="reject" />
          <CommandButton name="noObject" />
          <CommandButton name="editText" />
        </>
      }
    >
      <Overview bench={bench} />
      <Stack p="sm" gap="xs">
        <p className="facts">
          <b>{counted(queue.leftOnImage, "box")} left on this image.</b> The others of its category are
          outlined above: the sentence must rule them out.
        </p>
        <SelectionFacts bench={bench} />
        <ImageFacts image={sheet.image} />
      </Stack>
    </Workbench>
  );
}
