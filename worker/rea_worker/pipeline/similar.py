"""Finds an object's look-alikes: places where a backbone's features are like its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import dist

import cv2
import numpy as np
from numpy.typing import NDArray

from rea.geometry.box import Box, Outline
from rea.geometry.overlap import overlaps
from rea_worker.models.interfaces import Matcher, Models
from rea_worker.pipeline.outline import Cell, enclosing, outlines, turned
from rea_worker.pipeline.propose import Brief
from rea_worker.pipeline.windows import Picture, Window, square_around, tiles

MOST = 48
_SIZE, _LARGEST_ZOOM = 40, 1.5  # The exemplar is brought to this many pixels.
_TILE, _MOST_TILES = 768, 24
_ALIKE = 0.58  # Cosine
_SAME_PLACE = 0.25  # IoU


@dataclass(frozen=True, slots=True)
class LookAlike:
    box: Box
    score: float
    outline: Outline | None = None


def look_alikes(
    picture: Picture, exemplar: Box, known: Sequence[Box], hints: Sequence[Box], brief: Brief, models: Models
) -> list[LookAlike]:
    """The best first, away from the `known` boxes. `hints` are boxes in which a detector saw something."""
    exemplar = Box.from_bounds(*exemplar.bounds)
    peaks = sorted(_peaks(picture, exemplar, models.matcher), key=lambda peak: -peak.score)[: 40 * MOST]
    is_hinted = set()
    for i, j, _ in reversed(overlaps([peak.box for peak in peaks], hints, 0.4)):
        peaks[i] = replace(peaks[i], box=hints[j])
        is_hinted.add(hints[j])
    boxes = [exemplar, *known, *(peak.box for peak in peaks)]
    repeats = {j - len(known) - 1 for i, j, _ in overlaps(boxes, boxes, _SAME_PLACE) if i < j}
    kept = [peak for i, peak in enumerate(peaks) if i not in repeats][:MOST]
    found = []
    for peak, outline in zip(
        kept, outlines(picture.view, [p.box for p in kept], models.segmenter), strict=True
    ):
        box = enclosing(outline) if outline and peak.box not in is_hinted else peak.box
        box = turned(outline) if outline and brief.may_turn else box
        if box.touches(picture.width, picture.height):
            found.append(LookAlike(box.rounded(), round(peak.score, 3), outline))
    return found


def _peaks(picture: Picture, exemplar: Box, matcher: Matcher) -> Iterator[LookAlike]:
    zoom = min(_SIZE / exemplar.size, _LARGEST_ZOOM)
    side = min(
        round(_TILE / zoom), max(picture.width, picture.height, round(2 * max(exemplar.w, exemplar.h)))
    )
    shown = 16 * max(4, round(side * zoom / 16))
    pool = [2 * round(0.25 * length * zoom / matcher.stride) + 1 for length in (exemplar.h, exemplar.w)]

    def features(window: Window) -> NDArray[np.float32]:  # (h, w, D), each the mean over an object's middle
        return matcher.features(picture.view(window, shown), pool)

    around = features(square_around(replace(exemplar, w=1, h=1), times=side))
    usual = around.mean(axis=(0, 1))  # What all places share says nothing of the object.
    middle = len(around) // 2
    wanted = _unit(around[middle - 1 : middle + 1, middle - 1 : middle + 1].mean(axis=(0, 1)) - usual)
    corners = [window[:2] for window in tiles(picture.width, picture.height, size=side, overlap=side // 8)]
    corners.sort(key=lambda corner: dist(np.add(corner, side / 2), (exemplar.cx, exemplar.cy)))
    for x, y in corners[:_MOST_TILES]:
        cell = Cell((x, y, x + side, y + side), (0, 0), shown)
        likeness = _unit(features(cell.window) - usual) @ wanted
        is_peak = (likeness >= _ALIKE) & (likeness == cv2.dilate(likeness, np.ones((3, 3), np.uint8)))
        for row, column in np.argwhere(is_peak).tolist():
            centre = cell.lift(Box((column + 0.5) * matcher.stride, (row + 0.5) * matcher.stride, 1, 1))
            if centre.cx < picture.width and centre.cy < picture.height:
                yield LookAlike(replace(exemplar, cx=centre.cx, cy=centre.cy), float(likeness[row, column]))


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6), dtype=np.float32)
