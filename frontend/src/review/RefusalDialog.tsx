import { Button, Group, Modal, Stack, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ApiError } from "../api/client";
import { projectQuery, sheetQuery } from "../api/queries";
import type { Box, Image } from "../api/types";
import { Crop } from "./Crop";
import { besideTheirs, type Clash, clashesOf, rebase, uncontested } from "./edits/conflicts";
import { describeChanges, describeValue } from "./edits/describe";
import { amend, setAside, useOutbox } from "./edits/outbox";
import type { Edit } from "./edits/store";

const MOST_SHOWN = 8;

/** An edit that the server turned down, beside the newer values that it met. The referee decides. */
export function RefusalDialog() {
  const edit = useOutbox(({ waiting, refusals }) => waiting.find(({ id }) => refusals[id]));
  const refusal = useOutbox(({ refusals, isDecidingLater }) => !isDecidingLater && edit && refusals[edit.id]);
  return edit && refusal ? <Dialog key={edit.id} edit={edit} refusal={refusal} /> : null;
}

function Dialog({ edit, refusal }: { edit: Edit; refusal: ApiError }) {
  const { data: sheet } = useQuery(sheetQuery(edit.imageId));
  const { data: project } = useQuery({ ...projectQuery(sheet?.image.project_id ?? 0), enabled: !!sheet });
  const categories = project?.categories ?? [];
  const now = refusal.status === 409 ? sheet : undefined;
  const clashes = now ? clashesOf(edit.changes, now) : [];
  const both = now && besideTheirs(edit.changes, now);
  const cell = (image: Image, { field }: Clash, value: unknown) => (
    <>
      {field === "box" && !!value && <Crop image={image} box={value as Box} style={{ width: 150 }} />}
      {value === undefined ? "removed" : describeValue(field, value, categories)}
    </>
  );

  return (
    <Modal
      opened
      onClose={() => useOutbox.setState({ isDecidingLater: true })}
      closeButtonProps={{ "aria-label": "Decide later" }}
      closeOnClickOutside={false}
      size="lg"
      title={clashes.length ? "Someone changed this first" : "This edit could not be saved"}
    >
      <Stack style={{ overflowWrap: "anywhere" }}>
        {/* It takes the focus, so that the referee's next key chooses nothing by accident. */}
        <Text data-autofocus tabIndex={-1} style={{ outline: "none" }}>
          {sheet && `${sheet.image.name}: `}
          {refusal.message}
        </Text>
        <Text size="sm" c="dimmed" lineClamp={4}>
          Your edit: {describeChanges(edit.changes, categories).join(". ")}
        </Text>
        {now && clashes.length > 0 && (
          <Table
            layout="fixed"
            withTableBorder
            withColumnBorders
            data={{
              head: ["Theirs", "Yours"],
              body: clashes
                .slice(0, MOST_SHOWN)
                .map((clash) => [cell(now.image, clash, clash.theirs), cell(now.image, clash, clash.mine)]),
              caption: clashes.length > MOST_SHOWN ? `And ${clashes.length - MOST_SHOWN} more.` : undefined,
            }}
          />
        )}
        <Text size="sm" c="dimmed">
          {clashes.length > 0 && "Theirs stays in the image's history. "}
          If you set yours aside, it stays in this browser, under “set aside” at the top of the page.
        </Text>
        <Group justify="end">
          <Button
            variant="default"
            onClick={() => setAside(edit, now && clashes.length ? uncontested(edit.changes, now) : [])}
          >
            {clashes.length ? "Keep theirs" : "Set it aside"}
          </Button>
          {both && (
            <Button variant="default" onClick={() => amend(edit, both)}>
              Keep both
            </Button>
          )}
          <Button onClick={() => amend(edit, now ? rebase(edit.changes, now) : edit.changes)}>
            {clashes.length ? "Use mine" : "Try again"}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
