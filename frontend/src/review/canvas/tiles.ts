/** An image's tiles, for OpenLayers. Its y runs up, so the image lies below the x axis. */

import Projection from "ol/proj/Projection";
import ImageTile from "ol/source/ImageTile";
import TileGrid from "ol/tilegrid/TileGrid";
import type { Image } from "../../api/types";
import type { Bounds, Point } from "./boxes";

export const projection = new Projection({ code: "pixels", units: "pixels" });

export const flip = ([x = 0, y = 0]: readonly number[]): [number, number] & Point => [x, -y];
export const extentOf = ([left, top, right, bottom]: Bounds) => [left, -bottom, right, -top];

const KEPT = 48; // Decoded tiles, of 4 MB each.
const decoded = new Map<string, Promise<HTMLCanvasElement>>();

function gridOf({ width, height, tile_size }: Image): TileGrid {
  const levels = 1 + Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / tile_size)));
  return new TileGrid({
    extent: extentOf([0, 0, width, height]),
    origin: [0, 0],
    tileSize: tile_size,
    resolutions: Array.from({ length: levels }, (_, level) => 2 ** (levels - 1 - level)),
  });
}

function load(image: Image, z: number, x: number, y: number): Promise<HTMLCanvasElement> {
  const url = image.tile_url.replace("{z}/{x}/{y}", `${z}/${x}/${y}`);
  const tile = decoded.get(url) ?? decode(url, image.tile_size);
  decoded.delete(url);
  decoded.set(url, tile);
  tile.catch(() => decoded.delete(url));
  for (const oldest of decoded.keys().take(Math.max(0, decoded.size - KEPT))) decoded.delete(oldest);
  return tile;
}

/** Tiles at the right and bottom are cut short, and OpenLayers would stretch them. */
async function decode(url: string, size: number): Promise<HTMLCanvasElement> {
  const bitmap = await createImageBitmap(await (await fetch(url)).blob());
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  bitmap.close();
  return canvas;
}

export const tilesOf = (image: Image) =>
  new ImageTile({
    projection,
    tileGrid: gridOf(image),
    transition: 0,
    zDirection: -1,
    loader: (z, x, y) => load(image, z, x, y),
  });

/** Has an image's overview, and the full detail of one part of it, ready before they are needed. */
export function prefetch(image: Image, bounds: Bounds): void {
  const grid = gridOf(image);
  const wanted: number[][] = [[0, 0, 0]];
  const inside: Bounds = [
    Math.max(bounds[0], 0),
    Math.max(bounds[1], 0),
    Math.min(bounds[2], image.width),
    Math.min(bounds[3], image.height),
  ];
  grid.forEachTileCoord(extentOf(inside), grid.getMaxZoom(), (tile) => wanted.push(tile));
  for (const [z = 0, x = 0, y = 0] of wanted.slice(0, 7)) load(image, z, x, y);
  Object.assign(new window.Image(), { src: image.thumbnail_url });
}
