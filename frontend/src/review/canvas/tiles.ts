/** An image's tiles. They are kept decoded, so that a view that was foreseen is painted in its first frame. */

import type { Image } from "../../api/types";
import { type Bounds, framed } from "./boxes";
import type { Pen } from "./paint";

export type Picture = Pick<Image, "width" | "height" | "tile_url" | "tile_size">;
type Tile = { url: string; left: number; top: number; scale: number };
type Loading = { done: Promise<void>; bitmap?: ImageBitmap; stop: AbortController };

const KEPT_PIXELS = 2 ** 26; // 256 MB. A 4K screen shows up to two thirds of that at once.
const RETRY_MS = 1000;
const loaded = new Map<string, Loading>();

/** Level 0 is one tile, and each further one doubles, up to the full size. */
const topLevel = ({ width, height, tile_size }: Picture) =>
  Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / tile_size)));

/** The coarsest level that is sharp at this many device pixels to an image pixel. */
const levelFor = (picture: Picture, scale: number) =>
  Math.max(0, topLevel(picture) - Math.max(0, Math.floor(-Math.log2(scale))));

function* tilesOf(picture: Picture, level: number, [left, top, right, bottom]: Bounds): Generator<Tile> {
  const scale = 2 ** (topLevel(picture) - level);
  const side = picture.tile_size * scale;
  const first = (edge: number) => Math.max(0, Math.floor(edge / side));
  for (let row = first(top); row * side < Math.min(bottom, picture.height); row++) {
    for (let column = first(left); column * side < Math.min(right, picture.width); column++) {
      const url = picture.tile_url.replace("{z}/{x}/{y}", `${level}/${column}/${row}`);
      yield { url, left: column * side, top: row * side, scale };
    }
  }
}

function load({ tile_size }: Picture, url: string): Loading {
  const tile = loaded.get(url) ?? start(url);
  loaded.delete(url);
  loaded.set(url, tile);
  const excess = Math.max(0, loaded.size - KEPT_PIXELS / tile_size ** 2);
  for (const [oldest, { bitmap, stop }] of loaded.entries().take(excess)) {
    loaded.delete(oldest);
    stop.abort();
    bitmap?.close();
  }
  return tile;
}

function start(url: string): Loading {
  const stop = new AbortController();
  const decode = async () => {
    const response = await fetch(url, { signal: stop.signal });
    if (!response.ok) throw new Error(`The image could not be loaded: status ${response.status}.`);
    tile.bitmap = await createImageBitmap(await response.blob());
  };
  const tile: Loading = { stop, done: decode() };
  tile.done.catch(() => loaded.get(url) === tile && loaded.delete(url));
  return tile;
}

/** Paints what has arrived, over the coarser levels where some is missing. `onMore` asks for another go. */
export function paintPicture(pen: Pen, picture: Picture, bounds: Bounds, onMore: () => void): boolean {
  const level = levelFor(picture, pen.scale * devicePixelRatio);
  const missing = tilesOf(picture, level, bounds)
    .map(({ url }) => load(picture, url))
    .filter(({ bitmap }) => !bitmap)
    .toArray();
  for (const { done } of missing) done.then(onMore, () => setTimeout(onMore, RETRY_MS));
  const snap = (value: number) => Math.round(value * devicePixelRatio) / devicePixelRatio; // Else seams show.
  for (let coarser = missing.length ? 0 : level; coarser <= level; coarser++) {
    for (const { url, left, top, scale } of tilesOf(picture, coarser, bounds)) {
      const bitmap = loaded.get(url)?.bitmap;
      if (!bitmap) continue;
      const [x1 = 0, y1 = 0] = pen.toScreen([left, top]).map(snap);
      const far = [left + bitmap.width * scale, top + bitmap.height * scale];
      const [x2 = 0, y2 = 0] = pen.toScreen(far).map(snap);
      pen.context.drawImage(bitmap, x1, y1, x2 - x1, y2 - y1);
    }
  }
  return !missing.length;
}

export const overviewUrl = ({ tile_url }: Picture) => tile_url.replace("{z}/{x}/{y}", "0/0/0");

export const loadOverview = (picture: Picture) => load(picture, overviewUrl(picture)).done;

/** Loads what a canvas of this size needs to show these bounds, or the whole image. */
export function prefetch(
  picture: Picture,
  bounds?: Bounds,
  screen = { width: innerWidth, height: innerHeight },
): void {
  const seen = framed(bounds ?? [0, 0, picture.width, picture.height], picture, screen);
  const level = levelFor(picture, (devicePixelRatio * screen.width) / (seen[2] - seen[0]));
  for (const { url } of tilesOf(picture, level, seen)) load(picture, url);
}
