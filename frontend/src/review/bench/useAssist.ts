/** Boxes from clicks and rough boxes, and look-alikes. The answer to a click is fetched while the pointer rests. */

import { useRef, useState } from "react";
import { api, complain, ofImage, queryClient, unwrap } from "../../api/client";
import { sheetQuery } from "../../api/queries";
import type { Box, Pointed, Prompt, Region, Sheet } from "../../api/types";
import { counted } from "../../words";
import { contains, overlap, type Point } from "../canvas/boxes";
import type { ImageCanvas } from "../canvas/ImageCanvas";
import type { Changes } from "../edits/changes";
import * as gestures from "../edits/gestures";
import { tell } from "../tell";

type Setting = {
  sheet: Sheet;
  selection: readonly Region[];
  canvas?: ImageCanvas;
  edit(changes: Changes): void;
  select(ids: readonly string[]): void;
  add(box: Box, found?: Pointed): string | undefined;
};

type Click = NonNullable<Prompt["clicks"]>[number];

const STILL = 3; // Screen pixels that a pointer may stray between resting and clicking.
const BOXED_ALREADY = 0.6; // IoU

const segment = (imageId: number, body: Partial<Prompt>) =>
  unwrap(
    api.POST("/api/images/{image_id}/segment", { params: ofImage(imageId), body: { clicks: [], ...body } }),
  ) as Promise<Pointed | null>;

export function useAssist(setting: Setting) {
  const latest = useRef(setting);
  latest.current = setting;
  const [waiting, setWaiting] = useState(0);
  const turns = useRef(Promise.resolve());
  const foreseen = useRef<{ imageId: number; at: Point; answer: Promise<Pointed | null> }>(undefined);
  const resting = useRef<{ at?: Point; isAsking: boolean }>({ isAsking: false });
  const shaping = useRef<{ id?: string; clicks: Click[] }>({ clicks: [] });
  const { image } = setting.sheet;
  const isOnImage = ([x, y]: Point) => x >= 0 && y >= 0 && x < image.width && y < image.height;

  /** Gestures take effect in order, each on what the last has left, and only on the image they were made on. */
  function inTurn(gesture: (here: () => Setting | undefined) => Promise<void>) {
    const here = () => (latest.current.sheet.image.id === image.id ? latest.current : undefined);
    setWaiting((count) => count + 1);
    turns.current = turns.current
      .then(() => gesture(here))
      .catch((error: Error) => void complain(error.message))
      .finally(() => setWaiting((count) => count - 1));
  }

  function under(at: Point): Promise<Pointed | null> {
    const known = foreseen.current;
    const reach = STILL * (setting.canvas?.pixel ?? 1);
    if (known?.imageId === image.id && Math.hypot(known.at[0] - at[0], known.at[1] - at[1]) <= reach)
      return known.answer;
    const answer = segment(image.id, { clicks: [{ x: at[0], y: at[1], is_on: true }] });
    foreseen.current = { imageId: image.id, at, answer };
    answer.catch(() => {
      foreseen.current = undefined;
    });
    return answer;
  }

  function place(now: Setting | undefined, found: Pointed | null, clicks: Click[]) {
    if (!now) return;
    if (!found) return tell("Nothing stands out there. Drag a rough box around it instead.");
    const isSame = (region: Region) =>
      gestures.stands(region) && !region.is_ignore && overlap(region.box, found.box) > BOXED_ALREADY;
    const existing = now.sheet.regions.find(isSame);
    now.canvas?.preview(undefined);
    if (existing) now.select([existing.id]);
    shaping.current = { id: existing?.id ?? now.add(found.box, found), clicks };
  }

  /** Without a click, it snaps the selected box tight. */
  function reshape(click?: Click) {
    inTurn(async (here) => {
      const [region] = here()?.selection ?? [];
      if (!region) return tell("Click an object first.");
      const earlier = shaping.current.id === region.id ? shaping.current.clicks : [];
      const clicks = click ? [...earlier.slice(-29), click] : [];
      const found = await segment(image.id, { box: region.box, clicks });
      const current = here()?.sheet.regions.find(({ id }) => id === region.id);
      if (!found) return tell("No shape fits that. Drag the box's grips instead.");
      shaping.current = { id: region.id, clicks };
      if (current) here()?.edit(gestures.reshape(current, found));
    });
  }

  /** One question at a time, so that a click never waits behind more than one. */
  async function rest(at: Point) {
    const state = resting.current;
    state.at = at;
    if (state.isAsking || waiting || !isOnImage(at)) return;
    state.isAsking = true;
    const found = await under(at).catch(() => null);
    state.isAsking = false;
    if (latest.current.sheet.image.id !== image.id) return;
    if (state.at !== at) rest(state.at);
    else if (found && contains(found.box, at)) latest.current.canvas?.preview(found);
  }

  return {
    isWaiting: waiting > 0,
    rest,
    snap: () => reshape(),
    point(at: Point, intent: "new" | "add" | "cut") {
      if (!isOnImage(at)) return;
      const click = { x: at[0], y: at[1], is_on: intent !== "cut" };
      if (intent !== "new") return reshape(click);
      const answer = under(at);
      inTurn(async (here) => {
        const found = await answer;
        place(here(), found, [click]);
      });
    },
    /** A box that cannot be snapped is kept as it was drawn. */
    rough(box: Box) {
      inTurn(async (here) => {
        const asDrawn = { box, outline: null, category_id: null };
        const found = await segment(image.id, { box }).catch((error: Error) => void complain(error.message));
        place(here(), found ?? asDrawn, []);
      });
    },
    findSimilar({ box, category_id }: Region) {
      inTurn(async (here) => {
        const request = { params: ofImage(image.id), body: { box, category_id } };
        const { region_ids } = await unwrap(api.POST("/api/images/{image_id}/similar", request));
        await queryClient.refetchQueries(sheetQuery(image.id));
        if (!region_ids.length) return tell("It has no look-alike that lacks a box.");
        here()?.select(region_ids);
        tell(
          `Selected ${counted(region_ids.length, "look-alike")}. Shift-click any wrong one, and accept with A.`,
        );
      });
    },
  };
}
