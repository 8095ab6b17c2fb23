"""Finds meanings that are true of their targets and clearly false of everything else.

It goes through short conjunctions of facts, not through targets: each conjunction is evaluated once on
the whole scene, and belongs to whatever it happens to pick out.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from uuid import UUID

import numpy as np

from rea.geometry.overlap import Floats
from rea.language import strain, unseen
from rea.language.meaning import (
    Beside,
    BySize,
    Furthest,
    Ground,
    InGroup,
    InZone,
    Landmark,
    Meaning,
    NearestLandmark,
    NearestPoint,
    Order,
    Place,
    Side,
    Within,
    Zone,
    rank_of,
)
from rea.language.nouns import Noun
from rea.language.reading import AXES, POINTS, Mask, Reading, Truth
from rea.language.scene import Scene, Thing
from rea.language.wording import colours_for, is_underfoot, takes_ground, takes_size

MOST_TARGETS = 5
_MOST_LANDMARKS = 16
MOST_RISK = 0.48  # In unboxed objects that the sentence would also fit, as `unseen` counts them.
# Other ways for a sentence about unjudged boxes to fail, on the same scale.
_WRONG_LANDMARK, _MISCOUNTED, _MISCOLOURED = 1.5, 0.2, 0.05

# The leftmost at the top, but never the leftmost on the right: that would hang on where the right begins.
_EXTREMES_WITHIN: Mapping[Zone, Sequence[Side]] = frozendict(
    dict.fromkeys((Zone.LEFT, Zone.RIGHT, Zone.LEFT_EDGE, Zone.RIGHT_EDGE), (Side.TOP, Side.BOTTOM))
    | dict.fromkeys((Zone.TOP, Zone.BOTTOM, Zone.TOP_EDGE, Zone.BOTTOM_EDGE), (Side.LEFT, Side.RIGHT))
)

# What a fact adds to a sentence's cost. People name colour and scenery even where they need not,
# so those are a gain; they count and compare only when nothing else will do.
_COLOUR, _GROUND, _QUALITY = -1.0, -0.7, -1.2
_COSTS: Mapping[type, float] = frozendict(
    {
        Within: -1.6,
        Beside: -1.2,
        InZone: -0.3,
        InGroup: -0.3,
        NearestLandmark: -0.2,
        BySize: 0.5,
        NearestPoint: 0.7,
        Furthest: 0.8,
    }
)
_PER_RANK, _PER_RISK, _PER_STRAIN = 0.9, 20.0, 1.5
# In strain. An extreme sends the reader to the border, where even a complete image has slivers with no box.
_PLAIN_LANDMARK, _AT_THE_BORDER, _WITHIN_A_ZONE = 0.9, 0.25, 0.8


@dataclass(frozen=True, slots=True)
class Candidate:
    meaning: Meaning
    targets: Sequence[Thing]
    risk: float
    strain: float

    @property
    def target_ids(self) -> list[UUID]:
        return [target.id for target in self.targets if target.id]

    @property
    def cost(self) -> float:
        meaning = self.meaning
        return (
            _COLOUR * bool(meaning.colour)
            + _GROUND * bool(meaning.ground)
            + _QUALITY * bool(meaning.quality)
            + sum(_COSTS[type(fact)] for fact in (meaning.place, meaning.order) if fact)
            + _PER_RANK * (rank_of(meaning.order) - 1)
            + sum(
                0.3 * bool(mark.meaning.place) + 0.7 * bool(mark.meaning.order) for mark in meaning.landmarks
            )
            + _PER_RISK * self.risk
            + _PER_STRAIN * self.strain
        )


@dataclass(frozen=True, slots=True)
class _Burden:
    """What a sentence has taken on so far."""

    risk: float = 0
    strain: float = 0

    def plus(self, risk: float = 0, strain: float = 0) -> _Burden:
        return _Burden(self.risk + float(risk), self.strain + float(strain))


_NONE = _Burden()


def search(
    scene: Scene, nouns: Mapping[int, Noun], *, most_targets: int = MOST_TARGETS, most_risk: float = MOST_RISK
) -> list[Candidate]:
    """Every clear way that we have to pick something out of the scene."""
    if not any(thing.category_id for thing in scene.things):
        return []
    searcher = _Searcher(scene, nouns, most_targets, most_risk)
    plain = [*searcher.without_landmarks(look) for look in searcher.looks]
    landmarks = choose_landmarks(plain)
    return plain + [*searcher.with_landmarks(look, landmarks) for look in searcher.looks]


def choose_landmarks(candidates: Iterable[Candidate]) -> Mapping[Landmark, _Burden]:
    """Large, sure objects that are quickly found."""

    def length(candidate: Candidate) -> float:
        meaning = candidate.meaning
        return (
            bool(meaning.place)
            + 2 * bool(meaning.order)
            - 0.5 * bool(meaning.colour)
            + _PER_RISK * candidate.risk
            + _PER_STRAIN * candidate.strain
        )

    best: dict[UUID, Candidate] = {}
    for candidate in sorted((one for one in candidates if one.strain <= _PLAIN_LANDMARK), key=length):
        match candidate.meaning:
            case (
                Meaning(count=1, ground=None, place=None | InZone(), order=None)
                | Meaning(
                    ground=None,
                    place=None,
                    order=Furthest(rank=1) | NearestPoint(rank=1) | BySize(largest=True),
                )
            ):
                best.setdefault(candidate.target_ids[0], candidate)
    ranked = sorted(
        best.values(),
        key=lambda found: (
            length(found) - np.log(found.targets[0].box.size) - 3 * found.targets[0].is_landmark
        ),
    )
    return {
        Landmark(found.target_ids[0], found.meaning): _Burden(
            found.risk + _WRONG_LANDMARK * (1.03 - found.targets[0].score), found.strain + 0.2
        )
        for found in ranked[:_MOST_LANDMARKS]
    }


@dataclass(frozen=True, slots=True)
class _Look:
    """A partial meaning, what it leaves of the scene, and where it could fit objects that have no box."""

    meaning: Meaning
    truth: Truth
    unseen: Floats


class _Searcher:
    def __init__(self, scene: Scene, nouns: Mapping[int, Noun], most_targets: int, most_risk: float) -> None:
        self._scene, self._nouns = scene, nouns
        self._most_targets, self._most_risk = most_targets, most_risk
        self._reading = Reading(unseen.with_probes(scene), scene.bounds, wary=True)
        self._twins = unseen.hidden_twins(scene, [key for key, noun in nouns.items() if noun.is_person])
        self._to_see = strain.to_see(scene)
        present = sorted({thing.category_id for thing in scene.things if thing.category_id})
        self.looks = [*self._looks(category_id) for category_id in present]

    def _looks(self, category_id: int) -> Iterator[_Look]:
        reading, missed = self._reading, unseen.expected(self._scene, category_id)
        noun = self._nouns[category_id]
        kin = [thing for thing in self._scene.things if thing.category_id == category_id]
        qualities = dict.fromkeys(q for thing in kin for q, is_true in thing.qualities.items() if is_true)
        is_ground = kin[0].is_landmark and is_underfoot(noun)
        colours = None, *(() if is_ground else colours_for(noun))
        grounds = Ground if takes_ground(noun) and not is_ground else ()
        for colour, (ground, quality) in product(
            colours, [(None, None), *product(grounds, [None]), *product([None], qualities)]
        ):
            meaning = Meaning(self._scene.bounds, category_id, colour, ground, quality=quality)
            truth = reading.select(meaning)
            if truth.sure.any():
                yield _Look(meaning, truth, missed * unseen.colour_share(self._scene, colour))

    def without_landmarks(self, look: _Look) -> Iterator[Candidate]:
        yield from self._as_it_stands(look)
        orders: list[Order] = [Furthest(side, rank) for side in Side for rank in (1, 2, 3)]
        orders += [NearestPoint(zone, rank) for zone in POINTS for rank in (1, 2)]
        if self._scene.top_down and takes_size(self._nouns[look.meaning.category_id]):
            orders += [BySize(largest=True), BySize(largest=False)]
        yield from self._ordered(look, orders)

        for zone in Zone:
            if (placed := self._placed(look, InZone(zone))) is None:
                continue
            yield from self._as_it_stands(placed)
            yield from self._ordered(placed, [Furthest(side) for side in _EXTREMES_WITHIN.get(zone, ())])

        if look.meaning.ground is None:
            for size in range(2, MOST_TARGETS + 1):
                yield from self._in_group(look, size)

    def with_landmarks(self, look: _Look, landmarks: Mapping[Landmark, _Burden]) -> Iterator[Candidate]:
        for landmark, burden in landmarks.items():
            # "The red car beside the red car on the left" is a puzzle, however true.
            other = landmark.meaning
            if other.category_id == look.meaning.category_id and other.colour == look.meaning.colour:
                if not other.order:
                    continue
                burden = burden.plus(strain=0.6)
            is_scenery = self._scene.things[self._reading.index_of[landmark.region_id]].is_landmark
            may_stand_on = (
                is_scenery and is_underfoot(self._nouns[other.category_id]) and not look.meaning.ground
            )
            if may_stand_on and (placed := self._placed(look, Within(landmark))):
                yield from self._as_it_stands(placed, burden)
            for side in (None, *Side):
                if placed := self._placed(look, Beside(landmark, side)):
                    yield from self._as_it_stands(placed, burden)
            yield from self._ordered(
                look, [NearestLandmark(landmark, side) for side in (None, *Side)], burden
            )

    def _in_group(self, look: _Look, size: int) -> Iterator[Candidate]:
        if self._placed(look, InGroup(size)) is None:
            return
        for zone in (None, *Zone):
            group = InGroup(size, zone)
            everyone = Meaning(self._scene.bounds, look.meaning.category_id, place=group)
            # "The group of three" takes for granted that there is only one.
            placed = self._placed(look, group)
            if placed and self._reading.select(everyone).possible.sum() == size:
                for candidate in self._as_it_stands(placed):
                    if candidate.meaning.count == size or (candidate.meaning.count == 1 and size > 2):
                        yield candidate
                if size > 2 and look.meaning.colour is None:
                    yield from self._ordered(placed, [Furthest(side) for side in Side])

    def _placed(self, look: _Look, place: Place) -> _Look | None:
        where = self._reading.place(place, look.meaning.category_id)
        truth = look.truth & where
        if not truth.sure.any():
            return None
        if isinstance(place, InGroup):  # A missed object anywhere near could join the group, or form another.
            missed = look.unseen * (self._reading.place(InZone(place.zone), 0).possible if place.zone else 1)
        else:
            missed = look.unseen * where.possible
        return _Look(replace(look.meaning, place=place), truth, missed)

    def _as_it_stands(self, look: _Look, burden: _Burden = _NONE) -> Iterator[Candidate]:
        count = int(np.count_nonzero(look.truth.possible))
        if count <= self._most_targets and count == np.count_nonzero(look.truth.sure):
            yield from self._found(
                replace(look.meaning, count=count), look.truth, burden.plus(look.unseen.sum())
            )

    def _ordered(self, look: _Look, orders: Iterable[Order], burden: _Burden = _NONE) -> Iterator[Candidate]:
        reading, rivals = self._reading, np.count_nonzero(look.truth.possible)
        for order in orders:
            rank = rank_of(order)
            if rivals <= rank:  # Nobody says "the leftmost" of one, or "the second" of two.
                continue
            truth = reading.ordered(look.truth, order)
            if truth.sure.any() and self._reads_easily(order, target := int(truth.sure.argmax())):
                low, high = reading.span(order)
                ahead = np.full(len(low), True) if isinstance(order, BySize) else low <= high[target]
                in_view = reading.towards(order).possible if isinstance(order, NearestLandmark) else True
                effort = self._to_compare(order, look.truth.possible & in_view, target) + 0.4 * (rank - 1)
                if isinstance(order, Furthest) and look.meaning.category_id in self._scene.complete:
                    effort += _AT_THE_BORDER + _WITHIN_A_ZONE * isinstance(look.meaning.place, InZone)
                more = burden.plus(look.unseen[ahead & in_view].sum(), effort)
                yield from self._found(replace(look.meaning, order=order), truth, more)

    def _to_compare(self, order: Order, among: Mask, target: int) -> float:
        low, high = self._reading.span(order)
        middles = (low + np.where(np.isfinite(high), high, low)) / 2
        leads = np.sort(np.abs(middles[among] - middles[target]))  # The first is the target's own.
        lead = leads[1] if len(leads) > 1 else np.inf
        # Sizes are logarithms. Beside a landmark the reader has zoomed in, and a smaller lead is plain.
        unit = {BySize: 5, NearestLandmark: self._reading.diagonal / 2}.get(
            type(order), self._reading.diagonal
        )
        return strain.to_compare(lead / unit, len(leads))

    def _reads_easily(self, order: Order, target: int) -> bool:
        """A reader looks where the words point, so "nearest" must also be near."""
        reading = self._reading
        match order:
            case NearestPoint(zone):
                reach = 0.25 if "centre" in zone else 0.45
                return bool(reading.span(order)[0][target] < reach * reading.diagonal)
            case NearestLandmark(landmark):
                return bool(0 < reading.gap(landmark)[target] < 0.25 * reading.diagonal)
            case Furthest(side):
                share = reading.centre[target, AXES[side]] / reading.extent[AXES[side]]
                return bool((share if side in {Side.LEFT, Side.TOP} else 1 - share) < 0.7)
            case BySize():
                return True

    def _found(self, meaning: Meaning, truth: Truth, burden: _Burden) -> Iterator[Candidate]:
        risk, targets = burden.risk, np.flatnonzero(truth.sure)
        if meaning.category_id not in self._scene.complete:
            risk += _MISCOLOURED * bool(meaning.colour)
            risk += _MISCOUNTED * (rank_of(meaning.order) - 1)
            risk += self._twins[targets].sum()
        if risk <= self._most_risk:
            effort = burden.strain + self._to_see[targets].max()
            yield Candidate(meaning, self._reading.those(truth.sure), float(risk), float(effort))
