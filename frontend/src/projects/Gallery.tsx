import { Badge, Group, Pagination, SegmentedControl, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { imagesQuery, PAGE_SIZE } from "../api/queries";
import type { Image, Show } from "../api/types";
import { Pending } from "../shell/states";
import { counted } from "../words";

const FILTERS: { value: Show; label: string }[] = [
  { value: "all", label: "All" },
  { value: "to_review", label: "To review" },
  { value: "flagged", label: "Flagged" },
  { value: "incomplete", label: "Not complete" },
  { value: "complete", label: "Complete" },
  { value: "duplicate", label: "Near-identical" },
  { value: "failed", label: "Failed" },
];

export function Gallery({ projectId }: { projectId: number }) {
  const { show = "all", page = 1 } = useSearch({ from: "/app/projects/$projectId" });
  const navigate = useNavigate({ from: "/projects/$projectId" });
  const { data, error } = useQuery(imagesQuery(projectId, show, page));
  if (!data) return <Pending error={error} />;
  return (
    <>
      <Group justify="space-between">
        <SegmentedControl data={FILTERS} value={show} onChange={(show) => navigate({ search: { show } })} />
        <Pagination
          total={Math.ceil(data.total / PAGE_SIZE)}
          value={page}
          hideWithOnePage
          onChange={(page) => navigate({ search: { show, page } })}
        />
      </Group>
      {!data.images.length && <Text c="dimmed">No images of this kind.</Text>}
      <div className="tiles">
        {data.images.map((image) => (
          <ImageTile key={image.id} image={image} />
        ))}
      </div>
    </>
  );
}

function statusOf(image: Image): [label: string, colour: string] {
  if (image.drafting === "failed") return ["Drafting failed", "red"];
  if (image.flagged_pairs) return [`${image.flagged_pairs} flagged`, "orange"];
  if (image.open_pairs) return [`${counted(image.open_pairs, "pair")} to review`, "yellow"];
  if (image.drafting === "waiting") return ["Waiting for drafts", "gray"];
  if (image.is_complete) return ["Complete", "green"];
  if (image.open_regions) return [`${counted(image.open_regions, "box")} to check`, "cyan"];
  return [image.accepted_regions ? "Reviewed" : "No boxes", "gray"];
}

function ImageTile({ image }: { image: Image }) {
  const [label, colour] = statusOf(image);
  return (
    <Link
      className="tile"
      to="/projects/$projectId/images/$imageId"
      params={{ projectId: image.project_id, imageId: image.id }}
    >
      <img src={image.thumbnail_url} alt="" loading="lazy" draggable={false} />
      <Stack gap={6} p="xs">
        <Text size="sm" truncate title={image.name}>
          {image.name.split("/").at(-1)}
        </Text>
        <Group justify="space-between" wrap="nowrap" gap={4}>
          <Badge variant="light" color={colour} tt="none">
            {label}
          </Badge>
          <Text size="xs" c="dimmed" flex="none">
            {image.accepted_pairs > 0 && `${image.accepted_pairs} accepted`}
          </Text>
        </Group>
      </Stack>
    </Link>
  );
}
