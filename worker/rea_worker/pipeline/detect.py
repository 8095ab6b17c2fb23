"""Runs a detector over overlapping tiles and coarser views, and lets the views vote on each object."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rea.geometry.box import Box
from rea.geometry.overlap import Floats, bounds_of, overlaps, shared_areas, touching
from rea.language.colour import Pixels
from rea_worker.models.interfaces import Detector
from rea_worker.pipeline.windows import Window, tiles

TILE, OVERLAP = 416, 64
_COARSER = 3  # Each further level's tiles are this much larger, for the objects that seams cut.
_COARSE_VOTE = 0.5
_FINEST_VIEW = 2048  # The detector shrinks a view far below this, so a huge one is thinned as it is read.
_EDGE = 0.01  # A box this near a seam, as a share of its view, is taken to be cut by it.
_ONE_OBJECT = 0.45  # IoU
_FAINTEST, _FIRM = 0.03, 0.75


@dataclass(frozen=True, slots=True)
class Sighting:
    box: Box
    scores: Floats  # (classes,)


@dataclass(frozen=True, slots=True)
class Sightings:
    named: Sequence[Sighting]
    unnamed: Sequence[tuple[Box, float]]  # Sure objects under labels that nobody asked for, with that score.


def views_of(width: int, height: int) -> list[tuple[Window, float]]:
    """Each with the weight of its vote."""
    views, size = [], TILE
    while size < 0.7 * max(width, height):
        weight = 1 if size == TILE else _COARSE_VOTE
        views += [
            (window, weight) for window in tiles(width, height, size=size, overlap=OVERLAP * size // TILE)
        ]
        size *= _COARSER
    return [*views, ((0, 0, width, height), _COARSE_VOTE)]


def detect(
    pixels: Pixels,
    detector: Detector,
    classes: Sequence[Sequence[str]],
    confusable: NDArray[np.bool_],  # (classes, classes): whether two boxes on one spot are one object
    checkpoint: Callable[[], None],
) -> Sightings:
    """A class is a list of the detector's labels, whose scores add up."""
    height, width = pixels.shape[:2]
    labels = sorted({*group for group in classes})
    membership = np.array([[label in group for group in classes] for label in labels], dtype=float)
    views, tone = views_of(width, height), _lifting_shadows(pixels)
    sightings, seen_from, unnamed, interiors = [], [], [], []
    for number, (window, _) in enumerate(views):
        checkpoint()
        left, top, right, bottom = window
        step = max(1, max(right - left, bottom - top) // _FINEST_VIEW)
        found = detector.detect(tone[pixels[top:bottom:step, left:right:step]], labels)
        bounds = found.bounds * step + np.tile(window[:2], 2)
        scores = (found.scores @ membership.reshape(len(labels), len(classes))).clip(max=1)
        interiors.append(_interior(window, width, height))
        is_whole = _contains(interiors[-1], bounds)
        bounds = bounds.clip(0, [width, height, width, height])
        best = scores.max(axis=1, initial=0)
        for i in np.flatnonzero(is_whole & (bounds[:, 2:] - bounds[:, :2] >= 2).all(axis=1)):
            box = Box.from_bounds(*bounds[i].tolist())
            if best[i] >= _FAINTEST:
                sightings.append(Sighting(box, scores[i]))
                seen_from.append(number)
            if best[i] < found.objectness[i] > 0.3:
                unnamed.append((box, float(found.objectness[i])))
    votes = _Votes(np.array(interiors), np.array([weight for _, weight in views]))
    fused = [
        votes.fuse([sightings[i] for i in group], [seen_from[i] for i in group])
        for group in _group(sightings, confusable)
    ]
    return Sightings(_doubting_fragments(sorted(fused, key=lambda sighting: -sighting.scores.max())), unnamed)


def _doubting_fragments(sightings: Sequence[Sighting]) -> list[Sighting]:
    """A box in or around a better one of its class is as a rule a part of that object, or a clump with it."""
    bounds, kinds = bounds_of([s.box for s in sightings]), np.array([s.scores.argmax() for s in sightings])
    is_firm = np.array([sighting.scores.max() >= _FIRM for sighting in sightings], dtype=bool)
    better, worse = touching(bounds, bounds)
    a, b = bounds[better], bounds[worse]
    shared = shared_areas(a, b)
    share = shared / np.minimum((a[:, 2:] - a[:, :2]).prod(axis=1), (b[:, 2:] - b[:, :2]).prod(axis=1))
    is_nested = share > np.where(is_firm[worse], 0.85, 0.6)  # Cars in a queue overlap too.
    doubted = set(worse[is_nested & is_firm[better] & (better < worse) & (kinds[better] == kinds[worse])])
    return [Sighting(s.box, s.scores * 0.4) if i in doubted else s for i, s in enumerate(sightings)]


def _lifting_shadows(pixels: Pixels) -> Pixels:  # (256,)
    """A tone curve that brings a night scene up towards daylight, and leaves other images alone."""
    step = max(1, max(pixels.shape) // 200)
    middle = np.clip(np.median(pixels[::step, ::step]) / 255, 0.01, 0.3)
    gamma = max(0.55, np.log(0.3) / np.log(middle))
    return np.asarray((np.linspace(0, 1, 256) ** gamma * 255).round(), dtype=np.uint8)


def _interior(window: Window, width: int, height: int) -> Floats:
    """The window less a margin at its seams. At the image's own border nothing is cut."""
    margin = _EDGE * max(window[2] - window[0], window[3] - window[1])
    inwards = np.array([1, 1, -1, -1])
    return np.where(np.equal(window, (0, 0, width, height)), -np.inf * inwards, window + margin * inwards)


def _contains(outer: Floats, inner: Floats) -> NDArray[np.bool_]:  # (..., 4), (..., 4) -> (...)
    return np.asarray(((outer[..., :2] <= inner[..., :2]) & (outer[..., 2:] >= inner[..., 2:])).all(axis=-1))


def _group(sightings: Sequence[Sighting], confusable: NDArray[np.bool_]) -> list[list[int]]:
    """Non-maximum suppression that keeps the losers with their winner."""
    boxes = [sighting.box for sighting in sightings]
    kinds = [sighting.scores.argmax() for sighting in sightings]
    neighbours = defaultdict(list)
    for i, j, _ in overlaps(boxes, boxes, _ONE_OBJECT):
        if confusable[kinds[i], kinds[j]]:
            neighbours[i].append(j)
    groups, taken = [], set[int]()
    for i in sorted(range(len(boxes)), key=lambda i: -sightings[i].scores.max()):
        if i not in taken:
            groups.append([j for j in neighbours[i] if j not in taken])
            taken.update(groups[-1])
    return groups


@dataclass(frozen=True)
class _Votes:
    interiors: Floats  # (views, 4)
    weights: Floats  # (views,)

    def fuse(self, group: Sequence[Sighting], seen_from: Sequence[int]) -> Sighting:
        """Half the best view's score, half the mean of all views that could have seen the object."""
        scores = np.array([sighting.scores for sighting in group])  # (sightings, classes)
        shares = scores.max(axis=1) ** 2 * self.weights[list(seen_from)]
        bounds = np.average([sighting.box.bounds for sighting in group], axis=0, weights=shares)
        voters = np.union1d(np.flatnonzero(_contains(self.interiors, bounds)), seen_from)
        ballots = np.zeros((len(voters), scores.shape[1]))
        np.maximum.at(ballots, voters.searchsorted(seen_from), scores)
        mean = np.average(ballots, axis=0, weights=self.weights[voters])
        return Sighting(Box.from_bounds(*bounds.tolist()), (mean + ballots.max(axis=0)) / 2)
