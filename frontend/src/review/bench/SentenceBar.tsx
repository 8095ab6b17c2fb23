import { Group, Text } from "@mantine/core";
import { IconAlertTriangle, IconCheck } from "@tabler/icons-react";
import { diffWords } from "diff";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { ApiError } from "../../api/client";
import type { Expression, Sheet } from "../../api/types";
import { TextLink } from "../../shell/links";
import { counted } from "../../words";
import { CommandButton } from "../commands/CommandButton";
import { acceptPair, addSentence } from "../edits/gestures";
import { isHalfTyped, SentenceField } from "./SentenceField";
import { type Bench, type Dialog, EDITORS } from "./useBench";

const subjectOf = ({ sheet, expression, selection }: Bench, dialog?: Dialog) =>
  `${dialog} ${sheet.image.id} ${dialog === "edit" ? expression?.id : dialog === "add" ? selection.map(({ id }) => id).sort() : ""}`;

/** The sentence in view with what is known of it, one that is offered or being written, or else `children`. */
export function SentenceBar({ bench, children }: { bench: Bench; children?: ReactNode }) {
  const { expression, offer } = bench;
  const resume = useEffectEvent(() => {
    const unfinished = EDITORS.find((editor) => isHalfTyped(subjectOf(bench, editor)));
    if (unfinished) bench.open(unfinished);
  });
  useEffect(() => resume(), []);

  if (bench.isTyping) return <Editor key={bench.dialog} bench={bench} />;
  if (offer.state) return <Offer bench={bench} {...offer.state} />;
  if (!expression) return children;
  const fix = !expression.flag?.is_provisional && expression.flag?.suggestion;
  return (
    <div>
      <p className="sentence" data-testid="sentence" aria-live="polite" dir="auto">
        {expression.text}
      </p>
      <Standing expression={expression} scope={scopeOf(bench.sheet)} />
      {fix && (
        <Group justify="center" gap="sm" mt={4} wrap="nowrap">
          <Text size="lg" className="fix" data-testid="fix">
            <WordDiff from={expression.text} to={fix} />
          </Text>
          <CommandButton name="takeFix" />
        </Group>
      )}
    </div>
  );
}

function WordDiff({ from, to }: { from: string; to: string }) {
  return diffWords(from, to).map(({ added, removed, value }, place) => {
    const Tag = added ? "ins" : removed ? "del" : "span";
    // biome-ignore lint/suspicious/noArrayIndexKey: the parts have nothing but their place
    return <Tag key={place}>{value}</Tag>;
  });
}

/** On an orthomosaic, a sentence speaks only of its window. */
export const scopeOf = ({ windows }: Sheet) => (windows.length ? "in this window" : "on this image");

function Standing({ expression, scope }: { expression: Expression; scope: string }) {
  const { flag, status, checked_by, target_ids } = expression;
  const checks = {
    meaning: `Checked against every other box ${scope}.`,
    reader: "A model found its target from these words alone.",
  };
  const { length } = target_ids;
  const targets = length !== 1 && (
    <b>{length ? `${length} targets.` : "No target: it must fit nothing here."}</b>
  );
  if (flag && !flag.is_provisional) {
    return (
      <p className="standing flagged" role="alert">
        {targets}
        <IconAlertTriangle size={16} />
        {status === "accepted" && "Accepted earlier, and now in doubt. "}
        {flag.reason}
      </p>
    );
  }
  return (
    <p className="standing">
      {targets}
      {status !== "proposed" && <b>{status === "accepted" ? "Accepted." : "Rejected."}</b>}
      {checked_by && !flag && <IconCheck size={16} color="var(--mantine-color-green-5)" />}
      {flag ? "Checking again…" : checked_by ? checks[checked_by] : "Not checked for ambiguity."}
    </p>
  );
}

function Offer({
  bench,
  kind,
  index,
  suggestions,
  error,
}: { bench: Bench } & NonNullable<Bench["offer"]["state"]>) {
  const { current } = bench.offer;
  if (!current) {
    const lacksModel = kind === "boxes" && error instanceof ApiError && error.status === 409;
    return (
      <Text ta="center" c={error ? "orange.4" : "dimmed"} role="alert">
        {error?.message ?? "Looking…"}{" "}
        {lacksModel && (
          <TextLink to="/projects/$projectId/training" params={{ projectId: bench.project.id }}>
            Go to Training
          </TextLink>
        )}
      </Text>
    );
  }
  const { found } = current;
  const isOfNothing = !(bench.expression?.target_ids ?? bench.selection).length;
  return (
    <div>
      <p className="sentence offered" data-testid="offer" aria-live="polite" dir="auto">
        {current.text}
      </p>
      <p className="standing">
        <b>
          {found ? "Box" : "Wording"} {index + 1} of {suggestions?.length}.
        </b>
        {found
          ? `Score ${found.score.toFixed(2)}, ${found.region_id ? "boxed already" : "a new box"}.`
          : isOfNothing
            ? "It fits no box here."
            : "It fits no other box here."}
      </p>
    </div>
  );
}

function Editor({ bench }: { bench: Bench }) {
  // What is being written about is fixed now, whatever the server sends meanwhile.
  const [began] = useState(bench);
  const { sheet, selection, expression, dialog } = began;
  const field = (placeholder: string, help: string, submit: (text: string) => void, initial?: string) => (
    <SentenceField
      subject={subjectOf(began, dialog)}
      initial={initial}
      placeholder={placeholder}
      help={`${help} Escape cancels.`}
      onCancel={() => bench.open(undefined)}
      onSubmit={(text) => {
        bench.open(undefined);
        submit(text);
      }}
    />
  );
  const saves = "Enter saves and accepts it.";
  if (dialog === "locate")
    return field("A sentence about one object", "Enter looks for it.", bench.offer.locate);
  if (dialog === "addNoTarget") {
    const add = (text: string) => bench.edit(addSentence([], text, bench.windowInView()));
    return field(`Words that fit nothing ${scopeOf(sheet)}`, saves, add);
  }
  if (dialog === "edit" && expression)
    return field("", saves, (text) => bench.judge(acceptPair(sheet, expression, text)), expression.text);
  const placeholder = `Words that fit the ${counted(selection.length, "selected box")} and nothing else`;
  return field(placeholder, saves, (text) => bench.edit(addSentence(selection, text)));
}
