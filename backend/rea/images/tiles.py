"""What the browser draws: a pyramid of JPEG tiles in one zip, and a thumbnail."""

import io
from functools import lru_cache
from itertools import product
from math import ceil, floor, log2
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyvips
from PIL import Image

from rea.errors import NotFound
from rea.images.pixels import Picture
from rea.language.colour import Pixels
from rea.storage.files import Storage, replacing

TILE_SIZE = 1024  # Level 0 is one tile; each further level doubles, up to the full size.
_THUMBNAIL_SIZE = 512


def render(picture: Picture, storage: Storage, sha256: str) -> None:
    with replacing(storage.tiles(sha256)) as partial:
        picture.dzsave_target(
            pyvips.Target.new_to_file(str(partial)),
            imagename="image",
            container="zip",
            tile_size=TILE_SIZE,
            overlap=0,
            depth="onetile",
            suffix=".jpeg[Q=90,keep=none]",
        )
        with ZipFile(partial) as pyramid:
            smallest = pyramid.read(_name(0, 0, 0))
    with replacing(storage.thumbnail(sha256)) as partial:
        thumbnail = pyvips.Image.thumbnail_buffer(smallest, _THUMBNAIL_SIZE, size="down")
        partial.write_bytes(thumbnail.jpegsave_buffer(Q=80, keep="none"))


def read_tile(storage: Storage, sha256: str, level: int, column: int, row: int) -> bytes:
    try:
        return _pyramid(storage.tiles(sha256)).read(_name(level, column, row))
    except KeyError:
        raise NotFound("This image has no such tile.") from None


def read_window(
    storage: Storage, sha256: str, size: tuple[int, int], window: tuple[int, int, int, int], side: int
) -> Pixels:
    """A square window at the given side, as quickly from any image. Past its border, edge pixels carry on."""
    top_level = max(0, ceil(log2(max(size) / TILE_SIZE)))
    halvings = min(max(0, floor(log2((window[2] - window[0]) / side))), top_level)
    left, top, right, bottom = (edge / 2**halvings for edge in window)
    xs, ys = (
        np.arange(floor(low), ceil(high), max(1, int(high - low) // (4 * side))).clip(
            0, ceil(length / 2**halvings) - 1
        )
        for low, high, length in ((left, right, size[0]), (top, bottom, size[1]))
    )
    canvas = np.empty((len(ys), len(xs), 3), dtype=np.uint8)
    for row, column in product(np.unique(ys // TILE_SIZE).tolist(), np.unique(xs // TILE_SIZE).tolist()):
        tile = _decoded(storage, sha256, top_level - halvings, column, row)
        down, across = (
            slice(*v.searchsorted([n * TILE_SIZE, (n + 1) * TILE_SIZE])) for v, n in ((ys, row), (xs, column))
        )
        canvas[down, across] = tile[ys[down] % TILE_SIZE].take(xs[across] % TILE_SIZE, axis=1)
    return np.asarray(Image.fromarray(canvas).resize((side, side), Image.Resampling.BICUBIC))


@lru_cache(maxsize=16)
def _decoded(storage: Storage, sha256: str, level: int, column: int, row: int) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(read_tile(storage, sha256, level, column, row))).convert("RGB"))


@lru_cache(maxsize=32)
def _pyramid(path: Path) -> ZipFile:
    """A large image's directory takes longer to read than its tiles."""
    return ZipFile(path)


def _name(level: int, column: int, row: int) -> str:
    return f"image_files/{level}/{column}_{row}.jpeg"
