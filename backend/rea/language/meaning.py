"""A meaning: the conjunction of facts that a composed sentence states. It is stored beside the text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from rea.geometry.box import Bounds
from rea.language.attributes import Quality


class Colour(StrEnum):
    WHITE = auto()
    DARK = auto()  # Black paint mirrors the sky, and cannot be told from navy or charcoal.
    RED = auto()
    YELLOW = auto()
    GREEN = auto()
    BLUE = auto()


class Ground(StrEnum):
    ROAD = auto()
    CAR_PARK = auto()
    CROSSWALK = auto()
    PAVEMENT = auto()
    GRASS = auto()
    WATER = auto()


class Side(StrEnum):
    """A direction on screen."""

    LEFT = auto()
    RIGHT = auto()
    TOP = auto()
    BOTTOM = auto()


class Zone(StrEnum):
    """A part of the image."""

    LEFT = auto()
    RIGHT = auto()
    TOP = auto()
    BOTTOM = auto()
    CENTRE = auto()
    TOP_LEFT = auto()
    TOP_RIGHT = auto()
    BOTTOM_LEFT = auto()
    BOTTOM_RIGHT = auto()
    TOP_CENTRE = auto()
    BOTTOM_CENTRE = auto()
    CENTRE_LEFT = auto()
    CENTRE_RIGHT = auto()
    LEFT_EDGE = auto()
    RIGHT_EDGE = auto()
    TOP_EDGE = auto()
    BOTTOM_EDGE = auto()


@dataclass(frozen=True, slots=True)
class Landmark:
    """Another object, and the words by which a reader finds it."""

    region_id: UUID
    meaning: Meaning


@dataclass(frozen=True, slots=True)
class InZone:
    zone: Zone
    kind: Literal["in_zone"] = "in_zone"


@dataclass(frozen=True, slots=True)
class Beside:
    landmark: Landmark
    side: Side | None  # None: on any side.
    kind: Literal["beside"] = "beside"


@dataclass(frozen=True, slots=True)
class Within:
    """Standing on a landmark that is a piece of ground, such as a crosswalk."""

    landmark: Landmark
    kind: Literal["within"] = "within"


@dataclass(frozen=True, slots=True)
class InGroup:
    """One of exactly `size` objects of its category that stand close together, apart from the others."""

    size: int
    zone: Zone | None = None
    kind: Literal["in_group"] = "in_group"


@dataclass(frozen=True, slots=True)
class Furthest:
    side: Side
    rank: int = 1  # 2: second from that side.
    kind: Literal["furthest"] = "furthest"


@dataclass(frozen=True, slots=True)
class NearestPoint:
    zone: Zone  # A corner, the centre, or the middle of an edge.
    rank: int = 1
    kind: Literal["nearest_point"] = "nearest_point"


@dataclass(frozen=True, slots=True)
class NearestLandmark:
    landmark: Landmark
    side: Side | None = None  # Only objects on this side of it count.
    kind: Literal["nearest_landmark"] = "nearest_landmark"


@dataclass(frozen=True, slots=True)
class BySize:
    largest: bool
    kind: Literal["by_size"] = "by_size"


type Place = InZone | Beside | Within | InGroup
type Order = Furthest | NearestPoint | NearestLandmark | BySize


def rank_of(order: Order | None) -> int:
    return order.rank if isinstance(order, Furthest | NearestPoint) else 1


@dataclass(frozen=True, slots=True)
class Meaning:
    """The `count` objects in `window` of which every stated fact is true.

    `order` comes last: it picks one object among those that the other facts leave. A count of 0 says that
    there is no such object.
    """

    window: Bounds
    category_id: int
    colour: Colour | None = None
    ground: Ground | None = None
    place: Annotated[Place, Field(discriminator="kind")] | None = None
    order: Annotated[Order, Field(discriminator="kind")] | None = None
    count: int = 1
    variety: int = 0  # Seeds the choice among equivalent phrases. It has no bearing on the truth.
    quality: Quality | None = None

    @property
    def landmarks(self) -> list[Landmark]:
        return [
            fact.landmark
            for fact in (self.place, self.order)
            if isinstance(fact, Beside | Within | NearestLandmark)
        ]

    def repointed(
        self, keeper_of: Callable[[UUID], UUID], category_of: Callable[[int], int] = int
    ) -> Meaning:
        """The same meaning, after its landmarks and categories have been merged into others."""

        def moved[Fact](fact: Fact) -> Fact:
            if isinstance(fact, Beside | Within | NearestLandmark):
                mark = fact.landmark
                return replace(
                    fact,
                    landmark=Landmark(
                        keeper_of(mark.region_id), mark.meaning.repointed(keeper_of, category_of)
                    ),
                )
            return fact

        return replace(
            self, category_id=category_of(self.category_id), place=moved(self.place), order=moved(self.order)
        )
