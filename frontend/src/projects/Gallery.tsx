import { Badge, Button, Checkbox, Group, Pagination, SegmentedControl, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { type MouseEvent, useEffect, useRef, useState } from "react";
import { imagesQuery, PAGE_SIZE, projectQuery } from "../api/queries";
import type { Image, Show } from "../api/types";
import { Pending } from "../shell/states";
import { may } from "../team/roles";
import { counted } from "../words";
import { RemoveImages } from "./RemoveImages";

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
  const { data: project } = useQuery(projectQuery(projectId));
  const images = data?.images ?? [];
  const selection = useSelection(images);
  const pages = data && Math.max(1, Math.ceil(data.total / PAGE_SIZE));
  const isPastTheEnd = !!pages && page > pages && !images.length;
  useEffect(() => {
    if (isPastTheEnd) navigate({ search: { show, page: pages }, replace: true });
  }, [isPastTheEnd, navigate, show, pages]);

  if (!data) return <Pending error={error} />;
  const { chosen } = selection;
  return (
    <>
      <Group justify="space-between">
        <SegmentedControl data={FILTERS} value={show} onChange={(show) => navigate({ search: { show } })} />
        <Group gap="xs">
          {chosen ? (
            <>
              <Checkbox
                label={`${chosen.length} selected`}
                aria-label="Select all on this page"
                checked={chosen.length > 0 && chosen.length === images.length}
                indeterminate={chosen.length > 0 && chosen.length < images.length}
                onChange={() => selection.start(chosen.length ? [] : images)}
                mr="xs"
              />
              <RemoveImages projectId={projectId} imageIds={chosen} onDone={selection.stop} />
              <Button variant="subtle" color="gray" onClick={selection.stop}>
                Cancel
              </Button>
            </>
          ) : (
            project &&
            may(project, "owner") &&
            images.length > 0 && (
              <Button variant="subtle" color="gray" onClick={() => selection.start([])}>
                Select
              </Button>
            )
          )}
          <Pagination
            total={pages ?? 1}
            value={page}
            hideWithOnePage
            getControlProps={(control) => ({ "aria-label": `The ${control} page` })}
            onChange={(page) => navigate({ search: { show, page } })}
          />
        </Group>
      </Group>
      {show === "duplicate" && images.length > 0 && (
        <Text c="dimmed" size="sm">
          Each shows nearly the same as an earlier frame of its flight, and comes last in review.
        </Text>
      )}
      {!images.length && <Text c="dimmed">No images of this kind.</Text>}
      <div className="tiles">
        {images.map((image) => (
          <ImageTile
            key={image.id}
            image={image}
            isChosen={chosen?.includes(image.id)}
            onToggle={(event) => selection.toggle(image, event.shiftKey)}
          />
        ))}
      </div>
    </>
  );
}

/** Only what is in view counts as chosen, so that nothing is deleted unseen. */
function useSelection(images: Image[]) {
  const [ids, setIds] = useState<Set<number>>();
  const anchor = useRef<number>(undefined);
  const shown = images.map(({ id }) => id);
  return {
    chosen: ids && shown.filter((id) => ids.has(id)),
    start: (some: Image[]) => setIds(new Set(some.map(({ id }) => id))),
    stop: () => setIds(undefined),
    toggle({ id }: Image, isRange: boolean) {
      const to = shown.indexOf(id);
      const from =
        isRange && anchor.current && shown.includes(anchor.current) ? shown.indexOf(anchor.current) : to;
      const run = new Set(shown.slice(Math.min(from, to), Math.max(from, to) + 1));
      anchor.current = id;
      setIds(ids?.has(id) ? ids.difference(run) : ids?.union(run));
    },
  };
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

type TileProps = { image: Image; isChosen: boolean | undefined; onToggle: (event: MouseEvent) => void };

function ImageTile({ image, isChosen, onToggle }: TileProps) {
  const [label, colour] = statusOf(image);
  const contents = (
    <>
      <img src={image.thumbnail_url} alt="" loading="lazy" draggable={false} />
      {image.duplicate_of !== null && (
        <Badge pos="absolute" top={8} right={8} color="dark" tt="none">
          Near-identical
        </Badge>
      )}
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
    </>
  );
  if (isChosen === undefined) {
    const params = { projectId: image.project_id, imageId: image.id };
    return (
      <Link
        className="tile"
        style={{ position: "relative" }}
        to="/projects/$projectId/images/$imageId"
        params={params}
      >
        {contents}
      </Link>
    );
  }
  return (
    <Checkbox.Card
      className="tile"
      pos="relative"
      checked={isChosen}
      aria-label={image.name}
      onClick={onToggle}
      bd={isChosen ? "1px solid yellow.4" : undefined}
    >
      {contents}
      <Checkbox.Indicator pos="absolute" top={8} left={8} />
    </Checkbox.Card>
  );
}
