"""Cuts pictures up: the one tiler, and square crops around boxes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil

import cv2
import numpy as np
from numpy.typing import NDArray

from rea.geometry.box import Box
from rea.geometry.overlap import Floats
from rea.language.colour import Pixels

type Window = tuple[int, int, int, int]  # left, top, right, bottom
type View = Callable[[Window, int], Pixels]  # Any square window of one image, at the given side.


@dataclass(frozen=True, slots=True)
class Picture:
    """An image that need not be in memory."""

    width: int
    height: int
    view: View


def tiles(width: int, height: int, *, size: int, overlap: int) -> list[Window]:
    """As few as cover the image, evenly spread, so that neighbours share `overlap` pixels or more."""

    def starts(length: int) -> list[int]:
        count = max(1, ceil((length - overlap) / (size - overlap)))
        return [round(start) for start in np.linspace(0, max(0, length - size), count)]

    return [
        (x, y, min(x + size, width), min(y + size, height)) for y in starts(height) for x in starts(width)
    ]


def owns(window: Window, size: tuple[int, int], overlap: int, points: Floats) -> NDArray[np.bool_]:
    """Which points (N, 2) a tile answers for. Near a seam, its neighbour sees more of an object."""
    inner = np.where(np.equal(window, (0, 0, *size)), -np.inf, 0.45 * overlap) * [1, 1, -1, -1] + window
    return np.asarray(((points >= inner[:2]) & (points <= inner[2:])).all(axis=1))


def cut(pixels: Pixels, window: Window) -> Pixels:
    left, top, right, bottom = window
    return pixels[top:bottom, left:right]


def square_around(box: Box, *, times: float, plus: float = 0) -> Window:
    """Centred on the box. It may reach past the image."""
    left, top, right, bottom = box.bounds
    side = max(2, round(max(right - left, bottom - top) * times + plus))
    x, y = round(box.cx - side / 2), round(box.cy - side / 2)
    return x, y, x + side, y + side


def view_of(pixels: Pixels) -> View:
    return partial(scaled, pixels)


def scaled(pixels: Pixels, window: Window, side: int) -> Pixels:
    """A square window at the given size. Past the image's border, its edge pixels carry on."""
    left, top, right, bottom = window
    height, width = pixels.shape[:2]
    step = max(1, (right - left) // (4 * side))  # A huge window is thinned before it is copied.
    rows, columns = (
        np.arange(top, bottom, step).clip(0, height - 1),
        np.arange(left, right, step).clip(0, width - 1),
    )
    method = cv2.INTER_CUBIC if len(rows) < side else cv2.INTER_AREA
    return np.asarray(
        cv2.resize(pixels[np.ix_(rows, columns)], (side, side), interpolation=method), dtype=np.uint8
    )


def resized(pixels: Pixels, scale: float) -> Pixels:
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return (
        pixels if scale == 1 else np.asarray(cv2.resize(pixels, size, interpolation=method), dtype=np.uint8)
    )
