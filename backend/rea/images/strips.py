"""Passes a picture of any size between libvips and numpy, a strip of rows at a time."""

import errno
import os
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyvips

from rea.language.colour import Pixels

type Picture = Any  # A pyvips image: a recipe for pixels, run only when they are asked for.

_STRIP_PIXELS = 8 * 10**6


def picture_of(pixels: Pixels) -> Picture:
    return pyvips.Image.new_from_array(np.ascontiguousarray(pixels), interpretation="srgb")


def array_of(picture: Picture) -> Pixels:
    return np.asarray(picture.numpy(), dtype=np.uint8).reshape(picture.height, picture.width, 3)


@contextmanager
def minding_the_disk() -> Generator[None]:
    """libvips has one error for everything, and tells of a full disk only in its words."""
    try:
        yield
    except pyvips.Error as error:
        if (reason := os.strerror(errno.ENOSPC)) in error.detail:
            raise OSError(errno.ENOSPC, reason) from error
        raise


def stream(picture: Picture, take: Callable[[Pixels], None]) -> None:
    """Gives its rows one by one, from the top down, so it suits a picture that can be read only once."""
    pending, length, failures = bytearray(), 3 * picture.width, list[BaseException]()

    def write(chunk: bytes) -> int:
        pending.extend(chunk)
        try:
            while len(pending) >= length:
                take(np.frombuffer(pending[:length], dtype=np.uint8).reshape(1, -1, 3))
                del pending[:length]
        except BaseException as failure:  # It cannot pass through libvips, which calls this.
            failures.append(failure)
            return -1
        return len(chunk)

    target = pyvips.TargetCustom()
    target.on_write(write)
    try:
        picture.rawsave_target(target)
    finally:
        if failures:
            raise failures[0]


def assemble(width: int, height: int, rows: Callable[[int, int], Pixels]) -> Picture:
    """`rows(top, bottom)` is called from the top down. Many strips wait in temporary files."""
    step = max(1, _STRIP_PIXELS // width)
    if height <= 3 * step:
        return picture_of(rows(0, height))
    strips = []
    for top in range(0, height, step):
        strips.append(pyvips.Image.new_temp_file("%s.v"))
        picture_of(rows(top, min(top + step, height))).write(strips[-1])
    return pyvips.Image.arrayjoin(strips, across=1).crop(0, 0, width, height)
