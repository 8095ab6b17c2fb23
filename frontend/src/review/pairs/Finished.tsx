import { Button, Group, Text } from "@mantine/core";
import { useEffect, useState } from "react";
import { refreshProject } from "../../api/queries";
import type { Expression, Project } from "../../api/types";
import { Jobs } from "../../projects/Jobs";
import { ButtonLink } from "../../shell/links";
import { Notice } from "../../shell/states";
import { counted } from "../../words";
import { CommandButton } from "../commands/CommandButton";
import { useOutbox } from "../edits/outbox";
import type { Queue } from "../queue/useQueue";

type Props = { project: Project; queue: Queue<Expression>; isSearch: boolean };

function reasonOf(
  { project: { progress }, queue, isSearch }: Props,
  isSettled: boolean,
): [title: string, text: string] {
  if (isSearch) return ["That was the last hit", `You went through ${counted(queue.passed, "pair")}.`];
  const sofar = `${counted(progress.accepted_pairs, "pair")} accepted so far.`;
  if (progress.images_waiting)
    return [
      "More drafts are on their way",
      `${sofar} The next appears here as soon as its image is drafted.`,
    ];
  const others = isSettled ? progress.open_pairs - queue.skipped : 0;
  if (others > 0)
    return [
      "Colleagues have the rest",
      `${sofar} What they leave of the other ${counted(others, "pair")} appears here.`,
    ];
  return [
    "Nothing is left to review",
    `${sofar} Next, judge the other boxes in the grid, or describe the hard ones.`,
  ];
}

export function Finished(props: Props) {
  const { project, queue } = props;
  const isSaved = useOutbox((outbox) => !outbox.waiting.length);
  // The project's counts lag behind the last verdicts until they have been read again.
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    if (isSaved) refreshProject(project.id).then(() => setSettled(true));
  }, [isSaved, project.id]);
  const [title, text] = reasonOf(props, isSettled);
  return (
    <Notice title={title}>
      <Text c="dimmed">{text}</Text>
      {project.progress.images_waiting > 0 && <Jobs project={project} />}
      <Group justify="center" gap="xs">
        <CommandButton name="grid" />
        <CommandButton name="writing" />
      </Group>
      <Group>
        {queue.skipped > 0 && (
          <Button variant="default" onClick={queue.unskip}>
            Review the skipped pairs
          </Button>
        )}
        <ButtonLink to="/projects/$projectId" params={{ projectId: project.id }}>
          Go to the project
        </ButtonLink>
      </Group>
    </Notice>
  );
}
