import { Box, Tabs } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useState } from "react";
import { api, ofImage, unwrap } from "../../api/client";
import type { Project, Sheet } from "../../api/types";
import { Pending } from "../../shell/states";
import { counted } from "../../words";
import { ImageFacts } from "../bench/ImageFacts";
import { Minimap } from "../bench/Minimap";
import { SelectionFacts } from "../bench/SelectionFacts";
import { type Bench, useBench } from "../bench/useBench";
import { buttonsFor, Workbench } from "../bench/Workbench";
import { type Bounds, holds, surroundings } from "../canvas/boxes";
import { CommandButton } from "../commands/CommandButton";
import type { Actions } from "../commands/commands";
import { quoted } from "../edits/describe";
import { sentencesAbout, stands } from "../edits/gestures";
import { undoing } from "../edits/undoing";
import { useSheets } from "../edits/useSheets";
import { useRelease } from "../queue/leases";
import { hasTexts, SceneTexts } from "../SceneTexts";
import { useAddress } from "../useAddress";
import { ViewFrame } from "../ViewFrame";
import { WithProject } from "../WithProject";
import { imageActions } from "./actions";
import { Filters } from "./Filters";
import { type BoxFilter, isOfKind, isWeak } from "./filter";
import { History } from "./History";
import { type Row, SideList } from "./SideList";
import { type Sweep, useSweep, withMargin } from "./sweep";

const ROUTE = "/app/projects/$projectId/images/$imageId";

type Focus = { expressionId?: string; regionIds?: readonly string[] };

export function ImageView() {
  const { projectId, imageId } = useParams({ from: ROUTE });
  const { data: neighbours } = useQuery({
    queryKey: ["neighbours", imageId],
    queryFn: () => unwrap(api.GET("/api/images/{image_id}/neighbours", { params: ofImage(imageId) })),
    gcTime: 0,
  });
  const { sheets, error } = useSheets(neighbours?.next ? [imageId, neighbours.next] : [imageId]);
  const [sheet, upcoming] = sheets;
  return (
    <WithProject id={sheet?.image.project_id ?? projectId}>
      {(project) =>
        sheet ? (
          <ImageBench project={project} sheet={sheet} upcoming={upcoming} neighbours={neighbours} />
        ) : (
          <ViewFrame view="image" project={project} actions={{}}>
            <Pending error={error} />
          </ViewFrame>
        )
      }
    </WithProject>
  );
}

type Props = {
  project: Project;
  sheet: Sheet;
  upcoming?: Sheet;
  neighbours?: { previous: number | null; next: number | null };
};

