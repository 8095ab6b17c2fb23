import { ButtonLink } from "../shell/links";
import { type Answer, useAnswer } from "./useAnswer";
import "./team.css";

import { Group, Stack, Text, TextInput } from "@mantine/core";
import { IconFocus2 } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef, useState } from "react";
import type { ImageCanvas } from "../review/canvas/ImageCanvas";
import { prefetch } from "../review/canvas/tiles";
import { isComposing } from "../review/commands/keys";
import { Frame } from "../shell/Frame";
import { Notice, Pending } from "../shell/states";
import { type Action, ActionButton, useActions, viewActions } from "./actions";
import { boundsOf, mark, Picture } from "./Picture";
import { type BlindPair, type Finding, qualityQuery, type Spot, secondLooksQuery } from "./queries";
import { capped, percent } from "./shares";

export const SecondLookPage = () => (
  <Frame detail="Second look" least="referee">
    {(project) => <Queue projectId={project.id} />}
  </Frame>
);

function Queue({ projectId }: { projectId: number }) {
  const { data: pairs, error, isFetching } = useQuery(secondLooksQuery(projectId));
  const { data: quality } = useQuery(qualityQuery(projectId));
  const answer = useAnswer(projectId);
  const [pair, next] = pairs ?? [];
  useEffect(() => next && prefetch(next.image, boundsOf(next)), [next]);

  if (pair) return <Question pair={pair} answer={answer} waiting={quality?.waiting_for_you} />;
  if (!pairs || error || isFetching) return <Pending error={error} />;
  return (
    <Notice
      title={quality?.waiting_for_you ? "Colleagues have the rest" : "No pair waits for your second look"}
    >
      <Text c="dimmed">
        {quality && `A random ${percent(quality.share)} of the pairs that others accept come here. `}
        You get the sentence alone, and find its target. That measures how right the data set is.
      </Text>
      <ButtonLink to="/projects/$projectId/quality" params={{ projectId }} variant="default">
        See the error rate
      </ButtonLink>
    </Notice>
  );
}

type Props = { pair: BlindPair; answer: ReturnType<typeof useAnswer>; waiting?: number };

function Question({ pair, answer, waiting }: Props) {
  const canvas = useRef<ImageCanvas>(undefined);
  const field = useRef<HTMLInputElement>(null);
  const [hasCrosshair, setCrosshair] = useState(false);
  const { kept, isGiven } = answer;
  const draft = useMemo(
    () => (kept?.id === pair.id ? kept : { id: pair.id, clicks: [], comment: "" }),
    [kept, pair.id],
  );
  const { clicks, comment } = draft;
  const write = (changes: Partial<Answer>) => isGiven || answer.write({ ...draft, ...changes });

  const say = (key: string, label: string, finding: Finding, isApt: boolean): Action => ({
    key,
    label,
    isOff: !isApt || isGiven,
    run: () => write({ finding }),
  });
  const isTrue = say("a", "Every detail is true", "true", clicks.length > 0);
  const others = [
    say("x", "A detail is false", "false_detail", clicks.length > 0),
    say("m", "It could mean another", "ambiguous", true),
    say("n", "Nothing fits", "true", !clicks.length),
    { key: "escape", label: "Clear", isOff: !clicks.length || isGiven, run: () => write({ clicks: [] }) },
  ];
  const click = (spot: Spot, isAdding: boolean) => write({ clicks: [...(isAdding ? clicks : []), spot] });
  const clickMiddle = (isAdding: boolean) => {
    const middle = canvas.current?.middleBox;
    if (middle && hasCrosshair) click({ x: middle.cx, y: middle.cy }, isAdding);
    setCrosshair(true);
  };
  useActions([
    isTrue,
    ...others,
    { key: "c", run: () => field.current?.focus() },
    { key: "p", run: () => clickMiddle(false) },
    { key: "shift+p", run: () => clickMiddle(true) },
    ...viewActions(
      () => canvas.current,
      () => setCrosshair(true),
    ),
  ]);

  const shapes = useMemo(
    () =>
      clicks.map((spot, place) => mark(pair, spot, place, clicks.length > 1 ? `${place + 1}` : "Your pick")),
    [pair, clicks],
  );
  return (
    <div className="second-look">
      <Picture
        ref={canvas}
        pair={pair}
        shapes={shapes}
        onPoint={([x, y], intent) => {
          setCrosshair(false);
          if (intent !== "cut") click({ x, y }, intent === "add");
        }}
      >
        {hasCrosshair && <IconFocus2 className="crosshair" size={36} stroke={1.5} />}
      </Picture>
      <Stack component="footer" p="sm" gap="xs">
        <h1 className="sentence" aria-live="polite" dir="auto" style={{ fontWeight: 400 }}>
          {pair.text}
        </h1>
        <Group justify="center" gap="xs">
          <ActionButton action={isTrue} variant="filled" />
          {others.map((action) => (
            <ActionButton key={action.key} action={action} />
          ))}
          <TextInput
            ref={field}
            aria-label="Comment"
            placeholder="Comment (C)"
            w={240}
            maxLength={1000}
            value={comment}
            onChange={(event) => write({ comment: event.currentTarget.value })}
            onKeyDown={({ key, nativeEvent, currentTarget }) =>
              !isComposing(nativeEvent) && ["Enter", "Escape"].includes(key) && currentTarget.blur()
            }
          />
        </Group>
        <Text size="sm" c="dimmed" ta="center">
          {answer.isDelayed
            ? "Your answer is not saved yet: kept in this browser"
            : hasCrosshair
              ? "Arrows move the sight, + and − zoom, P picks what is under it, Shift+P adds another"
              : "Click what the sentence means, and Shift-click if it names several. Then say whether it is true"}
          {!!waiting && ` · ${capped(waiting)} left`}
        </Text>
      </Stack>
    </div>
  );
}
