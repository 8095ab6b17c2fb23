import { Button, Group, Modal, Stack, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ApiError } from "../api/client";
import { projectQuery, sheetQuery } from "../api/queries";
import { type Changes, isSame, rebase } from "./edits/changes";
import { describeChange, describeValue } from "./edits/describe";
import { amend } from "./edits/history";
import { resolveRefusal, useOutbox, type Waiting } from "./edits/outbox";

/** An edit that the server turned down, beside the newer values that it met. The referee decides. */
export function RefusalDialog() {
  const { waiting, refusal } = useOutbox();
  return refusal && waiting[0] ? <Dialog key={waiting[0].id} edit={waiting[0]} refusal={refusal} /> : null;
}

function Dialog({ edit, refusal }: { edit: Waiting; refusal: ApiError }) {
  const { data: sheet } = useQuery(sheetQuery(edit.imageId));
  const { data: project } = useQuery({ ...projectQuery(sheet?.image.project_id ?? 0), enabled: !!sheet });
  const categories = project?.categories ?? [];
  const rebased = refusal.status === 409 && sheet ? rebase(edit.changes, sheet) : [];
  const clashes = rebased.flatMap((change, index) => {
    const [seen, mine] = [edit.changes[index]?.before, change.after].map(
      (fields) => new Map(Object.entries(fields ?? {})),
    );
    return Object.entries(change.before ?? {})
      .filter(([field, value]) => !isSame(value, seen?.get(field)))
      .map(([field, value]) => ({
        theirs: describeValue(field, value, categories),
        mine: change.after ? describeValue(field, mine?.get(field), categories) : "removed",
      }));
  });
  const resolve = (changes?: Changes) => {
    amend(edit.changes, changes);
    resolveRefusal(changes);
  };

  return (
    <Modal
      opened
      onClose={() => {}}
      withCloseButton={false}
      size="lg"
      title={clashes.length ? "Someone changed this first" : "This edit could not be saved"}
    >
      <Stack>
        <Text data-autofocus tabIndex={-1} style={{ outline: "none" }}>
          {sheet && `${sheet.image.name}: `}
          {refusal.message}
        </Text>
        {clashes.length ? (
          <Table
            layout="fixed"
            withTableBorder
            withColumnBorders
            data={{ head: ["Now", "Yours"], body: clashes.map(({ theirs, mine }) => [theirs, mine]) }}
          />
        ) : (
          <Text c="dimmed" lineClamp={6}>
            {edit.changes
              .map((change) => describeChange(change, categories))
              .filter(Boolean)
              .join(". ")}
          </Text>
        )}
        <Group justify="end">
          <Button variant="default" onClick={() => resolve()}>
            {clashes.length ? "Keep theirs" : "Discard it"}
          </Button>
          <Button onClick={() => resolve(clashes.length ? rebased : edit.changes)}>
            {clashes.length ? "Use mine" : "Try again"}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
