import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { v7 as uuid } from "uuid";
import { queryClient } from "../api/client";
import { projectQuery, sheetQuery } from "../api/queries";
import { rebase } from "./edits/conflicts";
import { describeChanges } from "./edits/describe";
import { discard, send, setAside, useOutbox } from "./edits/outbox";
import type { Edit } from "./edits/store";

const MOST_LISTED = 30;

/** Everything that this browser holds and the server does not. */
export function UnsavedDialog({ onClose }: { onClose: () => void }) {
  const outbox = useOutbox();
  const edits = [...outbox.setAside, ...outbox.waiting];
  return (
    <Modal opened onClose={onClose} title="Edits that the server does not have" size="lg">
      <Stack>
        {edits.slice(0, MOST_LISTED).map((edit) => (
          <Entry key={edit.id} edit={edit} />
        ))}
        {edits.length > MOST_LISTED && <Text c="dimmed">And {edits.length - MOST_LISTED} more.</Text>}
        {!edits.length && <Text c="dimmed">None. Everything is saved.</Text>}
      </Stack>
    </Modal>
  );
}

function Entry({ edit }: { edit: Edit }) {
  const { data: sheet } = useQuery({ ...sheetQuery(edit.imageId), refetchInterval: false });
  const { data: project } = useQuery({ ...projectQuery(sheet?.image.project_id ?? 0), enabled: !!sheet });
  const use = useMutation({
    mutationFn: () => queryClient.fetchQuery(sheetQuery(edit.imageId)),
    onSuccess(now) {
      send({ id: uuid(), imageId: edit.imageId, changes: rebase(edit.changes, now) });
      discard(edit);
    },
  });
  return (
    <Group wrap="nowrap" gap="xs">
      <div style={{ flex: 1, overflowWrap: "anywhere" }}>
        <Text size="xs" c="dimmed">
          {sheet?.image.name ?? `Image ${edit.imageId}`} · {edit.isSetAside ? "set aside" : "waiting"}
        </Text>
        <Text size="sm">{describeChanges(edit.changes, project?.categories ?? []).join(". ")}</Text>
      </div>
      {edit.isSetAside ? (
        <>
          <Button size="xs" variant="default" onClick={() => discard(edit)}>
            Delete
          </Button>
          <Button size="xs" loading={use.isPending} onClick={() => use.mutate()}>
            Use it
          </Button>
        </>
      ) : (
        <Button size="xs" variant="default" onClick={() => setAside(edit)}>
          Set aside
        </Button>
      )}
    </Group>
  );
}
