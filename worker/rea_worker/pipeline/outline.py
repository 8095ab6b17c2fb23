"""Outlines and angles from SAM.

Objects are cut out, enlarged alike and laid side by side, sixteen to a picture. A 15-pixel car then gets
as many tokens as a ship, and the cost goes with the number of objects, not with the size of the image.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched

import cv2
import numpy as np
from numpy.typing import NDArray

from rea.geometry.box import Box, Outline
from rea.geometry.overlap import Floats
from rea.language.colour import Pixels
from rea_worker.models.interfaces import Segmenter
from rea_worker.pipeline.windows import View, Window, square_around

_ACROSS = 4
IN_A_MOSAIC = _ACROSS**2


@dataclass(frozen=True, slots=True)
class Cell:
    """A square window of an image, as it lies in a picture."""

    window: Window
    corner: tuple[int, int]
    side: int

    def place(self, points: Floats) -> Floats:  # (..., 2), from the image's pixels to the picture's
        scale = self.side / (self.window[2] - self.window[0])
        return np.asarray((points - self.window[:2]) * scale + self.corner)

    def lift(self, box: Box) -> Box:
        """From the picture's pixels to the image's."""
        scale = (self.window[2] - self.window[0]) / self.side
        cx, cy = ((np.subtract((box.cx, box.cy), self.corner)) * scale + self.window[:2]).tolist()
        return Box(cx, cy, box.w * scale, box.h * scale, box.angle)

    def part_of[Value: np.generic](self, picture: NDArray[Value]) -> NDArray[Value]:
        x, y = self.corner
        return picture[y : y + self.side, x : x + self.side]


def mosaic(objects: Sequence[tuple[View, Box]], size: int) -> tuple[Pixels, list[Cell]]:
    picture, side, cells = np.zeros((size, size, 3), dtype=np.uint8), size // _ACROSS, []
    for place, (view, box) in enumerate(objects):
        cell = Cell(square_around(box, times=1.5), (place % _ACROSS * side, place // _ACROSS * side), side)
        cell.part_of(picture)[:] = view(cell.window, side)
        cells.append(cell)
    return picture, cells


def outlines(view: View, boxes: Sequence[Box], segmenter: Segmenter) -> list[Outline | None]:
    found = []
    for batch in batched(boxes, IN_A_MOSAIC, strict=False):
        picture, cells = mosaic([(view, box) for box in batch], segmenter.size)
        prompts = [
            cell.place(np.reshape(b.bounds, (2, 2))).ravel() for cell, b in zip(cells, batch, strict=True)
        ]
        for box, cell, mask in zip(batch, cells, segmenter.in_boxes(picture, np.array(prompts)), strict=True):
            outline = trace(cell.part_of(mask), cell.window)
            found.append(outline if outline and fills(outline, box) else None)
    return found


def trace(mask: NDArray[np.bool_], window: Window, also: Iterable[Floats] = ()) -> Outline | None:
    """A mask of this square window, in the image's pixels: its largest piece, and those under `also`."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    rings, wanted = [], [(float(x), float(y)) for x, y in also]
    for place, contour in enumerate(sorted(contours, key=cv2.contourArea, reverse=True)):
        if place == 0 or any(cv2.pointPolygonTest(contour, point, measureDist=True) > -2 for point in wanted):
            ring = cv2.approxPolyDP(contour, 1.0, closed=True)[:, 0]
            points = (ring + 0.5) * (window[2] - window[0]) / len(mask) + window[:2]
            rings.append([(x, y) for x, y in points.round(1).tolist()])
    return [ring for ring in rings if len(ring) >= 3] or None


def enclosing(outline: Outline) -> Box:
    return Box.around([*ring for ring in outline])


def turned(outline: Outline) -> Box:
    """The smallest rectangle around it, its long side as the width. It has an axis, but no heading."""
    (cx, cy), (w, h), angle = cv2.minAreaRect(np.concatenate(outline).astype(np.float32))
    if w < h:
        w, h, angle = h, w, angle + 90
    return Box(cx, cy, w, max(h, 1), (angle + 90) % 180 - 90)


def fills(outline: Outline, box: Box) -> bool:
    """False where SAM took a part of the object, or the ground around it."""
    return 0.5 < enclosing(outline).area / Box.from_bounds(*box.bounds).area < 1.5
