"""Pixels as they leave in an export: upright, 8-bit, with no position, serial number or preview."""

import mmap
import re
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyvips

from rea.geometry.box import Box
from rea.geometry.georeference import Georeference
from rea.images import pixels, rasters, tiles
from rea.images.pixels import Header, Kind
from rea.images.redaction import Blur
from rea.images.strips import Picture, array_of, assemble, minding_the_disk
from rea.images.tiles import Window
from rea.language.colour import Pixels
from rea.storage.files import Storage

_KINDS = frozendict(
    {".jpg": Kind.JPEG, ".jpeg": Kind.JPEG, ".tif": Kind.TIFF, ".tiff": Kind.TIFF, ".webp": Kind.WEBP}
)
_ENCODINGS = frozendict(
    {
        Kind.JPEG: ".jpg[Q=97,keep=none]",
        Kind.PNG: ".png[keep=none]",
        Kind.TIFF: ".tif[compression=deflate,keep=none]",
        Kind.WEBP: ".webp[lossless,keep=none]",
    }
)
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")  # Those that carry a length, and the end.
_JPEG_END, _JPEG_NOTES = 0xD9, frozenset({*range(0xE0, 0xF0), 0xFE})
_PNG_END, _PNG_KEPT = b"IEND", frozenset({b"IHDR", b"IDAT", b"IEND", b"gAMA", b"sRGB", b"pHYs"})


@minding_the_disk()
def write(
    storage: Storage,
    sha256: str,
    target: Path,
    *,
    redactions: Sequence[Box],
    window: Window | None = None,
    georeference: Georeference | None = None,
) -> None:
    """Encoded as the target's suffix says. Only a TIFF keeps a `georeference`, which is the whole image's."""
    original = storage.original(sha256)
    header, kind = pixels.inspect(original), _KINDS.get(target.suffix.lower(), Kind.PNG)
    whole = 0, 0, header.width, header.height
    left, top, right, bottom = window = window or whole
    if window == whole and not redactions and kind == header.kind and _is_plain(original, header):
        with original.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            _copy(data, _jpeg_parts(data) if kind == Kind.JPEG else _png_parts(data), target)
        return
    if window == whole and not redactions:
        picture = pixels.upright(original)
    else:
        picture = _decoded(original).crop(left, top, right - left, bottom - top)
    if redactions:
        blur = Blur(tiles.tiled(storage, sha256, (header.width, header.height)), redactions)
        picture = _blurred(picture, blur, left, top)
    picture.write_to_target(pyvips.Target.new_to_file(str(target)), _ENCODINGS[kind])
    if georeference and kind == Kind.TIFF:
        rasters.place(target, georeference.moved(left, top))


def write_original(storage: Storage, sha256: str, target: Path, *, redactions: Sequence[Box]) -> None:
    """The file as it came, tags and all. Not so with redactions, which its preview would give away."""
    original = storage.original(sha256)
    if redactions:
        write(
            storage, sha256, target, redactions=redactions, georeference=pixels.inspect(original).georeference
        )
    else:
        shutil.copyfile(original, target)


@lru_cache(maxsize=1)
def _decoded(original: Path) -> Picture:
    """Once for all its windows. libvips keeps a large one in a temporary file."""
    return pixels.upright(original, once=False)


def _blurred(picture: Picture, blur: Blur, left: int, top: int) -> Picture:
    def rows(start: int, stop: int) -> Pixels:
        strip = array_of(picture.crop(0, start, picture.width, stop - start))
        return blur.paint(strip, top + np.arange(start, stop), left + np.arange(picture.width))

    return assemble(picture.width, picture.height, rows)


def _is_plain(original: Path, header: Header) -> bool:
    """Whether any reader sees the right pixels in it, so that they need not be compressed again."""
    if header.kind not in {Kind.JPEG, Kind.PNG} or header.orientation != 1 or header.is_deep:
        return False
    picture = pixels.open_photo(original)
    return picture.bands in {1, 3} and not picture.get_typeof("palette")


def _jpeg_parts(data: mmap.mmap) -> list[slice]:
    """The first frame, less every note but those that say how to read its colours."""
    parts, start, position = [], 0, 2
    while (marker := _JPEG_MARKER.search(data, position)) and marker[0][1] != _JPEG_END:
        position = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if marker[0][1] in _JPEG_NOTES:
            name, length = data[marker.end() + 2 : marker.end() + 7], position - marker.end()
            if (name, length) not in {(b"JFIF\0", 16), (b"Adobe", 14)}:  # A longer JFIF holds a preview.
                parts.append(slice(start, marker.start()))
                start = position
    return [*parts, slice(start, marker.end() if marker else len(data))]


def _png_parts(data: mmap.mmap) -> list[slice]:
    parts, name = [slice(0, 8)], b""
    position = 8
    while name != _PNG_END and position < len(data):
        start, name = position, data[position + 4 : position + 8]
        position += 12 + int.from_bytes(data[position : position + 4])
        if name in _PNG_KEPT:
            parts.append(slice(start, position))
    return parts


def _copy(data: mmap.mmap, parts: Sequence[slice], target: Path) -> None:
    with target.open("wb") as file, memoryview(data) as view:
        file.writelines(view[part] for part in parts)
