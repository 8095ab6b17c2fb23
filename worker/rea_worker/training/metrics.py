"""The one evaluator: it matches found boxes to true ones, chooses thresholds, and scores."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import SAME_OBJECT, bounds_of, ious, overlaps
from rea.training.examples import Example, Label
from rea.training.scores import CategoryScore, Locating, Miss, Scores, total
from rea_worker.models.interfaces import Found
from rea_worker.models.rotated import rotated_overlaps

_THRESHOLDS = np.linspace(0.1, 0.8, 71)
_OWN_THRESHOLD_FROM = 60  # True boxes. With this many, a category's own best threshold counts for half.
_MISSES = 12
_SLANTED, _LONG = 10, 1.5  # Degrees off the axes, and length over width.
_NEAR = 0.3  # IoU of upright bounds. A stricter match would hide the worst angles.

type Findings = tuple[Example, Sequence[Found]]


@dataclass(frozen=True, slots=True)
class Outcome:
    """A found box, the true one that it matches, or both."""

    image_id: int
    category_id: int
    found: Found | None
    truth: Label | None

    @property
    def is_shown(self) -> bool:
        return self.found is not None and self.found.is_shown


def match(example: Example, found: Sequence[Found], *, is_oriented: bool = False) -> Iterator[Outcome]:
    """Only in the categories that are complete on the image. The best score has the first pick."""
    ignored = [box.bounds for box in example.ignored]
    overlapping = rotated_overlaps if is_oriented else overlaps
    for category_id in sorted(example.complete):
        truths = [label for label in example.objects if label.category_id == category_id]
        boxes = sorted((one for one in found if one.category_id == category_id), key=lambda one: -one.score)
        pairs = overlapping([one.box for one in boxes], [label.box for label in truths], SAME_OBJECT)
        matched: dict[int, int] = {}
        left = set(range(len(truths)))
        for i, j, _ in sorted(pairs, key=lambda pair: pair[0]):
            if i not in matched and j in left:
                matched[i] = j
                left.remove(j)
        for i, one in enumerate(boxes):
            if i in matched:
                yield Outcome(example.image_id, category_id, one, truths[matched[i]])
            elif not any(a[0] <= one.box.cx <= a[2] and a[1] <= one.box.cy <= a[3] for a in ignored):
                yield Outcome(example.image_id, category_id, one, None)
        yield from (Outcome(example.image_id, category_id, None, truths[j]) for j in sorted(left))


def choose_thresholds(outcomes: Sequence[Outcome], category_ids: Iterable[int]) -> dict[int, float]:
    """Each category's best, drawn towards the best for all where it has few examples."""
    shared, by_category, chosen = _best_threshold(outcomes), _by_category(outcomes), {}
    for category_id in category_ids:
        own = by_category.get(category_id, [])
        trust = (count := sum(o.truth is not None for o in own)) / (count + _OWN_THRESHOLD_FROM)
        chosen[category_id] = round(shared + trust * (_best_threshold(own) - shared), 3)
    return chosen


def score(images: Sequence[Findings], *, is_oriented: bool = False) -> Scores:
    outcomes, categories = [*match(example, found, is_oriented=is_oriented) for example, found in images], []
    for category_id, own in _by_category(outcomes).items():
        shown = [o for o in own if o.is_shown]
        right, true = (sum(o.truth is not None for o in some) for some in (shown, own))
        counts = {"right": right, "wrong": len(shown) - right, "missed": true - right}
        categories.append(CategoryScore(category_id=category_id, average_precision=_ap(own, true), **counts))
    scores = Scores(
        categories=categories,
        misses=_worst(outcomes),
        is_guessing=_is_guessing(outcomes),
        **total(categories),
    )
    if is_oriented:
        scores.ap50, scores.ap75 = (mean([*dota_ap(images, iou).values()] or [0]) for iou in (0.5, 0.75))
    return scores


def dota_ap(images: Sequence[Findings], iou: float) -> dict[int, float]:
    """DOTA's 11-point average precision, of each category that has a true box.

    Ignore regions stand for its difficult objects: a box that fits one counts neither way.
    """
    ranked, true = defaultdict[int, list[tuple[float, bool]]](list), Counter[int]()
    for example, found in images:
        for category_id in example.complete:
            truths = [label.box for label in example.objects if label.category_id == category_id]
            own = sorted((one for one in found if one.category_id == category_id), key=lambda one: -one.score)
            pairs = rotated_overlaps([one.box for one in own], [*truths, *example.ignored], iou)
            nearest, left = {i: j for i, j, _ in reversed(pairs)}, set(range(len(truths)))
            true[category_id] += len(truths)
            for i, one in enumerate(own):
                if (j := nearest.get(i, -1)) < len(truths):
                    ranked[category_id].append((one.score, j in left))
                    left.discard(j)

    def average(category_id: int) -> float:
        hits = np.cumsum([is_right for _, is_right in sorted(ranked[category_id], key=lambda row: -row[0])])
        precision, recall = hits / np.arange(1, len(hits) + 1), hits / true[category_id]
        # As in the official scorer, 0.1 * 3 is a little more than 0.3.
        return mean(float(precision[recall >= 0.1 * i].max(initial=0)) for i in range(11))

    return {category_id: average(category_id) for category_id in sorted(+true)}