function ImageBench({ project, sheet, upcoming, neighbours }: Props) {
  const navigate = useNavigate();
  // The address gives the first state, and from then on follows it.
  const { pair, region, at, ...firstFilter } = useSearch({ from: ROUTE });
  const [filter, setFilter] = useState<BoxFilter>(() =>
    sheet.regions.some((row) => row.id === region && !stands(row)) ? { show: "rejected" } : firstFilter,
  );
  const [focus, setFocus] = useState<Focus>({ expressionId: pair, regionIds: region ? [region] : undefined });
  const [tab, setTab] = useState<string | null>("work");
  const sweep = useSweep(sheet.image);
  const { regions, expressions, image } = sheet;
  useRelease(project, image.id);

  const sentences = useMemo(
    () => expressions.filter((row) => stands(row) !== (filter.show === "rejected")),
    [expressions, filter.show],
  );
  const { shown, weak } = useMemo(() => {
    const described = new Set(sentences.flatMap(({ target_ids }) => target_ids));
    const ofKind = regions.filter((region) => isOfKind(region, filter, described));
    return {
      shown: [],
      weak: [],
      ...Object.groupBy(ofKind, (region) => (isWeak(region, filter) ? "weak" : "shown")),
    };
  }, [regions, sentences, filter]);
  const expression = expressions.find(({ id }) => id === focus.expressionId);
  const rows: Row[] = [...sentences, ...shown];
  const focusedId = focus.regionIds?.at(-1) ?? focus.expressionId;
  const place = rows.findIndex(({ id }) => id === focusedId);
  const focusOn = (row?: Row) => {
    setFocus(row?.kind === "expression" ? { expressionId: row.id } : { regionIds: row && [row.id] });
    const target = row?.kind === "expression" ? regions.find(({ id }) => id === row.target_ids[0]) : row;
    if (target) bench.canvas?.reveal(target.box);
  };
  const openImage = (imageId?: number | null) => {
    if (!imageId || imageId === sheet.image.id) return;
    setFocus({});
    navigate({
      to: "/projects/$projectId/images/$imageId",
      params: { projectId: project.id, imageId },
      search: filter,
    });
  };

  const bench = useBench({
    view: "image",
    project,
    sheet,
    shown,
    part: sweep.part,
    expression,
    targetIds: expression?.target_ids,
    picked: focus.regionIds,
    // A sentence that has lost its target stays in view, so that it can be given another.
    select: (regionIds) =>
      setFocus({
        regionIds,
        expressionId: regionIds && expression?.flag?.needs_target ? expression.id : undefined,
      }),
    judge(perform) {
      perform();
      const others = [...rows.slice(place + 1), ...rows.slice(0, Math.max(place, 0))];
      const isNext = (row: Row) =>
        row.kind === rows[place]?.kind &&
        row.status === "proposed" &&
        (!sweep.part || (row.kind === "region" && holds(sweep.part, [row.box.cx, row.box.cy])));
      // After a verdict on many, selecting one more by itself would invite a verdict on something unseen.
      focusOn((focus.regionIds?.length ?? 0) > 1 ? undefined : others.find(isNext));
    },
  });
  const moved = useFraming(bench, sweep, { at, upcoming });
  const [selected, another] = expression ? [] : bench.selection;
  useAddress({ ...filter, pair: expression?.id, region: another ? undefined : selected?.id, at: moved });

  const step = (by: 1 | -1) => focusOn(rows.at(place < 0 ? Math.min(by, 0) : (place + by) % rows.length));
  const actions: Actions = {
    ...imageActions(bench, { sweep, weak, filter, setFilter }),
    ...undoing(project.id, ({ edits: [edit, more], expressionId }) => {
      if (!edit || more) return false;
      openImage(edit.imageId);
      const regionIds = edit.changes.flatMap((change) => (change.kind === "region" ? [change.id] : []));
      setFocus(expressionId ? { expressionId } : { regionIds });
      const changed = regions.find(({ id }) => id === regionIds[0]);
      if (changed) bench.canvas?.reveal(changed.box);
      return true;
    }),
    history: { run: () => setTab(tab === "history" ? "work" : "history") },
    next: { label: "Next in the list", run: () => step(1) },
    previous: { label: "Previous in the list", run: () => step(-1) },
    previousImage: sweep.part
      ? { label: "Previous part", run: () => sweep.goTo(Math.max(0, (sweep.index ?? 0) - 1)) }
      : {
          obstacle: () => neighbours?.previous === null && "This is the first image.",
          run: () => openImage(neighbours?.previous),
        },
    nextImage: {
      obstacle: () => neighbours?.next === null && "This is the last image.",
      run: () => openImage(neighbours?.next),
    },
    ...(sweep.part &&
      !focusedId &&
      bench.tool === "select" &&
      !bench.dialog && { cancel: { label: "Pause the sweep", run: sweep.pause } }),
  };

  const verbs = expression
    ? buttonsFor("accept", "reject", "editText", "wordings")
    : selected
      ? buttonsFor("accept", "noObject", "category", another ? "merge" : "similar", "addText", "wordings")
      : bench.redaction
        ? buttonsFor("noObject")
        : sweep.part
          ? buttonsFor("acceptShown", "previousImage", "cancel")
          : buttonsFor("acceptShown", "locate", "nextImage");
  return (
    <Workbench
      bench={bench}
      actions={actions}
      prompt={<p className="prompt">{promptOf(bench, sweep)}</p>}
      buttons={
        <>
          {verbs}
          <CommandButton name="complete" isMain={!focusedId} />
        </>
      }
      overImage={
        bench.canvas && (
          <Minimap
            viewport={bench.canvas}
            image={sheet.image}
            swept={sweep.parts.slice(0, sweep.index ?? 0)}
          />
        )
      }
    >
      <Tabs value={tab} onChange={setTab} keepMounted={false} className="side">
        <Tabs.List grow>
          <Tabs.Tab value="work">Objects</Tabs.Tab>
          {hasTexts(image) && <Tabs.Tab value="scene">Scene</Tabs.Tab>}
          <Tabs.Tab value="history">History</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="work">
          <Filters regions={regions} categories={project.categories} filter={filter} onChange={setFilter} />
          <SideList bench={bench} sentences={sentences} focusedId={focusedId} onFocus={focusOn} />
        </Tabs.Panel>
        <Tabs.Panel value="scene" p="sm" style={{ overflow: "auto" }}>
          <SceneTexts bench={bench} />
        </Tabs.Panel>
        <Tabs.Panel value="history">
          <History bench={bench} />
        </Tabs.Panel>
      </Tabs>
      <Box p="xs" className="selection">
        {bench.selection.length || bench.redaction ? (
          <SelectionFacts bench={bench} />
        ) : (
          <ImageFacts image={sheet.image} />
        )}
      </Box>
    </Workbench>
  );
}

function promptOf({ selection, sheet, isReadOnly }: Bench, { index, parts }: Sweep): string {
  if (selection.length)
    return (
      quoted(sentencesAbout(sheet, selection)) ||
      `${counted(selection.length, "box")} selected, with no sentence`
    );
  if (index !== undefined)
    return `Part ${index + 1} of ${parts.length}. Box whatever has no box here, then go on.`;
  return isReadOnly
    ? "Click a box or a sentence."
    : "Click a box or a sentence, Shift-drag around several, or draw a missing box with D or P.";
}

/** Opens on the place that the address names, and follows a sweep. Gives the place that the referee has moved to. */
function useFraming(
  { canvas, selection, sheet }: Bench,
  { part, parts, index = 0 }: Sweep,
  { at, upcoming }: { at?: Bounds; upcoming?: Sheet },
) {
  const [moved, setMoved] = useState(at);
  const open = useEffectEvent(() => canvas?.fit(at ?? surroundings(selection.map(({ box }) => box))));
  useLayoutEffect(() => {
    open();
    return canvas?.watch("moveend", () =>
      setMoved(canvas.isMoved ? (canvas.bounds.map(Math.round) as unknown as Bounds) : undefined),
    );
  }, [canvas]);

  const follow = useEffectEvent(() => {
    const next = parts[index + 1];
    canvas?.fit(part && withMargin(part));
    if (part && next) canvas?.foresee(sheet.image, withMargin(next));
  });
  const partName = part && String(part);
  useLayoutEffect(() => {
    if (!partName) return;
    follow();
    return () => follow();
  }, [partName]);
  useEffect(() => upcoming && canvas?.foresee(upcoming.image), [canvas, upcoming]);
  return moved;
}
