"""From a click, or a rough box, to an object. It looks at small windows, so the image's size does not matter.

A detector knows where an object ends, and SAM what shape it has. So candidates from both vote on the box,
and SAM then draws the outline in a close-up.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rea.assist.schemas import Click, Pointed, Prompt
from rea.geometry.box import Box, Outline, Point
from rea.geometry.overlap import Floats, bounds_of, ious
from rea_worker.models.interfaces import REDUCTION, SMALLEST_WHEN_REDUCED, Models, Prompter, Role, Segmenter
from rea_worker.pipeline import look
from rea_worker.pipeline.outline import Cell, enclosing, fills, trace, turned
from rea_worker.pipeline.propose import Brief, labels_by_category
from rea_worker.pipeline.windows import Picture, Window, square_around

_CLICK_WINDOW, _WIDER = 224, 3
_DETECTORS_WINDOW = 224
_CLOSER = 1.4
_OFF_CENTRE = 0.14  # How far from an object's centre people click, as a share of its side.
_ENOUGH = 0.04  # With a candidate of this weight from a trained prompter, nothing else is asked.
_SAMS_VOTE = 0.5
_PULL, _SMALL = 0.3, 32  # On an object of so few pixels, the click says something of the centre too.


@dataclass(frozen=True, slots=True)
class _Candidate:
    box: Box
    score: float
    category_id: int | None = None


def point_at(picture: Picture, prompt: Prompt, brief: Brief, models: Models) -> Pointed | None:
    on = [(click.x, click.y) for click in prompt.clicks if click.is_on]
    found = None
    if prompt.box is None:
        found = _under(picture, on[0], brief, models)
    elif not prompt.clicks and models.prompter:
        found = _near(picture, prompt.box, models.prompter)
    if (box := found.box if found else prompt.box) is None:
        return None
    is_settled = found is not None and len(prompt.clicks) <= 1
    outline = _close_up(picture, box, () if is_settled else prompt.clicks, models.segmenter)
    if is_settled:
        outline = outline if outline and fills(outline, box) else None
        if outline and box.size > 2 * _SMALL:  # From here up, SAM's edges are as good as a detector's.
            box = Box.from_bounds(*bounds_of([box, enclosing(outline)]).mean(axis=0).tolist())
    elif outline:
        box = enclosing(outline)
    else:
        return None
    box = turned(outline) if outline and brief.may_turn else _on(picture, box)
    category_id = found.category_id if found and found.category_id in brief.vocabulary.terms else None
    if category_id is None and prompt.box is None:
        [chances] = look.kinds(picture.view, [box], brief.vocabulary, models.namer)
        category_id = max(chances, key=chances.__getitem__, default=None)
    return Pointed(box=box.rounded(), outline=outline, category_id=category_id)


def click_window(point: Point, length: float, offset: Sequence[float] | Floats = (0, 0)) -> Window:
    """The smallest that holds an object of this length. `offset` is in its sides."""
    side = _CLICK_WINDOW
    while side < 1.3 * length:
        side *= _WIDER
    x, y = (round(centre + (shift - 0.5) * side) for centre, shift in zip(point, offset, strict=True))
    return x, y, x + side, y + side


def _under(picture: Picture, point: Point, brief: Brief, models: Models) -> _Candidate | None:
    candidates = _prompted(picture, point, models.prompter) if models.prompter else []
    weights = _weights(candidates, point)
    if max(weights, default=0) < _ENOUGH:
        candidates += _masked(picture, point, models.segmenter)
        candidates += [] if models.prompter else _detected(picture, point, brief, models)
        weights = _weights(candidates, point)
    if (found := _voted(candidates, weights)) is None:
        return None
    box, pull = found.box, _PULL * min(1, (_SMALL / found.box.size) ** 2)
    return replace(
        found,
        box=replace(box, cx=box.cx + pull * (point[0] - box.cx), cy=box.cy + pull * (point[1] - box.cy)),
    )


def _near(picture: Picture, rough: Box, prompter: Prompter) -> _Candidate | None:
    candidates = _prompted(picture, (rough.cx, rough.cy), prompter)
    fits = ious(bounds_of([one.box for one in candidates]), bounds_of([rough]))[:, 0]
    weights = np.array([one.score for one in candidates]) * fits**2 * (fits > 0.3)
    return _voted(candidates, weights) if weights.max(initial=0) >= _ENOUGH else None


def _weights(candidates: Sequence[_Candidate], point: Point) -> Floats:
    """Each one's score, times how likely such a click would be if it were meant."""
    rows = np.array([(c.score, c.box.cx, c.box.cy, c.box.w, c.box.h) for c in candidates]).reshape(-1, 5)
    offsets = np.abs(rows[:, 1:3] - point) / rows[:, 3:]
    return np.asarray(
        rows[:, 0] * np.exp(-0.5 * ((offsets / _OFF_CENTRE) ** 2).sum(1)) * (offsets < 0.5).all(1)
    )


