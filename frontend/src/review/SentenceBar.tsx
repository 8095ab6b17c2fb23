import { Group, Text, TextInput } from "@mantine/core";
import { IconAlertTriangle, IconCheck } from "@tabler/icons-react";
import { diffWords } from "diff";
import { useState } from "react";
import type { Expression } from "../api/types";
import { CommandButton } from "./commands/CommandButton";
import { acceptPair, addSentence } from "./edits/gestures";
import type { Bench } from "./useBench";

/** The sentence in view with what is known of it, or the field in which one is being written. */
export function SentenceBar({ bench }: { bench: Bench }) {
  const { expression, dialog } = bench;
  if (dialog === "edit" || dialog === "add") return <Editor bench={bench} />;
  if (!expression) return null;
  const fix = !expression.flag?.is_provisional && expression.flag?.suggestion;
  return (
    <div>
      <p className="sentence" data-testid="sentence">
        {expression.text}
      </p>
      <Group justify="center" gap={6} mih={22}>
        <Standing expression={expression} />
      </Group>
      {fix && (
        <Group justify="center" gap="sm" mt={4} wrap="nowrap">
          <Text size="lg" className="fix" data-testid="fix">
            <WordDiff from={expression.text} to={fix} />
          </Text>
          <CommandButton bench={bench} name="takeFix" flex="none" />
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

const CHECKS = {
  meaning: "Checked against every other box on this image.",
  reader: "A model found its target from these words alone.",
};

function Standing({ expression: { flag, status, checked_by } }: { expression: Expression }) {
  if (flag && !flag.is_provisional) {
    return (
      <>
        <IconAlertTriangle size={16} color="var(--mantine-color-orange-4)" />
        <Text size="sm" c="orange.4" role="alert">
          {status === "accepted" ? "Accepted earlier, and now in doubt. " : ""}
          {flag.reason}
        </Text>
      </>
    );
  }
  const verdict = { proposed: "", accepted: "Accepted. ", rejected: "Rejected. " }[status];
  return (
    <>
      {checked_by && !flag && <IconCheck size={16} color="var(--mantine-color-green-5)" />}
      <Text size="sm" c="dimmed">
        {verdict}
        {flag ? "Checking again…" : checked_by ? CHECKS[checked_by] : "Not checked for ambiguity."}
      </Text>
    </>
  );
}

function Editor({ bench }: { bench: Bench }) {
  // What is being written about is fixed now, whatever the server sends meanwhile.
  const [{ sheet, selection, expression, dialog }] = useState(bench);
  const edited = dialog === "edit" ? expression : undefined;
  const [text, setText] = useState(edited?.text ?? "");
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const line = text.trim().replace(/\s+/g, " ");
        if (!line) return;
        bench.open(undefined);
        if (edited) bench.judge(acceptPair(sheet, edited, line));
        else bench.edit(addSentence(selection, line));
      }}
    >
      <TextInput
        size="xl"
        autoFocus
        maxLength={1000}
        aria-label="Sentence"
        placeholder="Words that fit the selected boxes and nothing else"
        value={text}
        onChange={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) =>
          event.key === "Escape" && !event.nativeEvent.isComposing && bench.open(undefined)
        }
      />
      <Text size="sm" c="dimmed" ta="center" mt={6}>
        Enter saves and accepts it. Escape cancels.
      </Text>
    </form>
  );
}
