"""Blurs faces, number plates and the like past recovery: each keeps at most sixteen colours."""

from collections.abc import Sequence
from math import ceil, cos, floor, radians, sin

import numpy as np
from PIL import Image

from rea.geometry.box import Box
from rea.geometry.overlap import bounds_of
from rea.images.virtual import Places, virtual_pixels
from rea.language.colour import Pixels

_MOST_CELLS, _SMALLEST_CELL = 4, 8  # Along a side, and in pixels.
_MARGIN = 1  # Pixels: a box's edge seldom falls between two of them.


class Blur:
    def __init__(self, pixels: Pixels, boxes: Sequence[Box]) -> None:
        self._pixels = pixels
        height, width = pixels.shape[:2]
        self._boxes = [box for box in boxes if box.touches(width, height)]
        self._bounds = bounds_of(self._boxes) + 2 * _MARGIN * np.array([-1, -1, 1, 1])

    def paint(self, cut: Pixels, rows: Places, columns: Places) -> Pixels:
        """A copy of `cut`, which shows these rows and columns of the image, with the boxes blurred."""
        cut = cut.copy()
        spans = np.hstack(
            [columns.searchsorted(self._bounds[:, ::2]), rows.searchsorted(self._bounds[:, 1::2])]
        )
        for box, (left, right, top, bottom) in zip(self._boxes, spans.tolist(), strict=True):
            if left < right and top < bottom:
                ys, xs = rows[top:bottom] + 0.5, columns[left:right] + 0.5
                is_hidden = _is_inside(box, xs.astype(np.float32), ys.astype(np.float32))
                np.copyto(cut[top:bottom, left:right], self._smear(box, xs, ys), where=is_hidden[..., None])
        return cut

    def _smear(self, box: Box, xs: np.ndarray, ys: np.ndarray) -> Pixels:
        height, width = self._pixels.shape[:2]
        left, top, right, bottom = np.clip(box.bounds, 0, [width, height] * 2).tolist()
        cell = max(_SMALLEST_CELL, max(right - left, bottom - top) / _MOST_CELLS)
        across, down = (max(1, round(length / cell)) for length in (right - left, bottom - top))
        step = max(1, int(cell) // 32)
        under = self._pixels[floor(top) : ceil(bottom) : step, floor(left) : ceil(right) : step]
        colours = np.asarray(Image.fromarray(under).resize((across, down), Image.Resampling.BOX), np.float32)
        by_column = np.tensordot(colours, _weights(xs, left, right, across), (1, 1))  # (down, 3, columns)
        smear = np.tensordot(_weights(ys, top, bottom, down), by_column, 1)  # (rows, 3, columns)
        return np.asarray(smear.round(out=smear), dtype=np.uint8).transpose(0, 2, 1)


def redacted(pixels: Pixels, boxes: Sequence[Box]) -> Pixels:
    """To be cut like an array. It copies only what is cut from it."""
    if not boxes:
        return pixels
    blur = Blur(pixels, boxes)
    height, width = pixels.shape[:2]
    return virtual_pixels(width, height, lambda ys, xs: blur.paint(pixels[np.ix_(ys, xs)], ys, xs))


def _weights(places: np.ndarray, start: float, stop: float, cells: int) -> np.ndarray:  # (places, cells)
    """Of linear interpolation between the cells' centres."""
    positions = ((places - start) / (stop - start) * cells - 0.5).clip(0, cells - 1)
    return np.asarray((1 - abs(positions[:, None] - np.arange(cells))).clip(min=0), dtype=np.float32)


def _is_inside(box: Box, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:  # (rows, columns)
    dx, dy, angle = xs[None, :] - box.cx, ys[:, None] - box.cy, radians(box.angle)
    is_along = abs(dx * cos(angle) + dy * sin(angle)) <= box.w / 2 + _MARGIN
    return np.asarray(is_along & (abs(dy * cos(angle) - dx * sin(angle)) <= box.h / 2 + _MARGIN))
