import { Button, Stack, Text } from "@mantine/core";
import { useDebouncedValue, useElementSize, useLocalStorage } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { api, ofProject, unwrap } from "../../api/client";
import type { Category, Project } from "../../api/types";
import { Notice, Pending } from "../../shell/states";
import { counted, figure } from "../../words";
import { Choice } from "../Choice";
import { Crop } from "../Crop";
import { CommandButton } from "../commands/CommandButton";
import type { Actions } from "../commands/commands";
import { arrowOf } from "../commands/keys";
import { useOutbox } from "../edits/outbox";
import { undoing } from "../edits/undoing";
import { CategoryPicker } from "../Picker";
import { useRelease } from "../queue/leases";
import { isViewer, ViewFrame } from "../ViewFrame";
import { WithProject } from "../WithProject";
import { type Cell, type Listing, type Mark, useCells } from "./useCells";

const ROUTE = "/app/projects/$projectId/grid";
const SIDES = { least: 72, usual: Math.max(116, Math.round(innerWidth / 14)), most: 320 }; // Of a cell, in screen pixels.
/** A verdict this soon after a screenful appeared is a slip of the finger. */
const UNSEEN_MS = 400;

export function GridView() {
  const { projectId } = useParams({ from: ROUTE });
  return <WithProject id={projectId}>{(project) => <Categories project={project} />}</WithProject>;
}

