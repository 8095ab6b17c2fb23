/** The crops of one category, a screenful at a time, with what the referee has marked on them. */

import { useSessionStorage } from "@mantine/hooks";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, ofProject, unwrap } from "../../api/client";
import type { Region, RegionFields } from "../../api/types";
import { cropOf } from "../Crop";
import * as gestures from "../edits/gestures";
import { perform, type Step } from "../edits/history";

export type Listing = {
  category_id: number;
  status: "proposed" | "accepted";
  order: "confident" | "doubtful";
};
/** No such object, or the id of the category that it really is. */
export type Mark = "wrong" | number;
export type Cell = { image_id: number; image_name: string; crop_url: string; region: Region; mark?: Mark };

const LARGEST_PAGE = 200;

/** For another listing, mount anew. What is loaded is never reordered, so nothing moves under the pointer. */
export function useCells(projectId: number, listing: Listing, count: number) {
  const pages = useInfiniteQuery({
    queryKey: ["grid", projectId, listing],
    queryFn({ pageParam: cursor }) {
      const params = {
        ...ofProject(projectId),
        query: { ...listing, cursor, limit: Math.min(count, LARGEST_PAGE) },
      };
      return unwrap(api.GET("/api/projects/{project_id}/grid", { params }));
    },
    // What is loaded is leased, so it is never more than the next screenful.
    enabled: count > 0,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const [start, setStart] = useState(0);
  /** By region id. They outlast a reload, and a look at another view. */
  const [marks, setMarks] = useSessionStorage<Readonly<Record<string, Mark | undefined>>>({
    key: `rea:marks:${listing.category_id}:${listing.status}`,
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  /** By region id, what this referee's verdicts have changed since it was loaded. */
  const [judged, setJudged] = useState<Readonly<Record<string, RegionFields>>>({});

  const items = pages.data?.pages.flatMap(({ items }) => items) ?? [];
  const cells = items.slice(start, start + count).map(
    (item): Cell => ({
      ...item,
      region: { ...item.region, ...judged[item.region.id] } as Region,
      mark: marks[item.region.id],
    }),
  );
  const isShort = pages.hasNextPage && items.length < start + 2 * count;
  const { fetchNextPage, isFetching } = pages;
  useEffect(() => {
    const timer = isShort && !isFetching ? setTimeout(fetchNextPage, pages.isError ? 2000 : 0) : undefined;
    return () => clearTimeout(timer);
  }, [isShort, isFetching, fetchNextPage, pages.isError]);

  const comingUrls = items
    .slice(start + count, start + 2 * count)
    .map((item) => cropOf(item, item.region.box).url)
    .join(" ");
  useEffect(() => {
    const coming = comingUrls.split(" ").filter(Boolean);
    // Two at a time, so that saving and the crops in view are not kept waiting.
    const loadNext = () => {
      const src = coming.shift();
      if (src) Object.assign(new Image(), { fetchPriority: "low", onload: loadNext, src });
    };
    loadNext();
    loadNext();
    return () => void coming.splice(0);
  }, [comingUrls]);

  const follow = (edits: readonly Pick<Step["edits"][number], "changes">[]) => {
    const changes = edits.flatMap(({ changes }) => changes).filter((change) => change.kind === "region");
    setJudged({
      ...judged,
      ...Object.fromEntries(changes.map(({ id, after }) => [id, { ...judged[id], ...after }])),
    });
  };
  const isLoading = !pages.data || (pages.hasNextPage && cells.length < count);

  return {
    cells: isLoading ? [] : cells,
    isLoading,
    error: pages.error,
    start,
    mark: ({ region }: Cell, mark?: Mark) => setMarks({ ...marks, [region.id]: mark }),
    turn: (by: 1 | -1) => setStart(Math.max(0, start + (by > 0 ? cells.length : -count))),
    /** One gesture, with an edit for each image. */
    judge() {
      const verdictOn = ({ region, mark }: Cell) =>
        mark === "wrong" ? gestures.rejectRegions([region]) : gestures.acceptRegions([region], mark);
      const edits = [...Map.groupBy(cells, ({ image_id }) => image_id)].map(([imageId, ofImage]) => ({
        imageId,
        changes: ofImage.flatMap(verdictOn),
      }));
      perform({ projectId, edits, screenful: { firstId: cells[0]?.region.id, count: cells.length } });
      follow(edits);
      setStart(start + cells.length);
    },
    /** Shows the screenful that was undone, marks and all, or the one after that which was redone. */
    revisit({ edits, screenful }: Step, isUndone: boolean): boolean {
      const place = items.findIndex(({ region }) => region.id === screenful?.firstId);
      follow(edits);
      if (place >= 0) setStart(place + (isUndone ? 0 : (screenful?.count ?? 0)));
      return place >= 0;
    },
  };
}
