"""Outlines and angles from SAM.

Objects are cut out, enlarged alike and laid side by side, sixteen to a picture. A 15-pixel car then gets
as many tokens as a ship, and the cost goes with the number of objects, not with the size of the image.
"""

from collections.abc import Sequence
from itertools import batched

import cv2
import numpy as np
from numpy.typing import NDArray

from rea.geometry.box import Box, Outline
from rea.language.colour import Pixels
from rea_worker.models.interfaces import Segmenter
from rea_worker.pipeline.windows import Window, scaled, square_around

_ACROSS = 4


def outlines(pixels: Pixels, boxes: Sequence[Box], segmenter: Segmenter) -> list[Outline | None]:
    cell = segmenter.size // _ACROSS
    found = []
    for batch in batched(boxes, _ACROSS**2, strict=False):
        mosaic = np.zeros((segmenter.size, segmenter.size, 3), dtype=np.uint8)
        windows = [square_around(box, times=1.5) for box in batch]
        corners = [(place % _ACROSS * cell, place // _ACROSS * cell) for place in range(len(batch))]
        prompts = []
        for box, window, (x, y) in zip(batch, windows, corners, strict=True):
            mosaic[y : y + cell, x : x + cell] = scaled(pixels, window, cell)
            prompts.append(
                np.subtract(box.bounds, window[:2] * 2) * cell / (window[2] - window[0]) + (x, y, x, y)
            )
        masks = segmenter.in_boxes(mosaic, np.array(prompts))
        for box, window, (x, y), mask in zip(batch, windows, corners, masks, strict=True):
            outline = trace(mask[y : y + cell, x : x + cell], window)
            found.append(outline if outline and _fills(outline, box) else None)
    return found


def trace(mask: NDArray[np.bool_], window: Window) -> Outline | None:
    """The largest piece of a mask of this square window, in the image's pixels."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    ring = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 1.0, closed=True)[:, 0]
    points = (ring + 0.5) * (window[2] - window[0]) / len(mask) + window[:2]
    return [[(x, y) for x, y in points.round(1).tolist()]] if len(points) >= 3 else None


def enclosing(outline: Outline) -> Box:
    points = np.concatenate(outline)
    return Box.from_bounds(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def turned(outline: Outline) -> Box:
    """The smallest rectangle around it, its long side as the width. It has an axis, but no heading."""
    (cx, cy), (w, h), angle = cv2.minAreaRect(np.concatenate(outline).astype(np.float32))
    if w < h:
        w, h, angle = h, w, angle + 90
    return Box(cx, cy, w, max(h, 1), (angle + 90) % 180 - 90)


def _fills(outline: Outline, box: Box) -> bool:
    """False where SAM took a part of the object, or the ground around it."""
    return 0.5 < enclosing(outline).area / box.area < 1.5
