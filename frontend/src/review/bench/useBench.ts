/** What the views of one image share: a sheet, a selection on it, and the means to change both. */

import { useMemo, useState } from "react";
import { complain } from "../../api/client";
import type { Box, Expression, Pointed, Project, Region, Sheet } from "../../api/types";
import { type Bounds, holds } from "../canvas/boxes";
import type { ImageCanvas } from "../canvas/ImageCanvas";
import type { Changes } from "../edits/changes";
import * as gestures from "../edits/gestures";
import * as history from "../edits/history";
import { isViewer, type View } from "../ViewFrame";
import { redactionId } from "./shapes";
import { useAssist } from "./useAssist";
import { useOffer } from "./useOffer";

/** These are typed in, below the image. */
export const EDITORS = ["edit", "add", "addNoTarget", "locate"] as const;
export type Dialog = (typeof EDITORS)[number] | "category" | "landmark" | "tone";
/** What the pointer does. A landmark is drawn like any box, with its category for this once. */
export type Tool = "select" | "lasso" | "point" | "draw" | "ignore" | "redact";

/** What differs between the views. */
export type Setting = {
  view: Exclude<View, "grid">;
  project: Project;
  sheet: Sheet;
  /** The regions to draw, if not all that stand. */
  shown?: readonly Region[];
  /** The part of the image that a sweep has reached. */
  part?: Bounds;
  /** The sentence in view. */
  expression?: Expression;
  /** What is selected until the referee picks something else. */
  targetIds?: readonly string[];
  /** The boxes that the referee has picked, if any. */
  picked?: readonly string[];
  select(ids: readonly string[] | undefined): void;
  /** Makes an edit that is a verdict, and moves on. */
  judge(perform: () => void): void;
};

export type Bench = ReturnType<typeof useBench>;

export function useBench(setting: Setting) {
  const { project, sheet, expression, targetIds, picked, select } = setting;
  const { image, regions } = sheet;
  const [canvas, setCanvas] = useState<ImageCanvas>();
  const [{ tool, landmarkId }, setTool] = useState<{ tool: Tool; landmarkId?: number }>({ tool: "select" });
  const [dialog, open] = useState<Dialog>();
  const [areBoxesHidden, setBoxesHidden] = useState(false);
  const [digitsSetAttributes, setDigitsSetAttributes] = useState(false);
  const [lastCategoryId, setLastCategoryId] = useState<number>();

  const shown = useMemo(() => setting.shown ?? regions.filter(gestures.stands), [setting.shown, regions]);
  const selectedIds = picked ?? targetIds;
  const selection = useMemo(() => {
    const byId = new Map(regions.map((region) => [region.id, region]));
    const showsRejected = shown.some((region) => !gestures.stands(region));
    return (selectedIds ?? [])
      .flatMap((id) => byId.get(id) ?? [])
      .filter((region) => showsRejected || gestures.stands(region));
  }, [regions, shown, selectedIds]);
  const drawnCategory =
    project.categories.find(({ id }) => id === (landmarkId ?? lastCategoryId ?? selection[0]?.category_id)) ??
    project.categories[0];

  const isReadOnly = isViewer(project);
  const take = (tool: Tool, landmarkId?: number) => setTool({ tool, landmarkId });
  const edit = (changes: Changes, { isVerdict = false } = {}) => {
    const inView = expression ? { expressionId: expression.id } : { regionId: targetIds?.[0] };
    const edits = [{ imageId: image.id, changes }];
    if (!isReadOnly) history.perform({ projectId: project.id, edits, isVerdict, ...inView });
  };
  const judge = (changes: Changes) => setting.judge(() => edit(changes, { isVerdict: true }));
  const setRedactions = (redactions: Box[]) => edit(gestures.changeImage(image, { redactions }));
  const add = (box: Box, found?: Pointed) => {
    const categoryId = found?.category_id ?? drawnCategory?.id;
    if (!categoryId) return void complain("This project has no categories. Add one in its settings.");
    const more = tool === "ignore" ? { is_ignore: true } : found?.outline ? { outline: found.outline } : {};
    const change = gestures.draw(box, categoryId, more);
    edit([change]);
    select([change.id]);
    return change.id;
  };
  /** On an image too large to describe whole, the part in the middle of the view. */
  const windowInView = () => {
    const { cx = 0, cy = 0 } = canvas?.middleBox ?? {};
    return sheet.windows.find(({ left, top, right, bottom }) => holds([left, top, right, bottom], [cx, cy]));
  };
  const assist = useAssist({ sheet, selection, canvas, edit, select, add });
  const offer = useOffer({ sheet, expression, selection, drawnCategory, windowInView, edit, judge, select });

  return {
    ...setting,
    isReadOnly,
    canvas,
    setCanvas,
    tool,
    take,
    dialog,
    open,
    isTyping: EDITORS.some((editor) => editor === dialog),
    areBoxesHidden,
    setBoxesHidden,
    digitsSetAttributes,
    setDigitsSetAttributes,
    shown,
    selection,
    /** The area to blur that is selected, if that is what is. */
    redaction: image.redactions.find((_, index) => picked?.length === 1 && picked[0] === redactionId(index)),
    drawnCategory,
    canTurn: project.box_kind === "oriented" || selection.some((region) => region.box.angle !== 0),
    windowInView,
    edit,
    judge,
    setRedactions,
    assist,
    offer,

    addBox(box: Box) {
      take("select");
      if (tool !== "redact") return void add(box);
      setRedactions([...image.redactions, box]);
      select([redactionId(image.redactions.length)]);
    },
    reshape(id: string, box: Box) {
      setRedactions(image.redactions.map((old, index) => (redactionId(index) === id ? box : old)));
      edit(gestures.changeRegions(gestures.regionsOf(sheet, [id]), { box }));
    },
    /** While drawing it is the next box's category; otherwise also the selection's. */
    chooseCategory(category_id: number) {
      setLastCategoryId(category_id);
      if (tool === "draw") take("draw");
      else edit(gestures.changeRegions(selection, { category_id }));
    },
    pick(id: string | undefined, { adding }: { adding: boolean }) {
      const ids = selection.map((region) => region.id);
      if (!adding) select(id ? [id] : undefined);
      else if (id) select(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
    },
    pickMore(ids: readonly string[]) {
      take("select");
      select([...new Set([...selection.map((region) => region.id), ...ids])]);
    },
  };
}