function Categories({ project }: { project: Project }) {
  const navigate = useNavigate({ from: "/projects/$projectId/grid" });
  const search = useSearch({ from: ROUTE });
  const { status = "proposed", order = "confident" } = search;
  const isSaved = useOutbox((outbox) => !outbox.waiting.length);
  const { data: counts, error } = useQuery({
    queryKey: ["project", project.id, "grid counts", isSaved],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/grid/counts", { params: ofProject(project.id) })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const [round, setRound] = useState(0);
  useRelease(project);
  const countOf = ({ id }: Category) => counts?.find(({ category_id }) => category_id === id)?.[status] ?? 0;
  const fullest = counts && project.categories.toSorted((a, b) => countOf(b) - countOf(a))[0];
  const category = project.categories.find(({ id }) => id === search.category) ?? fullest;
  const go = (to: typeof search) => navigate({ search: { ...search, ...to }, replace: true });
  // Once chosen it stays, though another category may come to have more.
  useEffect(() => {
    if (category && category.id !== search.category) go({ category: category.id });
  });

  if (!category) {
    return (
      <ViewFrame view="grid" project={project} actions={{}}>
        {counts ? <Notice title="This project has no categories" /> : <Pending error={error} />}
      </ViewFrame>
    );
  }
  const listing = { category_id: category.id, status, order } as const;
  const left = countOf(category);
  const next = project.categories.find((other) => other !== category && countOf(other));
  const end = (
    <Notice title={`No ${status === "proposed" ? "draft" : "more"} ${category.plural} to show`}>
      <Text c="dimmed">
        {status === "proposed"
          ? left && isSaved
            ? `${counted(left, "draft")} left: skipped, new, or in a colleague's hands.`
            : "Draft boxes appear here by category, to be judged a screenful at a time."
          : "Accepted boxes can be looked through here for mistakes."}
      </Text>
      {left > 0 && isSaved && (
        <Button variant="default" onClick={() => setRound(round + 1)}>
          Start again
        </Button>
      )}
      {next && <Button onClick={() => go({ category: next.id })}>Go on to {next.plural}</Button>}
    </Notice>
  );
  return (
    <Grid
      key={JSON.stringify([listing, round])}
      project={project}
      category={category}
      listing={listing}
      end={end}
    >
      <Stack gap={6} p="xs">
        <Choice
          label="Status"
          options={{ proposed: "Drafts", accepted: "Accepted boxes" }}
          value={status}
          onChange={(status) => go({ status: status === "accepted" ? status : undefined })}
        />
        <Choice
          label="Order"
          options={{ confident: "Highest score first", doubtful: "Lowest score first" }}
          value={order}
          onChange={(order) => go({ order: order === "doubtful" ? order : undefined })}
        />
      </Stack>
      <div className="scroller">
        {project.categories.map((other, index) => (
          <button
            key={other.id}
            type="button"
            className="row"
            aria-pressed={other === category}
            onClick={() => go({ category: other.id })}
          >
            {index < 9 && <kbd>{index + 1}</kbd>}
            <span className="swatch" style={{ background: other.colour }} />
            <span className="grow">{other.name}</span>
            {figure(countOf(other))}
          </button>
        ))}
      </div>
    </Grid>
  );
}

type Props = { project: Project; category: Category; listing: Listing; end: ReactNode; children: ReactNode };

function Grid({ project, category, listing, end, children }: Props) {
  const [side, setSide] = useLocalStorage({
    key: "rea:cell",
    defaultValue: SIDES.usual,
    getInitialValueInEffect: false,
  });
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const [columns, rows] = [Math.max(1, Math.round(width / side)), Math.max(1, Math.round(height / side))];
  const grid = useCells(project.id, listing, width ? columns * rows : 0);
  const { cells } = grid;
  const [place, setPlace] = useState(0);
  const [isChoosing, setChoosing] = useState(false);
  const cell = cells[place] ?? cells.at(-1);
  const sheet = useRef<HTMLDivElement>(null);
  const shownAt = useRef(0);
  const firstId = cells[0]?.region.id;
  useEffect(() => {
    if (firstId) shownAt.current = performance.now();
  }, [firstId]);

  const toggle = (cell: Cell | undefined, mark: Mark) => {
    if (cell && !isViewer(project))
      grid.mark(cell, cell.mark === mark || mark === category.id ? undefined : mark);
  };
  const focus = (index: number) =>
    sheet.current?.querySelectorAll("button")[index]?.focus({ preventScroll: true });
  const zoom = (by: number) => setSide(Math.round(Math.min(Math.max(side * by, SIDES.least), SIDES.most)));
  const marked = cells.filter(({ mark }) => mark).length;
  const markWrong = { run: () => toggle(cell, "wrong") };
  const onCells: Actions = {
    accept: {
      label: marked
        ? `Save ${counted(marked, "mark")}, accept the other ${cells.length - marked}`
        : `Accept all ${cells.length}`,
      obstacle() {
        const isDrawn = [...(sheet.current?.querySelectorAll("img") ?? [])].every(
          ({ naturalWidth }) => naturalWidth,
        );
        return !isDrawn
          ? "Some crops are still loading."
          : performance.now() - shownAt.current < UNSEEN_MS && "These have only just appeared.";
      },
      run: grid.judge,
    },
    mark: markWrong,
    noObject: markWrong,
    reject: markWrong,
    category: { label: "Another category", run: () => setChoosing(true) },
    numbered: { run: (key) => toggle(cell, project.categories[Number(key) - 1]?.id ?? category.id) },
    next: { label: "Skip these", run: () => grid.turn(1) },
    move: {
      label: "Move among the crops",
      run(key) {
        const [x, y] = arrowOf(key);
        focus(place + x + y * columns);
      },
    },
  };
  const actions: Actions = {
    ...(cell && onCells),
    ...undoing(project.id, grid.revisit),
    previous: { run: () => grid.turn(-1) },
    zoomIn: { label: "Larger crops", run: () => zoom(1.2) },
    zoomOut: { label: "Smaller crops", run: () => zoom(1 / 1.2) },
  };
  const nameOf = (mark: Mark) =>
    mark === "wrong" ? "✕ no such object" : `→ ${project.categories.find(({ id }) => id === mark)?.name}`;
  const [inContext] = useDebouncedValue(cell?.region.id, 120);
  const context = cells.find(({ region }) => region.id === inContext);

  return (
    <ViewFrame
      view="grid"
      project={project}
      actions={actions}
      at={cell && { imageId: cell.image_id, regionId: cell.region.id }}
    >
      <div className="workbench" data-view="grid">
        <div ref={ref} className="contact-sheet">
          {cell ? (
            <div
              ref={sheet}
              style={{
                gridTemplateColumns: `repeat(${columns}, ${Math.floor(Math.min(width / columns, height / rows))}px)`,
              }}
            >
              {cells.map((cell, index) => (
                <button
                  // biome-ignore lint/suspicious/noArrayIndexKey: the focus keeps its place from one screenful to the next
                  key={index}
                  type="button"
                  className="cell"
                  aria-label={`${category.name} ${grid.start + index + 1}${cell.mark ? `: ${nameOf(cell.mark)}` : ""}`}
                  aria-pressed={!!cell.mark}
                  aria-current={index === place}
                  onClick={() => toggle(cell, cell.mark ?? "wrong")}
                  onFocus={() => setPlace(index)}
                  onPointerMove={() => isChoosing || focus(index)}
                >
                  <Crop image={cell} box={cell.region.box} />
                  {cell.mark && <b>{nameOf(cell.mark)}</b>}
                  {!cell.mark && cell.region.status !== listing.status && <i>✓ {cell.region.status}</i>}
                </button>
              ))}
            </div>
          ) : grid.isLoading || !width ? (
            <Pending error={grid.error} />
          ) : (
            end
          )}
        </div>
        <footer>
          <p className="prompt">
            Is each of these a <b>{category.singular}</b>, well boxed?{" "}
            {!isViewer(project) &&
              "Click those that are no object. A digit relabels the one under the pointer."}
          </p>
          <div className="buttons">
            <CommandButton name="accept" isMain />
            {(["noObject", "category", "next", "previous", "zoomIn", "zoomOut"] as const).map((name) => (
              <CommandButton key={name} name={name} />
            ))}
          </div>
        </footer>
        <aside aria-label="Categories">
          {children}
          {context && (
            <div className="selection">
              <Crop image={context} box={context.region.box} room={5} />
              <p className="facts" style={{ padding: 8 }}>
                {context.image_name}
                {context.region.score !== null && `, score ${context.region.score.toFixed(2)}`}. V opens it.
              </p>
            </div>
          )}
        </aside>
      </div>
      {isChoosing && (
        <CategoryPicker
          categories={project.categories}
          onChoose={(id) => toggle(cell, id)}
          onClose={() => setChoosing(false)}
        />
      )}
    </ViewFrame>
  );
}
