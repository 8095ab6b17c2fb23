/** A search, as the address holds it. Whatever in an address makes no sense is left out. */

type Parser<Value> = (value: unknown) => Value | undefined;
type Parsed<Parsers> = { [Key in keyof Parsers]?: Parsers[Key] extends Parser<infer Value> ? Value : never };

const number: Parser<number> = (value) => (Number.isFinite(value) ? (value as number) : undefined);
const id: Parser<number> = (value) =>
  Number.isInteger(value) && (value as number) > 0 ? (value as number) : undefined;
const yesOrNo: Parser<boolean> = (value) => (typeof value === "boolean" ? value : undefined);
// The router reads `?text=737` as a number.
export const text: Parser<string> = (value) =>
  value != null && typeof value !== "object" && `${value}`.trim() ? `${value}` : undefined;
export const oneOf =
  <const Name extends string>(...names: Name[]): Parser<Name> =>
  (value) =>
    names.find((name) => name === value);
const ranges = <const Name extends string>(...names: Name[]) =>
  Object.fromEntries(
    names.flatMap((name) => [
      [`min_${name}`, number],
      [`max_${name}`, number],
    ]),
  ) as Record<`${"min" | "max"}_${Name}`, Parser<number>>;

const ofImages = {
  split: oneOf("train", "val", "test"),
  flight: id,
  complete: yesOrNo,
  view: text,
  scene: text,
  light: text,
  weather: text,
  altitude: oneOf("unknown"),
  pitch: oneOf("unknown"),
  ...ranges("altitude", "pitch", "pairs"),
};
const ofAnnotations = {
  ...ofImages,
  status: oneOf("proposed", "accepted", "rejected"),
  category: id,
  authorship: oneOf("written", "corrected", "accepted", "imported", "drafted"),
  referee: text,
  since: text,
  until: text,
  ...ranges("confidence", "size", "x", "y", "rivals"),
};
const PARSERS = {
  pairs: { ...ofAnnotations, text, word: text, flagged: yesOrNo, ...ranges("words", "targets") },
  regions: { ...ofAnnotations, described: yesOrNo, needs_sentence: yesOrNo },
  images: { ...ofImages, text },
};

export type Kind = keyof typeof PARSERS;
type FilterOf<Of extends Kind> = Parsed<(typeof PARSERS)[Of]>;
/** Of pairs, which is what a queue is made of. */
export type Filter = FilterOf<"pairs">;
export type Search = Filter & FilterOf<"regions"> & { kind?: Kind };
export type Key = Exclude<keyof Search, "kind">;

export const appliesTo = (kind: Kind, key: Key) => key in PARSERS[kind];

/** The part of a search that bears on this kind of item. */
export function filterOf<Of extends Kind>(kind: Of, search: Record<string, unknown>): FilterOf<Of> {
  const parsers: Record<string, Parser<unknown>> = PARSERS[kind];
  const entries = Object.entries(parsers).map(([key, parse]) => [key, parse(search[key])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export const parseFilter = (search: Record<string, unknown>): Filter => filterOf("pairs", search);

export const kindOf = (search: { kind?: unknown }): Kind =>
  oneOf("regions", "images")(search.kind) ?? "pairs";

export function parseSearch(search: Record<string, unknown>): Search {
  const kind = kindOf(search);
  return { ...(kind !== "pairs" && { kind }), ...filterOf(kind, search) };
}