def angle_errors(images: Sequence[Findings]) -> list[float]:
    """In degrees, for each slanted and elongated object, of the surest box on it. Missed ones have none."""
    errors = []
    for example, found in images:
        telling = [x for x in example.objects if _is_slanted_and_long(x.box)]
        pairs = overlaps([label.box for label in telling], [one.box for one in found], _NEAR)
        alike = [(i, found[j]) for i, j, _ in pairs if found[j].category_id == telling[i].category_id]
        for i, one in dict(sorted(alike, key=lambda pair: pair[1].score)).items():
            errors.append(abs((_direction(one.box) - _direction(telling[i].box) + 90) % 180 - 90))
    return errors


def locating(answers: Sequence[tuple[Box, Box | None]]) -> Locating:
    """From each sentence's true box and the one that was found, as their upright bounds."""
    fits = np.array([ious(bounds_of([a]), bounds_of([b])).item() if b else 0 for a, b in answers])
    shares = {f"{t}": float((fits > t).sum() / max(len(fits), 1)) for t in (0.5, 0.6, 0.7, 0.8)}
    return Locating(sentences=len(fits), precision_at=shares)


def _is_slanted_and_long(box: Box) -> bool:
    return abs((box.angle + 45) % 90 - 45) >= _SLANTED and max(box.w, box.h) >= _LONG * min(box.w, box.h)


def _direction(box: Box) -> float:
    return box.angle + 90 * (box.w < box.h)


def _is_guessing(outcomes: Sequence[Outcome]) -> bool:
    """As after labels that were shuffled. By Cohen's kappa, of each object's best box in any category."""
    by_image, pairs = defaultdict(list), []
    for outcome in outcomes:
        by_image[outcome.image_id].append(outcome)
    for some in by_image.values():
        truths, found = [o.truth for o in some if o.truth], [o.found for o in some if o.found]
        near = overlaps([label.box for label in truths], [one.box for one in found], SAME_OBJECT)
        best = {i: found[j] for i, j, _ in sorted(near, key=lambda pair: found[pair[1]].score)}
        pairs += [(truths[i].category_id, one.category_id) for i, one in best.items()]
    if not pairs:
        return False
    true, said = map(Counter, zip(*pairs, strict=True))
    right = mean(a == b for a, b in pairs)
    by_chance = sum(true[key] * said[key] for key in true) / len(pairs) ** 2
    return right < 0.75 and right - by_chance < 0.35 * (1 - by_chance)


def _best_threshold(outcomes: Sequence[Outcome]) -> float:
    """The middle of the broad top of the F1 curve. Its very peak is noise."""
    scores = np.array([o.found.score if o.found else -1 for o in outcomes])
    is_true = np.array([o.truth is not None for o in outcomes], dtype=bool)
    shown = scores >= _THRESHOLDS[:, None]
    f1 = 2 * (shown & is_true).sum(axis=1) / (shown.sum(axis=1) + is_true.sum() + 1e-9)
    return float(np.average(_THRESHOLDS, weights=np.exp((f1 - f1.max()) / 0.015)))


def _ap(outcomes: Sequence[Outcome], true: int) -> float:
    ranked = sorted((-o.found.score, o.truth is not None) for o in outcomes if o.found)
    hits = np.array([is_right for _, is_right in ranked], dtype=bool)
    precision = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
    return float(precision[hits].sum() / max(true, 1))


def _worst(outcomes: Sequence[Outcome]) -> list[Miss]:
    """The largest objects that were missed, and the surest boxes that were wrong."""
    missed = [(-o.truth.box.area, o, o.truth.box) for o in outcomes if o.truth and not o.is_shown]
    wrong = [(-o.found.score, o, o.found.box) for o in outcomes if o.found and not o.truth and o.is_shown]
    return [
        Miss(image_id=o.image_id, category_id=o.category_id, box=box.rounded(), is_invented=o.truth is None)
        for rows in (missed, wrong)
        for _, o, box in sorted(rows, key=lambda row: row[0])[:_MISSES]
    ]


def _by_category(outcomes: Sequence[Outcome]) -> dict[int, list[Outcome]]:
    found = defaultdict(list)
    for outcome in outcomes:
        found[outcome.category_id].append(outcome)
    return dict(sorted(found.items()))
