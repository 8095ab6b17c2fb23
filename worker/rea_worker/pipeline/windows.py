"""Cuts pictures up: the one tiler, and square crops around boxes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import cv2
import numpy as np
from numpy.typing import NDArray

from rea.geometry.box import Box
from rea.geometry.overlap import Floats, bounds_of
from rea.images.virtual import Places, virtual_pixels
from rea.language.colour import Pixels

type Window = tuple[int, int, int, int]  # left, top, right, bottom
type View = Callable[[Window, int], Pixels]  # Any square window of one image, at the given side.


@dataclass(frozen=True, slots=True)
class Picture:
    """An image that need not be in memory."""

    width: int
    height: int
    view: View


@dataclass(frozen=True, slots=True)
class Lens:
    """A window of an image, perhaps mirrored, taken as an image of its own."""

    window: Window
    axes: tuple[int, ...] = ()  # 0 turns it upside down, and 1 swaps left and right.

    @property
    def size(self) -> tuple[int, int]:
        return self.window[2] - self.window[0], self.window[3] - self.window[1]

    def bounds(self, bounds: Floats) -> tuple[Floats, NDArray[np.bool_]]:  # (N, 4) -> (N, 4), (N,)
        """Cut off at its border, and whether each one's centre is inside."""
        corners = bounds.reshape(-1, 2, 2) - self.window[:2]
        is_inside = ((corners.mean(axis=1) >= 0) & (corners.mean(axis=1) < self.size)).all(axis=1)
        corners = np.where([1 in self.axes, 0 in self.axes], self.size - corners[:, ::-1], corners)
        return corners.clip(0, self.size).reshape(-1, 4), is_inside

    def boxes(self, boxes: Sequence[Box]) -> list[Box | None]:
        """Upright. None for those outside."""
        bounds, is_inside = self.bounds(bounds_of(boxes))
        return [
            Box.from_bounds(*b) if is_in else None
            for b, is_in in zip(bounds.tolist(), is_inside, strict=True)
        ]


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
    rows = np.arange(top, bottom, step).clip(0, height - 1)
    columns = np.arange(left, right, step).clip(0, width - 1)
    method = cv2.INTER_CUBIC if len(rows) < side else cv2.INTER_AREA
    return np.asarray(
        cv2.resize(pixels[np.ix_(rows, columns)], (side, side), interpolation=method), dtype=np.uint8
    )


def resized(pixels: Pixels, scale: float) -> Pixels:
    """An image that is not in memory stays so, and only what is cut from it is resized."""
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    method, step = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR, max(1, int(0.5 / scale))

    def part(rows: Places, columns: Places) -> Pixels:
        ys, xs = (slice(int(one[0] / scale), ceil((one[-1] + 1) / scale), step) for one in (rows, columns))
        return np.asarray(cv2.resize(pixels[ys, xs], (len(columns), len(rows)), interpolation=method))

    if scale == 1:
        return pixels
    if isinstance(pixels, np.ndarray):
        return np.asarray(cv2.resize(pixels, size, interpolation=method), dtype=np.uint8)
    return virtual_pixels(*size, part)
