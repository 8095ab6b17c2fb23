import { Button } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { refreshProject } from "../api/queries";
import { Confirm } from "../shell/Confirm";
import { counted } from "../words";

type Props = { projectId: number; imageIds: number[]; onDone: () => void };

/** Deleting can be undone from the trash, so only purging asks first. */
export function RemoveImages({ projectId, imageIds, onDone }: Props) {
  const [isAsking, setAsking] = useState(false);
  const images = counted(imageIds.length, "image");
  const send = async (action: "trash" | "purge", message: string) => {
    const options = { params: ofProject(projectId), body: { image_ids: imageIds } };
    await unwrap(api.POST(`/api/projects/{project_id}/${action}`, options));
    notifications.show({ message });
    onDone();
    await refreshProject(projectId);
  };
  const trash = useMutation({
    mutationFn: () =>
      send("trash", `Deleted ${images}. For 30 days, More > Deleted images can restore them.`),
  });
  return (
    <>
      <Button
        variant="default"
        disabled={!imageIds.length}
        loading={trash.isPending}
        onClick={() => trash.mutate()}
      >
        Delete
      </Button>
      <Button variant="default" disabled={!imageIds.length} onClick={() => setAsking(true)}>
        Purge
      </Button>
      {isAsking && (
        <Confirm
          title={`Purge ${images}?`}
          verb="Purge for good"
          act={() => send("purge", `Purged ${images}.`)}
          onClose={() => setAsking(false)}
        >
          The files, boxes, sentences and history are removed, from every version too. This cannot be undone.
        </Confirm>
      )}
    </>
  );
}
