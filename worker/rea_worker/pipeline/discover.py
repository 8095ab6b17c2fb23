"""Finds categories that the detector lacks: SAM cuts out whatever is there, and SigLIP names it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.language.colour import Pixels
from rea.language.vocabulary import Vocabulary
from rea_worker.models.interfaces import Namer, Segmenter
from rea_worker.pipeline.outline import enclosing, trace
from rea_worker.pipeline.windows import Window, scaled, square_around, tiles

_WINDOW, _POINTS = 720, 10  # A window's side in pixels, and the prompts along it.
_NAMED_PER_WINDOW = 12
_SMALLEST = 14  # Pixels. SigLIP guesses at anything smaller.
_BACKGROUNDS = (
    *("a building", "the roof of a house", "a road", "trees", "grass", "a farm field", "bare earth", "water"),
    *(
        "a shadow",
        "a car park",
        "a residential area",
        "an airport terminal",
        "a pond",
        "road markings",
        "a river bank",
    ),
)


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
    boxes = _distinct([(box, score) for box, score in candidates if box.size >= _SMALLEST])[
        : _NAMED_PER_WINDOW * len(windows)
    ]
    if not boxes:
        return []

    nouns = [noun.singular for noun in vocabulary.nouns.values()]
    heads = {noun.head for noun in vocabulary.nouns.values()}
    backgrounds = [phrase for phrase in _BACKGROUNDS if heads.isdisjoint(phrase.removesuffix("s").split())]
    options = [
        [f"an aerial photo of {subject}", f"a satellite image of {subject}"]
        for subject in (*(f"a {noun}" for noun in nouns), *backgrounds)
    ]
    [chances] = namer.choose(
        [scaled(pixels, square_around(box, times=1.3, plus=8), 224) for box in boxes], options
    )
    category_ids = list(vocabulary.nouns)
    return [
        Discovery(box, category_ids[best], float(row[best]))
        for box, row in zip(boxes, chances, strict=True)
        if (best := row.argmax()) < len(category_ids) and category_ids[best] in wanted
    ]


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
