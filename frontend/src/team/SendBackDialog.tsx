import { Group, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { refreshJobs } from "../api/queries";
import { tell } from "../review/tell";
import { FormDialog } from "../shell/FormDialog";
import { counted } from "../words";
import { type Agreement, stintQuery } from "./queries";

type Props = { projectId: number; referee: Agreement; onClose: () => void };

/** The start of a day such as `2027-01-08`, or of one after it, in the browser's time zone. */
function midnight(date: string, daysLater = 0): string {
  const moment = new Date(`${date}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toJSON();
}

export function SendBackDialog({ projectId, referee, onClose }: Props) {
  const today = new Date().toLocaleDateString("sv"); // Swedish writes dates as ISO 8601 does.
  const [first, setFirst] = useState(today);
  const [last, setLast] = useState(today);
  const stint = { referee_id: referee.user_id, since: midnight(first), until: midnight(last, 1) };
  const { data: size, error } = useQuery({ ...stintQuery(projectId, stint), enabled: !!first && !!last });
  const send = async () => {
    await unwrap(
      api.POST("/api/projects/{project_id}/send-back", { params: ofProject(projectId), body: stint }),
    );
    tell(`The work of ${referee.name} is going back to the queue.`);
    await refreshJobs(projectId);
  };
  return (
    <FormDialog
      title={`Send back the work of ${referee.name}`}
      verb="Send back"
      isDisabled={!size?.images}
      submit={send}
      onClose={onClose}
    >
      <Text size="sm" c="dimmed">
        What they accepted, rejected or marked complete on these days waits for a verdict again. Their boxes
        and words stay, and so does whatever a colleague has judged since.
      </Text>
      <Group grow>
        <TextInput
          type="date"
          label="From"
          max={last}
          value={first}
          onChange={(event) => setFirst(event.currentTarget.value)}
        />
        <TextInput
          type="date"
          label="Up to and including"
          min={first}
          value={last}
          onChange={(event) => setLast(event.currentTarget.value)}
        />
      </Group>
      <Text role="status" mih="1lh" c={error ? "red.4" : undefined}>
        {error?.message ??
          (size &&
            `They worked on ${counted(size.images, "image")}: ${counted(size.pairs, "pair")} and ${counted(size.regions, "box")} go back.`)}
      </Text>
    </FormDialog>
  );
}
