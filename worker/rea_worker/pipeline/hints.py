"""Turns the expander's points and boxes into regions. An endpoint places things roughly, and sees things that
are not there, so SAM draws each box and a second model must agree that it holds what was named."""

from collections.abc import Sequence

import numpy as np

from rea.drafts.proposal import ProposedRegion
from rea.geometry.box import Box
from rea.geometry.overlap import overlaps
from rea.images.expansion import Entity
from rea.language.colour import Pixels
from rea.language.confidence import agreed
from rea.language.scene import Scene, Thing
from rea_worker.models.interfaces import Models, Segmenter
from rea_worker.pipeline import look
from rea_worker.pipeline.outline import enclosing, trace
from rea_worker.pipeline.propose import Brief, Guess, outlined
from rea_worker.pipeline.windows import scaled, square_around, view_of

_ROUGHLY = 0.25  # IoU
_LEAST_AGREEMENT, _ENDPOINTS_WORD = 0.3, 0.5


def follow_hints(
    pixels: Pixels, entities: Sequence[Entity], scene: Scene, brief: Brief, models: Models, made_by: str
) -> list[ProposedRegion]:
    vocabulary, guesses, doubted = brief.vocabulary, [], []
    for entity in entities:
        category_id = vocabulary.category_for(entity.name)
        if category_id is None or category_id not in brief.wanted or not (entity.box or entity.point):
            continue
        kin = (t for t in (*scene.things, *scene.faint) if category_id in {t.category_id, *t.resembles})
        under = [thing for thing in kin if _is_at(entity, thing)]
        if any(thing.id for thing in under):
            continue
        if under:  # The detector saw it too, faintly.
            weak = max(under, key=lambda thing: thing.score)
            score = agreed(*sorted((weak.score, _ENDPOINTS_WORD), reverse=True))
            guesses.append(Guess(weak.box, category_id, score, frozenset(), True, made_by))
        elif box := _snapped(pixels, entity, models.segmenter):
            doubted.append((box, category_id))
    opinions = (
        look.kinds(view_of(pixels), [box for box, _ in doubted], vocabulary, models.namer) if doubted else []
    )
    for (box, category_id), chances in zip(doubted, opinions, strict=True):
        if (score := chances.get(category_id, 0)) >= _LEAST_AGREEMENT:
            guesses.append(Guess(box, category_id, score, frozenset(), True, made_by))
    boxes = [guess.box for guess in guesses]
    repeats = {j for i, j, _ in overlaps(boxes, boxes, _ROUGHLY) if i < j}
    return outlined(pixels, [guess for i, guess in enumerate(guesses) if i not in repeats], brief, models)


def _is_at(entity: Entity, thing: Thing) -> bool:
    if entity.box:
        return bool(overlaps([entity.box], [thing.box], _ROUGHLY))
    (left, top, right, bottom), (x, y) = thing.box.bounds, entity.point or (0, 0)
    return left <= x <= right and top <= y <= bottom


def _snapped(pixels: Pixels, entity: Entity, segmenter: Segmenter) -> Box | None:
    """None where the mask runs to its window's edge, as ground does."""
    side = max(pixels.shape) / 12
    x, y = entity.point or (0, 0)
    rough = entity.box or Box(x, y, side, side)
    window, size = square_around(rough, times=2), segmenter.size
    picture = scaled(pixels, window, size)
    if entity.box:
        prompt = np.subtract(rough.bounds, window[:2] * 2) * size / (window[2] - window[0])
        masks = segmenter.in_boxes(picture, prompt[None])
    else:
        masks, quality = segmenter.at_points(picture, np.full((1, 2), size / 2))
        masks = masks[np.argsort(-quality)]
    for mask in masks:
        if not (mask[[0, -1]].any() or mask[:, [0, -1]].any()) and (outline := trace(mask, window)):
            box = enclosing(outline)
            return box if min(box.w, box.h) >= 2 else None
    return None
