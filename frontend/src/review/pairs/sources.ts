/** The two queues of pairs: all that are open, and the hits of a search. */

import { api, ofProject, unwrap } from "../../api/client";
import type { Expression, Order, Project, Sheet } from "../../api/types";
import type { Filter } from "../../search/filter";
import { isOpen, targetsOf } from "../edits/gestures";
import type { Source } from "../queue/useQueue";
import { isViewer } from "../ViewFrame";

const WITHDRAWN: Expression["flag"] = {
  reason: "This draft has been withdrawn: it may no longer fit its target alone.",
  region_ids: [],
  boxes: [],
  objections: [],
  needs_target: false,
  is_provisional: false,
  is_refuted: true,
  suggestion: null,
};

/** If the draft has been reworded, the new one; if withdrawn, the one that was shown. */
function find(sheet: Sheet, id: string, shown?: Expression): Expression | undefined {
  const live = sheet.expressions.find((expression) => expression.id === id);
  if (live || shown?.id !== id || targetsOf(sheet, shown).length < shown.target_ids.length) return live;
  const reworded = sheet.expressions.find(
    (other) => isOpen(other) && String(other.target_ids) === String(shown.target_ids),
  );
  return reworded ?? { ...shown, flag: shown.flag && !shown.flag.is_provisional ? shown.flag : WITHDRAWN };
}

/** A pair that was accepted and is now in doubt counts as the most doubtful. */
const chance = ({ status, confidence }: Expression) => (status === "proposed" && confidence) || 0;

const COMPARISONS: Partial<Record<Order, Source<Expression>["compare"]>> = {
  confident: (a, b) => chance(b) - chance(a),
  doubtful: (a, b) => chance(a) - chance(b),
};

export function openPairs(project: Project, order: Order): Source<Expression> {
  const [path, params] = ["/api/projects/{project_id}/queue", ofProject(project.id)] as const;
  return {
    async images(request) {
      if (!isViewer(project)) return unwrap(api.POST(path, { params, body: { ...request, order } }));
      // Someone who only looks must keep no image from those who judge.
      const { keep, skip, after, limit } = request;
      const open = await unwrap(
        api.GET(path, { params: { ...params, query: { order, after, limit: 500 } } }),
      );
      return [...new Set([...keep, ...open]).difference(new Set(skip))].slice(0, limit);
    },
    waitingOn: (sheet) => sheet.expressions.filter(isOpen),
    find,
    compare: COMPARISONS[order],
  };
}

/** Each hit comes once, whatever its status, and whether or not it still matches by then. */
export function foundPairs(
  project: Project,
  filter: Filter,
  from_image?: number,
): Source<Expression> & { total?: number } {
  const [hitIds, imageIds] = [new Set<string>(), new Set<number>()];
  let cursor: string | null | undefined;
  const source: ReturnType<typeof foundPairs> = {
    async images({ keep, skip, limit }) {
      const ahead = () => [...new Set([...keep, ...imageIds]).difference(new Set(skip))];
      // One image more than is asked for, since a page may end amid an image's hits.
      while (cursor !== null && (cursor === undefined || ahead().length <= limit)) {
        const params = { ...ofProject(project.id), query: { ...filter, from_image, cursor, limit: 200 } };
        const page = await unwrap(api.GET("/api/projects/{project_id}/search/pairs", { params }));
        for (const { id, image_id } of page.items) {
          hitIds.add(id);
          imageIds.add(image_id);
        }
        source.total ??= page.total ?? undefined;
        cursor = page.next;
      }
      return ahead().slice(0, limit);
    },
    waitingOn: (sheet) => sheet.expressions.filter(({ id }) => hitIds.has(id)),
    find,
    staysWaiting: true,
  };
  return source;
}