def _voted(candidates: Sequence[_Candidate], weights: Floats) -> _Candidate | None:
    """The one that the others agree with most, averaged with those that are close to it."""
    if not weights.any():
        return None
    bounds = bounds_of([one.box for one in candidates])
    support = ious(bounds, bounds) ** 3 * weights
    votes = support[(support.sum(axis=1) * (weights > 0)).argmax()]
    votes = votes * (votes > 0.2 * weights)
    named = [
        (vote, one.category_id)
        for vote, one in zip(votes, candidates, strict=True)
        if vote and one.category_id
    ]
    return _Candidate(
        Box.from_bounds(*np.average(bounds, 0, votes).tolist()), 1, max(named, default=(0, None))[1]
    )


def _prompted(picture: Picture, point: Point, prompter: Prompter) -> list[_Candidate]:
    found = []
    for zoom, smallest in ((_CLOSER, 0), (1, 0), (REDUCTION, SMALLEST_WHEN_REDUCED)):
        window = square_around(Box(*point, 1, 1), times=prompter.reach / (prompter.scale * zoom))
        cell = Cell(window, (0, 0), prompter.reach)
        found += [
            _Candidate(_on(picture, cell.lift(one.box)), one.score, one.category_id)
            for one in prompter.glance(picture.view(cell.window, cell.side))
            if one.box.size >= smallest and min(one.box.bounds) > 0 and max(one.box.bounds) < cell.side
        ]
    return found


def _masked(picture: Picture, point: Point, segmenter: Segmenter) -> list[_Candidate]:
    """In ever wider windows, for as long as the best mask runs off the edge."""
    found, length = list[_Candidate](), 0
    while True:
        window = click_window(point, length)
        cell = Cell(window, (0, 0), segmenter.size)
        masks, quality = segmenter.prompted(
            picture.view(window, cell.side), cell.place(np.array([point])), [Role.ON]
        )
        is_whole = ~(masks[:, [0, -1]].any(axis=(1, 2)) | masks[:, :, [0, -1]].any(axis=(1, 2)))
        for mask, score in zip(masks[is_whole], quality[is_whole], strict=True):
            if outline := trace(mask, window):
                found.append(_Candidate(_on(picture, enclosing(outline)), _SAMS_VOTE * float(score)))
        length = window[2] - window[0]
        if is_whole[quality.argmax()] or length > max(picture.width, picture.height) / 2:
            return found


def _detected(picture: Picture, point: Point, brief: Brief, models: Models) -> list[_Candidate]:
    owners = {
        x: key for key, group in labels_by_category(brief.vocabulary, models.detector).items() for x in group
    }
    window = square_around(Box(*point, 1, 1), times=_DETECTORS_WINDOW)
    found = models.detector.detect(picture.view(window, _DETECTORS_WINDOW), list(owners))
    is_whole = (found.bounds.min(axis=1) > 2) & (found.bounds.max(axis=1) < _DETECTORS_WINDOW - 2)
    return [
        _Candidate(
            _on(picture, Box.from_bounds(*(bounds + window[:2] * 2).tolist())),
            float(score),
            [*owners.values()][scores.argmax()] if scores.max(initial=0) > 0.5 * score else None,
        )
        for bounds, scores, score in zip(
            found.bounds[is_whole], found.scores[is_whole], found.objectness[is_whole], strict=True
        )
    ]


def _close_up(picture: Picture, box: Box, clicks: Sequence[Click], segmenter: Segmenter) -> Outline | None:
    on = [(click.x, click.y) for click in clicks if click.is_on]
    margins = (Box(x, y, 0.3 * box.size, 0.3 * box.size).corners for x, y in on)
    box = enclosing([box.corners, *margins])
    cell = Cell(square_around(box, times=2.5), (0, 0), segmenter.size // 2)
    points = np.array([box.bounds[:2], box.bounds[2:], *((click.x, click.y) for click in clicks)])
    roles = [Role.TOP_LEFT, Role.BOTTOM_RIGHT, *(Role(click.is_on) for click in clicks)]
    [mask], _ = segmenter.prompted(picture.view(cell.window, cell.side), cell.place(points), roles)
    return trace(mask, cell.window, also=cell.place(np.reshape(on, (-1, 2))))


def _on(picture: Picture, box: Box) -> Box:
    """The part of an upright box that lies on the image, and at least a pixel."""
    left, top = np.clip(box.bounds[:2], 0, (picture.width - 1, picture.height - 1)).tolist()
    right, bottom = np.clip(box.bounds[2:], (left + 1, top + 1), (picture.width, picture.height)).tolist()
    return Box.from_bounds(left, top, right, bottom)
