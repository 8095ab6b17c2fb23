/** What the Pairs and Image views share: a sheet, a selection on it, and the means to change both. */

import { useNavigate } from "@tanstack/react-router";
import { useMemo, useState } from "react";
import { complain } from "../api/client";
import type { Box, Expression, Pointed, Project, Sheet } from "../api/types";
import { type Bounds, boundsOf } from "./canvas/boxes";
import type { ImageCanvas, Mode } from "./canvas/ImageCanvas";
import type { Changes } from "./edits/changes";
import * as gestures from "./edits/gestures";
import * as history from "./edits/history";
import { useAssist } from "./useAssist";

export type Dialog = "edit" | "add" | "category" | "help";

/** What differs between the views. */
export type Setting = {
  view: "pairs" | "image";
  project: Project;
  sheet: Sheet;
  /** The sentence in view. Its targets are selected until the referee picks something else. */
  expression?: Expression;
  /** The boxes that the referee has picked, if any. */
  picked?: readonly string[];
  select(ids: readonly string[] | undefined): void;
  /** Makes an edit that is a verdict, and moves on. */
  judge(perform: () => void): void;
  step(by: 1 | -1): void;
  stepImage(by: 1 | -1): void;
  /** Shows the place of an edit that was just undone or redone. */
  revisit(step: history.Step, options: { isUndone: boolean }): void;
};

export type Bench = ReturnType<typeof useBench>;

/** These boxes, with enough around them to judge a sentence by. */
export function surroundings(boxes: readonly Box[]): Bounds {
  const [left, top, right, bottom] = boundsOf(boxes);
  const margin = Math.max(70, 0.9 * Math.max(...boxes.map((box) => Math.max(box.w, box.h))));
  return [left - margin, top - margin, right + margin, bottom + margin];
}

export function useBench(setting: Setting) {
  const { view, project, sheet, expression, picked, select } = setting;
  const navigate = useNavigate();
  const [canvas, setCanvas] = useState<ImageCanvas>();
  const [mode, setMode] = useState<Mode>("select");
  const [dialog, setDialog] = useState<Dialog>();
  const [areBoxesHidden, setBoxesHidden] = useState(false);
  const [lastCategoryId, setLastCategoryId] = useState<number>();
  const [zoomedOutOf, setZoomedOutOf] = useState<string>();

  const selectedIds = picked ?? expression?.target_ids;
  const selection = useMemo(() => {
    const standing = new Map(sheet.regions.filter(gestures.stands).map((region) => [region.id, region]));
    return (selectedIds ?? []).flatMap((id) => standing.get(id) ?? []);
  }, [sheet, selectedIds]);
  const drawnCategory =
    project.categories.find(({ id }) => id === (lastCategoryId ?? selection[0]?.category_id)) ??
    project.categories[0];
  const edit = (changes: Changes) =>
    history.perform({
      projectId: project.id,
      imageId: sheet.image.id,
      changes,
      expressionId: expression?.id,
    });
  const revisit = (step: history.Step | undefined, isUndone: boolean) =>
    step && setting.revisit(step, { isUndone });
  const add = (box: Box, found?: Pointed) => {
    const categoryId = found?.category_id ?? drawnCategory?.id;
    if (!categoryId) return void complain("This project has no categories. Add one in its settings.");
    const change = gestures.draw(box, categoryId, found?.outline);
    edit([change]);
    select([change.id]);
    return change.id;
  };
  const assist = useAssist({ sheet, selection, canvas, edit, select, add });

  return {
    ...setting,
    canvas,
    setCanvas,
    mode,
    setMode,
    dialog,
    open: setDialog,
    areBoxesHidden,
    toggleBoxes: () => setBoxesHidden(!areBoxesHidden),
    selection,
    hasPicked: picked !== undefined,
    drawnCategory,
    canTurn: project.box_kind === "oriented" || selection.some((region) => region.box.angle !== 0),
    isComplete:
      !gestures.undecided(sheet).length &&
      project.categories.every(
        ({ id, is_landmark }) => is_landmark || sheet.image.complete_category_ids.includes(id),
      ),

    edit,
    judge: (changes: Changes) => setting.judge(() => edit(changes)),
    undo: () => revisit(history.undo(project.id), true),
    redo: () => revisit(history.redo(project.id), false),

    assist,
    addBox(box: Box) {
      setMode("select");
      add(box);
    },
    /** While drawing it is the next box's category; otherwise also the selection's. */
    chooseCategory(id: number) {
      setLastCategoryId(id);
      if (mode !== "draw") edit(gestures.relabel(selection, id));
    },
    pick(id: string | undefined, { adding }: { adding: boolean }) {
      const ids = selection.map((region) => region.id);
      if (!adding) select(id ? [id] : undefined);
      else if (id) select(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
    },
    selectNearest({ adding }: { adding: boolean }) {
      const from = selection.at(-1)?.box;
      const distance = ({ cx, cy }: Box) => Math.hypot(cx - (from?.cx ?? 0), cy - (from?.cy ?? 0));
      const others = sheet.regions.filter((region) => gestures.stands(region) && !selection.includes(region));
      const [nearest] = others.toSorted((a, b) => distance(a.box) - distance(b.box));
      if (nearest) select([...(adding ? selection : []), nearest].map((region) => region.id));
    },
    toggleZoom() {
      const key = String(selectedIds);
      const zoomsIn = selection.length > 0 && (zoomedOutOf === key) === (view === "pairs");
      setZoomedOutOf(zoomedOutOf === key ? undefined : key);
      canvas?.fit(zoomsIn ? surroundings(selection.map((region) => region.box)) : undefined);
    },
    cancel() {
      if (mode === "select" && !canvas?.isChanging) select(undefined);
      canvas?.cancel();
      setMode("select");
    },
    switchView() {
      const [projectId, imageId] = [project.id, sheet.image.id];
      if (view === "pairs")
        navigate({ to: "/projects/$projectId/images/$imageId", params: { projectId, imageId } });
      else navigate({ to: "/projects/$projectId/pairs", params: { projectId }, search: { image: imageId } });
    },
  };
}
