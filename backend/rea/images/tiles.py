"""A pyramid of JPEG tiles in one zip. The browser draws it, and any window is cut from it in milliseconds."""

import io
from functools import lru_cache, partial
from itertools import product
from math import ceil, floor, log2
from pathlib import Path
from zipfile import ZipFile

lazy import numpy as np
lazy from PIL import Image

from rea.errors import NotFound
from rea.storage.files import Storage, replacing
lazy from rea.images import pixels
lazy from rea.images.strips import Picture, picture_of, stream
lazy from rea.images.virtual import Places, virtual_pixels
lazy from rea.language.colour import Pixels

type Size = tuple[int, int]  # Width and height.
type Window = tuple[int, int, int, int]  # left, top, right, bottom

TILE_SIZE = 512  # Level 0 is one tile; each further level doubles, up to the full size.
_THUMBNAIL_SIZE = 512
_MOST_IN_MEMORY = 64 * 10**6  # Pixels: more than any drone's camera has.


def render(picture: Picture, storage: Storage, sha256: str) -> None:
    size = picture.width, picture.height
    with replacing(storage.tiles(sha256)) as unfinished, ZipFile(unfinished, "w") as pyramid:
        stream(picture, _Level(pyramid, _top_level(size), *size).add)
    step = 2 ** max(0, _top_level(size) - 1)
    overview = picture_of(tiled(storage, sha256, size)[::step, ::step])
    with replacing(storage.thumbnail(sha256)) as unfinished:
        thumbnail = overview.thumbnail_image(_THUMBNAIL_SIZE, size="down")
        unfinished.write_bytes(thumbnail.jpegsave_buffer(Q=80, keep="none"))


def read_tile(storage: Storage, sha256: str, level: int, column: int, row: int) -> bytes:
    try:
        return _pyramid(storage.tiles(sha256)).read(_name(level, column, row))
    except KeyError:
        raise NotFound("This image has no such tile.") from None


def pixels_of(storage: Storage, sha256: str, size: Size) -> Pixels:
    """What models look at: the decoded original, or for an orthomosaic, a stand-in that is cut from tiles."""
    if size[0] * size[1] <= _MOST_IN_MEMORY:
        with storage.crashes.watching(sha256):
            return pixels.read(storage.original(sha256))
    return tiled(storage, sha256, size)


def tiled(storage: Storage, sha256: str, size: Size) -> Pixels:
    return virtual_pixels(*size, partial(_sample, storage, sha256, _top_level(size)))


def read_window(storage: Storage, sha256: str, size: Size, window: Window, side: int) -> Pixels:
    """A square window at the given side, as quickly from any image. Past its border, edge pixels carry on."""
    left, top, right, bottom = window
    step = 2 ** max(0, floor(log2((right - left) / side)))
    rows, columns = (
        np.arange(start + step // 2, stop, step).clip(0, length - 1)
        for start, stop, length in ((top, bottom, size[1]), (left, right, size[0]))
    )
    cut = tiled(storage, sha256, size)[np.ix_(rows, columns)]
    return np.asarray(Image.fromarray(cut).resize((side, side), Image.Resampling.BICUBIC))


def _top_level(size: Size) -> int:
    return max(0, ceil(log2(max(size) / TILE_SIZE)))


def _name(level: int, column: int, row: int) -> str:
    return f"{level}/{column}_{row}.jpg"


class _Level:
    """Takes rows from the top down, writes its tiles, and passes them on at half the size.

    It keeps one row of tiles, in one buffer. libvips's dzsave needs more memory.
    """

    def __init__(self, pyramid: ZipFile, level: int, width: int, height: int) -> None:
        self._pyramid, self._level, self._height, self._done = pyramid, level, height, 0
        self._strip = np.empty((min(TILE_SIZE, height), width, 3), dtype=np.uint8)
        self._coarser = _Level(pyramid, level - 1, ceil(width / 2), ceil(height / 2)) if level else None

    def add(self, band: Pixels) -> None:
        """Its height must divide a tile's, unless it is the last."""
        self._room(len(band))[:] = band
        self._advance(len(band))

    def _room(self, rows: int) -> Pixels:
        return self._strip[self._done % TILE_SIZE :][:rows]

    def _advance(self, rows: int) -> None:
        self._done += rows
        if self._done % TILE_SIZE and self._done < self._height:
            return
        row, last = divmod(self._done - 1, TILE_SIZE)
        halved_rows = last // 2 + 1
        for column, left in enumerate(range(0, self._strip.shape[1], TILE_SIZE)):
            tile = Image.fromarray(self._strip[: last + 1, left : left + TILE_SIZE])
            tile.save(jpeg := io.BytesIO(), "JPEG", quality=90, subsampling=0)
            self._pyramid.writestr(_name(self._level, column, row), jpeg.getvalue())
            if self._coarser:
                halved = np.asarray(tile.reduce(2))
                self._coarser._room(halved_rows)[:, left // 2 : (left + TILE_SIZE) // 2] = halved
        if self._coarser:
            self._coarser._advance(halved_rows)


def _sample(storage: Storage, sha256: str, top_level: int, rows: Places, columns: Places) -> Pixels:
    """From the coarsest level that still has a pixel for each."""
    spacing = max(np.diff(rows).max(initial=1), np.diff(columns).max(initial=1))
    halvings = min(floor(log2(spacing)), top_level)
    ys, xs = rows >> halvings, columns >> halvings
    canvas = np.empty((len(ys), len(xs), 3), dtype=np.uint8)
    for row, column in product(np.unique(ys // TILE_SIZE).tolist(), np.unique(xs // TILE_SIZE).tolist()):
        tile = _decoded(storage, sha256, top_level - halvings, column, row)
        down, across = (
            slice(*v.searchsorted([n * TILE_SIZE, (n + 1) * TILE_SIZE])) for v, n in ((ys, row), (xs, column))
        )
        canvas[down, across] = tile[ys[down] % TILE_SIZE].take(xs[across] % TILE_SIZE, axis=1)
    return canvas


@lru_cache(maxsize=64)
def _decoded(storage: Storage, sha256: str, level: int, column: int, row: int) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(read_tile(storage, sha256, level, column, row))))


@lru_cache(maxsize=32)
def _pyramid(path: Path) -> ZipFile:
    """A large image's directory takes longer to read than its tiles."""
    return ZipFile(path)
