import { Box, Button, Group, Text } from "@mantine/core";
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, ofImage, unwrap } from "../../api/client";
import type { Change, Region } from "../../api/types";
import { dayAndTime } from "../../shell/dates";
import type { Bench } from "../bench/useBench";
import { Crop } from "../Crop";
import { describeChanges, describeValue } from "../edits/describe";
import { restore, statesOf } from "../edits/restoring";

const PAGE = 50;

/** The history of the one box that is selected, or else of the image. */
export function History({ bench }: { bench: Bench }) {
  const [region, other] = bench.selection;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach
    <div className="scroller" tabIndex={0}>
      {region && !other && !bench.expression ? (
        <OfRegion bench={bench} region={region} />
      ) : (
        <OfImage bench={bench} />
      )}
    </div>
  );
}

function Entry({ by, at, children }: { by: string; at: string; children: ReactNode }) {
  return (
    <Box px="sm" pt="sm" style={{ overflowWrap: "anywhere" }}>
      <Text size="xs" c="dimmed">
        {by}, {dayAndTime(at)}
      </Text>
      {children}
    </Box>
  );
}

function OfImage({ bench: { sheet, project } }: { bench: Bench }) {
  const { id, revision } = sheet.image;
  const history = useInfiniteQuery({
    queryKey: ["history", id, revision],
    queryFn: ({ pageParam: offset }) =>
      unwrap(
        api.GET("/api/images/{image_id}/edits", {
          params: { ...ofImage(id), query: { offset, limit: PAGE } },
        }),
      ),
    initialPageParam: 0,
    getNextPageParam: (page, _pages, offset) => (page.length === PAGE ? offset + PAGE : undefined),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const edits = history.data?.pages.flat();
  return (
    <>
      <p className="heading">
        {history.error?.message ??
          (edits?.length === 0
            ? "Nobody has edited this image yet."
            : "Select one box to see its own history, and to restore it.")}
      </p>
      {edits?.map(({ id, author_name, created_at, changes }) => (
        <Entry key={id} by={author_name} at={created_at}>
          <Text size="sm" lineClamp={6}>
            {describeChanges(changes as Change[], project.categories).join(". ")}
          </Text>
        </Entry>
      ))}
      {history.hasNextPage && (
        <Button m="sm" size="xs" variant="default" onClick={() => history.fetchNextPage()}>
          Earlier edits
        </Button>
      )}
    </>
  );
}

function OfRegion({ bench, region }: { bench: Bench; region: Region }) {
  const { image } = bench.sheet;
  const { categories } = bench.project;
  const { data, error } = useQuery({
    queryKey: ["history", image.id, image.revision, region.id],
    async queryFn() {
      const path = { image_id: image.id, region_id: region.id };
      const history = await unwrap(
        api.GET("/api/images/{image_id}/regions/{region_id}/history", { params: { path } }),
      );
      return { ...history, regionId: region.id };
    },
    placeholderData: (previous) => (previous?.regionId === region.id ? previous : undefined),
    gcTime: 0,
  });
  if (!data) return <p className="heading">{error?.message ?? "Loading…"}</p>;
  const made = { id: "made", author_name: data.made_by, created_at: data.created_at, changes: [] };
  const edits = [...data.edits, made];
  const states = statesOf(
    region,
    data.edits.map(({ changes }) => changes as Change[]),
  );
  return states.map((state, index) => {
    const edit = edits[index];
    const changes = state ? restore(region, state) : [];
    if (!state || !edit) return null;
    return (
      <Entry key={edit.id} by={edit.author_name} at={edit.created_at}>
        <Group gap="xs" wrap="nowrap" data-testid="version">
          <Crop image={image} box={state.box} style={{ width: 56 }} />
          <div className="grow">
            <Text size="sm">
              {describeChanges(edit.changes as Change[], categories).join(". ") || "As it began"}
            </Text>
            <Text size="xs" c="dimmed">
              {(["category_id", "status", "box"] as const)
                .map((field) => describeValue(field, state[field], categories))
                .join(", ")}
            </Text>
          </div>
          {changes.length > 0 && !bench.isReadOnly && (
            <Button size="compact-xs" variant="default" flex="none" onClick={() => bench.edit(changes)}>
              Restore
            </Button>
          )}
        </Group>
      </Entry>
    );
  });
}
