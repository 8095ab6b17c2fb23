"""Evaluates meanings on a scene, as a doubtful reader would.

Every fact is true, false or unsure of every thing. Margins come from one idea: a thing's position is not
a point but a small rectangle, and a fact holds only if it holds all over that rectangle.
"""

from dataclasses import dataclass
from functools import cache
from math import cos, hypot, inf, radians, sin
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from rea.geometry.box import Bounds
from rea.geometry.overlap import Floats, bounds_of, touching
from rea.language.attributes import Quality
from rea.language.meaning import (
    Beside,
    BySize,
    Colour,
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
from rea.language.scene import Grade, Scene, Thing

type Mask = NDArray[np.bool_]

# Stretches of one axis, as shares of the window: where a word surely applies, and where it might.
_ANY = (-inf, inf), (-inf, inf)
_LOW, _HIGH = ((-inf, 0.4), (-inf, 0.5)), ((0.6, inf), (0.5, inf))
_LOW_HALF, _HIGH_HALF = ((-inf, 0.44), (-inf, 0.5)), ((0.56, inf), (0.5, inf))
_MIDDLE = (0.35, 0.65), (0.25, 0.75)
_LOW_EDGE, _HIGH_EDGE = ((-inf, 0.12), (-inf, 0.2)), ((0.88, inf), (0.8, inf))
_ZONES = frozendict(
    {
        Zone.LEFT: (_LOW_HALF, _ANY),
        Zone.RIGHT: (_HIGH_HALF, _ANY),
        Zone.TOP: (_ANY, _LOW_HALF),
        Zone.BOTTOM: (_ANY, _HIGH_HALF),
        Zone.CENTRE: (_MIDDLE, _MIDDLE),
        Zone.TOP_LEFT: (_LOW, _LOW),
        Zone.TOP_RIGHT: (_HIGH, _LOW),
        Zone.BOTTOM_LEFT: (_LOW, _HIGH),
        Zone.BOTTOM_RIGHT: (_HIGH, _HIGH),
        Zone.TOP_CENTRE: (_MIDDLE, _LOW),
        Zone.BOTTOM_CENTRE: (_MIDDLE, _HIGH),
        Zone.CENTRE_LEFT: (_LOW, _MIDDLE),
        Zone.CENTRE_RIGHT: (_HIGH, _MIDDLE),
        Zone.LEFT_EDGE: (_LOW_EDGE, _ANY),
        Zone.RIGHT_EDGE: (_HIGH_EDGE, _ANY),
        Zone.TOP_EDGE: (_ANY, _LOW_EDGE),
        Zone.BOTTOM_EDGE: (_ANY, _HIGH_EDGE),
    }
)
POINTS = frozendict(
    {
        Zone.TOP_LEFT: (0, 0),
        Zone.TOP_RIGHT: (1, 0),
        Zone.BOTTOM_LEFT: (0, 1),
        Zone.BOTTOM_RIGHT: (1, 1),
        Zone.CENTRE: (0.5, 0.5),
        Zone.CENTRE_LEFT: (0, 0.5),
        Zone.CENTRE_RIGHT: (1, 0.5),
        Zone.TOP_CENTRE: (0.5, 0),
        Zone.BOTTOM_CENTRE: (0.5, 1),
    }
)
AXES = frozendict({Side.LEFT: 0, Side.RIGHT: 0, Side.TOP: 1, Side.BOTTOM: 1})
_TOWARDS_ZERO = frozenset({Side.LEFT, Side.TOP})
# One of these never rules out another: a crosswalk is on the road, and cars park on pavements.
_PAVED = frozenset({Ground.ROAD, Ground.CAR_PARK, Ground.CROSSWALK, Ground.PAVEMENT})


@dataclass(frozen=True, slots=True)
class Truth:
    """A fact's value for each thing: true where `sure`, false where not `possible`, else unsure."""

    sure: Mask
    possible: Mask

    def __and__(self, other: Truth) -> Truth:
        return Truth(self.sure & other.sure, self.possible & other.possible)


class Reading:
    """One scene, seen through one window.

    Sentences are drafted under a `wary` reading, with wider margins than they are checked under,
    so that nudging a box does not flag its sentence.
    """

    def __init__(self, scene: Scene, window: Bounds, *, wary: bool = False) -> None:
        self.scene = scene
        self.things = scene.things
        self.index_of: dict[UUID, int] = {thing.id: i for i, thing in enumerate(self.things) if thing.id}
        self._slack = slack = 1.25 if wary else 1.0
        self._least_grade = Grade.CLEARLY_TRUE if wary else Grade.TRUE
        self.origin, self.extent = np.array(window[:2]), np.subtract(window[2:], window[:2])
        self.diagonal = hypot(*self.extent)

        self._bounds = bounds = bounds_of([thing.box for thing in self.things])  # (N, 4)
        self._is_area = np.array([thing.is_area for thing in self.things], dtype=bool)
        self.size = np.array([thing.box.size for thing in self.things])
        self.centre = (bounds[:, :2] + bounds[:, 2:]) / 2  # (N, 2)
        self._sides = bounds[:, 2:] - bounds[:, :2]  # (N, 2)
        blur = (
            np.where(self._is_area[:, None], 0.5, 0.1 * slack) * self._sides + 0.003 * slack * self.diagonal
        )
        self._blur = blur
        self._low, self._high = self.centre - blur, self.centre + blur  # (N, 2)
        self._in_window = ((bounds[:, 2:] > window[:2]) & (bounds[:, :2] < window[2:])).all(axis=1)

        # The search asks for the same facts many times over.
        self.category = cache(self._category)
        self.colour = cache(self._colour)
        self.ground = cache(self._ground)
        self.quality = cache(self._quality)
        self.span = cache(self._span)
        self.zone = cache(self._in_zone)
        self._near = cache(self._beside)
        self._towards = cache(self._on_side)
        self._groups = cache(self._group_sizes)

    def select(self, meaning: Meaning) -> Truth:
        """Which things the meaning is true of. Its landmarks must be in the scene."""
        truth = self.category(meaning.category_id)
        if meaning.quality:
            truth &= self.quality(meaning.quality)
        if meaning.colour:
            truth &= self.colour(meaning.colour)
        if meaning.ground:
            truth &= self.ground(meaning.ground)
        if meaning.place:
            truth &= self.place(meaning.place, meaning.category_id)
        return self.ordered(truth, meaning.order) if meaning.order else truth

    def those(self, mask: Mask) -> list[Thing]:
        return [self.things[index] for index in np.flatnonzero(mask).tolist()]

    def place(self, place: Place, category_id: int) -> Truth:
        match place:
            case InZone(zone):
                return self.zone(zone)
            case Beside(landmark, side):
                return self._near(self.index_of[landmark.region_id], side)
            case Within(landmark):
                return self._within(self.index_of[landmark.region_id])
            case InGroup(size, zone):
                least, most = self._groups(category_id)
                truth = Truth((least == size) & (most == size), (least <= size) & (most >= size))
                return truth & self.zone(zone) if zone else truth

    def ordered(self, among: Truth, order: Order) -> Truth:
        if isinstance(order, NearestLandmark):
            among &= self.towards(order)
        low, high = self.span(order)
        ahead = rank_of(order) - 1
        least = np.sort(high[among.sure]).searchsorted(low)  # Surely ahead of each thing.
        most = np.sort(low[among.possible]).searchsorted(high, side="right") - 1  # Possibly so, less itself.
        return among & Truth((least == ahead) & (most == ahead), (least <= ahead) & (most >= ahead))

    def towards(self, order: NearestLandmark) -> Truth:
        return self._towards(self.index_of[order.landmark.region_id], order.side)

    def gap(self, landmark: Landmark) -> Floats:
        """The free space between each thing and the landmark."""
        return self._gap(self.index_of[landmark.region_id])

    def _gap(self, index: int) -> Floats:
        apart = np.abs(self.centre - self.centre[index]) - (self._sides + self._sides[index]) / 2
        return _length(apart.clip(min=0))

    def _category(self, category_id: int) -> Truth:
        sure = np.array([thing.category_id == category_id for thing in self.things], dtype=bool)
        alike = np.array([category_id in thing.resembles for thing in self.things], dtype=bool)
        return Truth(sure & self._in_window, (sure | alike | self._is_area) & self._in_window)

    def _colour(self, colour: Colour) -> Truth:
        grades = np.array([thing.colours.get(colour, Grade.UNSURE) for thing in self.things])
        return Truth(grades >= self._least_grade, grades > -self._least_grade)

    def _quality(self, quality: Quality) -> Truth:
        values = [thing.qualities.get(quality) for thing in self.things]
        return Truth(
            np.array([value is True for value in values], dtype=bool),
            np.array([value is not False for value in values], dtype=bool),
        )

    def _ground(self, ground: Ground) -> Truth:
        same, other = np.zeros((2, len(self.things)), dtype=bool)
        for patch in self.scene.patches:
            inside = ((self.centre >= patch.bounds[:2]) & (self.centre <= patch.bounds[2:])).all(axis=1)
            if patch.ground == ground:
                same |= inside
            elif not {patch.ground, ground} <= _PAVED:
                other |= inside
        return Truth(same & ~other, same | ~other | self._is_area)

    def _in_zone(self, zone: Zone, margin: float = 0) -> Truth:
        """`margin` is how much further, as a share of the window, the zone might be taken to reach."""
        low, high = (self._low - self.origin) / self.extent, (self._high - self.origin) / self.extent
        inner, outer = np.array(_ZONES[zone]).transpose(1, 2, 0)  # Each (from and to, x and y)
        return Truth(
            ((low >= inner[0]) & (high <= inner[1])).all(axis=1),
            ((high >= outer[0] - margin) & (low <= outer[1] + margin)).all(axis=1),
        )

    def _beside(self, index: int, side: Side | None) -> Truth:
        """Near is measured in the two objects' own sizes, so it holds at any distance from the camera."""
        unit = (np.where(self._is_area, self.size[index], self.size) + self.size[index]) / 2
        # A car that is half a building's width away from the building is not next to it.
        sure_unit = np.minimum(unit, 1.5 * self.size) if self.things[index].is_landmark else unit
        gap = self._gap(index)
        return self._towards(index, side) & Truth(
            gap <= 1.2 * sure_unit / self._slack, gap <= 2.5 * unit * self._slack
        )

    def _within(self, index: int) -> Truth:
        """Surely so with its middle well inside the landmark's box, and possibly so if it all but touches."""
        box = self.things[index].box
        c, s = cos(radians(box.angle)), sin(radians(box.angle))
        offset = np.abs((self.centre - (box.cx, box.cy)) @ [[c, -s], [s, c]])  # Along the box's own sides.
        half, is_other = np.array([box.w, box.h]) / 2, np.arange(len(self.things)) != index
        reach = (self._sides / 2) @ np.abs([[c, s], [s, c]])
        is_inside = (offset + 0.4 * self._slack * reach <= 0.9 * half).all(axis=1)
        return Truth(
            is_other & is_inside & (self.size < box.size / 1.5),
            is_other & (offset <= half + 1.2 * self._slack * reach).all(axis=1),
        )

    def _on_side(self, index: int, side: Side | None) -> Truth:
        """Surely so if about level with the landmark, and possibly so anywhere in a wide fan."""
        offset = self.centre - self.centre[index]
        touching_at = (self._sides + self._sides[index]) / 2
        # A rider is on a bicycle, not beside it.
        is_clear = np.abs(offset) > touching_at * (1 - 0.3 / self._slack)
        is_other = np.arange(len(self.things)) != index
        if side is None:
            return Truth(is_clear.any(axis=1), is_other)
        axis, sign = AXES[side], -1 if side in _TOWARDS_ZERO else 1
        along, across, level = sign * offset[:, axis], np.abs(offset[:, 1 - axis]), touching_at[:, 1 - axis]
        sure = (
            is_clear[:, axis] & (along > 0) & (across <= np.maximum(0.7 * level, 0.35 * along) / self._slack)
        )
        in_fan = self._is_area | (across <= level + 0.6 * self._slack * along)
        return Truth(sure, is_other & in_fan & (along + self._blur[:, axis] > 0))

    def _group_sizes(self, category_id: int) -> tuple[Floats, Floats]:
        """The fewest and the most members that a reader could count in each thing's group."""
        members = self.category(category_id)
        return (
            self._linked(members.sure, 0.3 / self._slack),
            self._linked(members.possible, 0.7 * self._slack),
        )

    def _linked(self, members: Mask, reach: float) -> Floats:
        """The sizes of the chains that form when each member grows by `reach` times its size."""
        sizes = np.ones(len(self.things))
        if members.any():
            growth = np.where(self._is_area, 0, reach * self.size)[members, None] * [-1, -1, 1, 1]
            grown = self._bounds[members] + growth
            i, j = touching(grown, grown)
            _, chain = connected_components(coo_array((np.ones(len(i)), (i, j))), directed=False)
            sizes[members] = np.bincount(chain, np.where(self._is_area[members], inf, 1))[chain]
        return sizes

    def _span(self, order: Order) -> tuple[Floats, Floats]:
        """The least and the most that each thing could score, where the lowest score comes first."""
        match order:
            case Furthest(side):
                low, high = self._low[:, AXES[side]], self._high[:, AXES[side]]
                return (low, high) if side in _TOWARDS_ZERO else (-high, -low)
            case NearestPoint(zone):
                point = self.origin + self.extent * POINTS[zone]
                before, past = self._low - point, point - self._high
                nearest, furthest = np.maximum(before, past).clip(min=0), np.minimum(before, past)
                doubt = 0.04 * self._slack
                return _length(nearest) * (1 - doubt), _length(furthest) * (1 + doubt)
            case NearestLandmark(landmark):
                gap = self.gap(landmark)
                doubt_px = self._slack * (0.1 * gap + 0.12 * np.where(self._is_area, 0, self.size))
                return gap - doubt_px, np.where(self._is_area, inf, gap + doubt_px)
            case BySize(largest):
                # Seen at a slant, size measures distance.
                doubt_log = np.where(self._is_area | (not self.scene.top_down), inf, 0.1 * self._slack)
                score = np.log(self.size) * (-1 if largest else 1)
                return score - doubt_log, score + doubt_log


def _length(vectors: Floats) -> Floats:  # (N, 2) -> (N,)
    return np.hypot(vectors[:, 0], vectors[:, 1])
