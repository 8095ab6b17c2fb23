/** Suggestions to step through and take: other wordings for the selection, or boxes for a typed sentence. */

import { useState } from "react";
import { api, ofImage, unwrap } from "../../api/client";
import type { Box, Category, Expression, Region, Sheet } from "../../api/types";
import type { Changes } from "../edits/changes";
import * as gestures from "../edits/gestures";
import { whenSaved } from "../edits/outbox";
import { tell } from "../tell";

type Setting = {
  sheet: Sheet;
  expression?: Expression;
  selection: readonly Region[];
  drawnCategory?: Category;
  windowInView(): Expression["window"] | undefined;
  edit(changes: Changes): void;
  judge(changes: Changes): void;
  select(ids: readonly string[]): void;
};

export type Suggestion = {
  text: string;
  landmark_ids?: string[];
  window?: Expression["window"];
  /** Where a model takes the sentence to point. */
  found?: { box: Box; score: number; category_id: number | null; region_id: string | null };
};

type State = {
  kind: "wordings" | "boxes";
  /** What was in view when it was asked for. It is never shown over anything else. */
  subject: string;
  index: number;
  suggestions?: Suggestion[];
  error?: Error;
};

const NONE = {
  wordings: "No other wording is sure to fit this alone. An attribute or a landmark nearby may give one.",
  boxes: "The model finds nothing that fits.",
};

export function useOffer({
  sheet,
  expression,
  selection,
  drawnCategory,
  windowInView,
  edit,
  judge,
  select,
}: Setting) {
  const [stored, setState] = useState<State>();
  const imageId = sheet.image.id;
  const targets = expression ? gestures.targetsOf(sheet, expression) : selection;
  const subject = `${imageId} ${expression?.id} ${targets.map(({ id }) => id)}`;
  if (stored && stored.subject !== subject) setState(undefined);
  const state = stored?.subject === subject ? stored : undefined;
  const current = state?.suggestions?.[state.index];
  const close = () => setState(undefined);

  function ask(kind: State["kind"], request: () => Promise<Suggestion[]>) {
    const asking = { kind, subject, index: 0 };
    const answer = (more?: Partial<State>) =>
      setState((now) => (now === asking ? more && { ...asking, ...more } : now));
    setState(asking);
    whenSaved(imageId)
      .then(request)
      .then(
        (suggestions) => {
          if (!suggestions.length) tell(NONE[kind]);
          answer(suggestions.length ? { suggestions } : undefined);
        },
        (error) => answer({ error }),
      );
  }

  function takeBox(text: string, { box, region_id, category_id }: NonNullable<Suggestion["found"]>) {
    const known = gestures.regionsOf(sheet, region_id ? [region_id] : []);
    const drawn = gestures.draw(box, category_id ?? drawnCategory?.id ?? 0);
    edit(known.length ? gestures.addSentence(known, text) : [drawn, gestures.newSentence(text, [drawn.id])]);
    select([known[0]?.id ?? drawn.id]);
  }

  return {
    state,
    current,
    close,
    wordings: () =>
      ask("wordings", async () => {
        const target_ids = targets.map(({ id }) => id);
        const body = { target_ids, window: expression?.window ?? (targets.length ? null : windowInView()) };
        const all = await unwrap(
          api.POST("/api/images/{image_id}/wordings", { params: ofImage(imageId), body }),
        );
        const used = new Set(sheet.expressions.map(({ text }) => text));
        return all.filter(({ text }) => !used.has(text));
      }),
    locate: (text: string) =>
      ask("boxes", async () => {
        const request = { params: ofImage(imageId), body: { texts: [text], window: windowInView() } };
        const [answer] = await unwrap(api.POST("/api/images/{image_id}/locate", request));
        return (answer?.suggestions ?? []).map((found) => ({ text, found }));
      }),
    step(by: 1 | -1) {
      const count = state?.suggestions?.length;
      if (count) setState({ ...state, index: (state.index + by + count) % count });
    },
    /** A wording takes the place of the sentence in view, unless it is to stand beside it. */
    take({ beside }: { beside: boolean }) {
      if (!current) return;
      close();
      if (current.found) takeBox(current.text, current.found);
      else if (expression && !beside) judge(gestures.acceptPair(sheet, expression, current.text));
      else edit(gestures.addSentence(targets, current.text, current.window));
    },
  };
}
