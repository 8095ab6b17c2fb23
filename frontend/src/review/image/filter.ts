import type { Region } from "../../api/types";

export const SHOWS = {
  standing: "Drafts and accepted boxes",
  proposed: "Drafts",
  accepted: "Accepted boxes",
  undescribed: "Boxes with no sentence",
  rejected: "Rejected boxes",
};

/** Which of an image's boxes are drawn and listed. It is part of the address. */
export type BoxFilter = {
  show?: keyof typeof SHOWS;
  /** Category ids. */
  hide?: number[];
  /** Drafts with a lower score are hidden. */
  least?: number;
};

export function parseBoxFilter({ show, hide, least }: Record<string, unknown>): BoxFilter {
  return {
    show: (Object.keys(SHOWS) as BoxFilter["show"][]).find((name) => name === show),
    hide: Array.isArray(hide) ? hide.map(Number) : undefined,
    least: Number(least) > 0 ? Math.min(Number(least), 1) : undefined,
  };
}

export const isWeak = ({ status, score }: Region, { least = 0 }: BoxFilter) =>
  status === "proposed" && score !== null && score < least;

/** By all but the confidence. `described` holds the ids of the regions that a sentence is about. */
export function isOfKind(
  region: Region,
  { show = "standing", hide }: BoxFilter,
  described: ReadonlySet<string>,
): boolean {
  if (hide?.includes(region.category_id)) return false;
  if (show === "standing") return region.status !== "rejected";
  if (show === "undescribed")
    return region.status !== "rejected" && !region.is_ignore && !described.has(region.id);
  return region.status === show;
}
