"""Finds categories that the detector lacks: SAM cuts out whatever is there, and SigLIP names it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.language.colour import Pixels
from rea.language.vocabulary import Vocabulary
from rea_worker.models.interfaces import Namer, Segmenter
from rea_worker.pipeline import look
from rea_worker.pipeline.outline import enclosing, trace
from rea_worker.pipeline.windows import Window, scaled, tiles, view_of

_WINDOW, _POINTS = 720, 10  # A window's side in pixels, and the prompts along it.
_NAMED_PER_WINDOW = 12
_FAINTEST = 0.2


@dataclass(frozen=True, slots=True)
class Discovery:
    box: Box
    category_id: int
    score: float


def discover(
    pixels: Pixels,
    hints: Sequence[tuple[Box, float]],
    vocabulary: Vocabulary,
    wanted: Collection[int],
    segmenter: Segmenter,
    namer: Namer,
    checkpoint: Callable[[], None],
) -> list[Discovery]:
    """`hints` are boxes in which the detector saw something, with how sure it was."""
    height, width = pixels.shape[:2]
    side = min(_WINDOW, max(width, height))
    windows = [
        (x, y, x + side, y + side) for x, y, _, _ in tiles(width, height, size=side, overlap=side // 6)
    ]
    candidates = list(hints)
    for window in windows:
        checkpoint()
        candidates += _masked_objects(pixels, window, segmenter)
    boxes = _distinct([(box, score) for box, score in candidates if box.size >= look.SMALLEST])
    boxes = boxes[: _NAMED_PER_WINDOW * len(windows)]
    found = []
    for box, chances in zip(boxes, look.kinds(view_of(pixels), boxes, vocabulary, namer), strict=True):
        category_id, score = max(chances.items(), key=lambda pair: pair[1], default=(0, 0))
        if category_id in wanted and score >= _FAINTEST:
            found.append(Discovery(box, category_id, score))
    return found


def _masked_objects(pixels: Pixels, window: Window, segmenter: Segmenter) -> Iterator[tuple[Box, float]]:
    """Compact things that lie whole inside the window. Roads, fields and woods are neither."""
    height, width = pixels.shape[:2]
    steps = (np.arange(_POINTS) + 0.5) / _POINTS * segmenter.size
    points = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    masks, quality = segmenter.at_points(scaled(pixels, window, segmenter.size), points)
    for mask, score in zip(masks, quality, strict=True):
        if (outline := trace(mask, window)) is None:
            continue
        box = enclosing(outline)
        left, top, right, bottom = box.bounds
        margin = min(
            left - window[0], top - window[1], min(window[2], width) - right, min(window[3], height) - bottom
        )
        if margin > 3 and mask.mean() * (window[2] - window[0]) ** 2 > 0.3 * box.area:
            yield box, float(score)


def _distinct(candidates: Sequence[tuple[Box, float]]) -> list[Box]:
    """Best first, without those that repeat a better one."""
    boxes = [box for box, _ in sorted(candidates, key=lambda candidate: -candidate[1])]
    repeats = {j for i, j, _ in overlaps(boxes, boxes, SAME_OBJECT) if i < j}
    return [box for i, box in enumerate(boxes) if i not in repeats]
