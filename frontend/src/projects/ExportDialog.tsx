import { Alert, Button, Checkbox, Modal, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ofProject, unwrap } from "../api/client";
import { useOutbox } from "../review/edits/outbox";
import { counted } from "../words";

const OPTIONS = {
  complete_only: ["Complete images only", "For detectors, which take an unboxed object for background."],
  include_proposed: ["Include drafts", "Adds what nobody has judged yet, and all images."],
  with_images: ["Include the images", "A zip, with upright pixels and no GPS or other camera tags."],
} as const;

export function ExportDialog({ projectId, onClose }: { projectId: number; onClose: () => void }) {
  const [chosen, setChosen] = useState<string[]>([]);
  const isSaving = useOutbox((outbox) => outbox.waiting.length > 0);
  const query = {
    complete_only: chosen.includes("complete_only"),
    include_proposed: chosen.includes("include_proposed"),
  };
  const { data: summary, error } = useQuery({
    queryKey: ["project", projectId, "export", query, isSaving],
    queryFn: () =>
      unwrap(
        api.GET("/api/projects/{project_id}/export/summary", { params: { ...ofProject(projectId), query } }),
      ),
    placeholderData: keepPreviousData,
  });
  const leftOut = Object.entries({
    image: summary?.images_left_out,
    "proposed box": summary?.proposed_regions_left_out,
    "proposed sentence": summary?.proposed_expressions_left_out,
    "flagged sentence": summary?.flagged_expressions_left_out,
  }).flatMap(([noun, count]) => (count ? [counted(count, noun)] : []));

  return (
    <Modal opened onClose={onClose} title="Export as COCO" size="lg">
      <Stack>
        <Checkbox.Group value={chosen} onChange={setChosen} aria-label="What to export">
          <Stack gap="sm">
            {Object.entries(OPTIONS).map(([value, [label, description]]) => (
              <Checkbox key={value} value={value} label={label} description={description} />
            ))}
          </Stack>
        </Checkbox.Group>
        {error && <Alert color="red">{error.message}</Alert>}
        {summary && (
          <div>
            <Text fw={600}>
              {counted(summary.images, "image")}, {counted(summary.regions, "box")},{" "}
              {counted(summary.expressions, "sentence")}
            </Text>
            <Text size="sm" c="dimmed">
              {summary.incomplete_images > 0 &&
                `Not complete, so objects may lack a box: ${counted(summary.incomplete_images, "image")}. `}
              {leftOut.length > 0 && `Left out: ${leftOut.join(", ")}.`}
            </Text>
          </div>
        )}
        <Button
          component="a"
          download
          href={`/api/projects/${projectId}/export?${new URLSearchParams(chosen.map((name) => [name, "true"]))}`}
          disabled={isSaving}
          onClick={(event) => isSaving && event.preventDefault()}
        >
          {isSaving ? "Saving your last edits…" : "Download"}
        </Button>
      </Stack>
    </Modal>
  );
}
