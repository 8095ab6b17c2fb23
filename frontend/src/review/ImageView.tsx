import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { useEffect, useEffectEvent, useState } from "react";
import { neighboursQuery, projectQuery } from "../api/queries";
import type { Project, Sheet } from "../api/types";
import { Page } from "../shell/Page";
import { Pending } from "../shell/states";
import { prefetch } from "./canvas/tiles";
import { CommandButton } from "./commands/CommandButton";
import { useSheets } from "./edits/useSheets";
import { type Focus, rowsOf, SideList } from "./SideList";
import { useBench } from "./useBench";
import { Workbench } from "./Workbench";

export function ImageView() {
  const { projectId, imageId } = useParams({ from: "/app/projects/$projectId/images/$imageId" });
  const { data: project, error } = useQuery(projectQuery(projectId));
  const { data: neighbours } = useQuery(neighboursQuery(imageId));
  const { sheets, error: sheetError } = useSheets(neighbours?.next ? [imageId, neighbours.next] : [imageId]);
  const [sheet, upcoming] = [sheets[0], sheets[1]?.image];
  useEffect(() => upcoming && prefetch(upcoming, [0, 0, upcoming.width, upcoming.height]), [upcoming]);

  if (project && sheet) return <ImageBench project={project} sheet={sheet} neighbours={neighbours} />;
  return (
    <Page project={project}>
      <Pending error={error ?? sheetError} />
    </Page>
  );
}

type Props = {
  project: Project;
  sheet: Sheet;
  neighbours?: { previous: number | null; next: number | null };
};

function ImageBench({ project, sheet, neighbours }: Props) {
  const navigate = useNavigate();
  const [focus, setFocus] = useState<Focus>({});
  const expression = sheet.expressions.find(({ id }) => id === focus.expressionId);
  const openImage = (imageId?: number | null) => {
    if (!imageId || imageId === sheet.image.id) return;
    setFocus({});
    navigate({ to: "/projects/$projectId/images/$imageId", params: { projectId: project.id, imageId } });
  };

  const rows = rowsOf(sheet);
  const focusOn = (row?: (typeof rows)[number]) =>
    setFocus(row?.kind === "expression" ? { expressionId: row.id } : { regionIds: row && [row.id] });
  const at = rows.findIndex(({ id }) => id === (focus.regionIds?.at(-1) ?? focus.expressionId));

  const bench = useBench({
    view: "image",
    project,
    sheet,
    expression,
    picked: focus.regionIds,
    // A sentence that has lost its target stays in view, so that it can be given another.
    select: (regionIds) =>
      setFocus({
        regionIds,
        expressionId: regionIds && expression?.flag?.needs_target ? expression.id : undefined,
      }),
    judge: (perform) => {
      perform();
      const others = [...rows.slice(at + 1), ...rows.slice(0, Math.max(at, 0))];
      const isNext = (row: (typeof rows)[number]) =>
        row.kind === rows[at]?.kind && row.status === "proposed" && !focus.regionIds?.includes(row.id);
      focusOn(others.find(isNext));
    },
    step: (by) => focusOn(rows.at(at < 0 ? Math.min(by, 0) : (at + by) % rows.length)),
    stepImage: (by) => openImage(by > 0 ? neighbours?.next : neighbours?.previous),
    revisit: ({ imageId, changes, expressionId }) => {
      openImage(imageId);
      const regionIds = changes.flatMap((change) => (change.kind === "region" ? [change.id] : []));
      setFocus(expressionId ? { expressionId } : { regionIds: regionIds.slice(0, 1) });
    },
  });

  const reveal = useEffectEvent(() => bench.selection[0] && bench.canvas?.reveal(bench.selection[0].box));
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a change of focus should move the view
  useEffect(() => void reveal(), [focus]);

  const names = expression
    ? (["accept", "reject", "editText"] as const)
    : (["accept", "noObject", "addText"] as const);
  return (
    <Workbench
      bench={bench}
      sideWidth="clamp(300px, 24vw, 480px)"
      buttons={
        <>
          {[...names, ...(["category", "merge", "draw", "point", "similar", "acceptRest"] as const)].map(
            (name) => (
              <CommandButton key={name} bench={bench} name={name} />
            ),
          )}
          <CommandButton
            bench={bench}
            name="complete"
            label={bench.isComplete ? "Complete: reopen" : "Mark complete"}
            variant={bench.isComplete ? "light" : "filled"}
            color={bench.isComplete ? "green" : undefined}
          />
        </>
      }
    >
      <SideList bench={bench} onFocus={focusOn} />
    </Workbench>
  );
}
