"""What is known of an image, as the language sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple
from uuid import UUID

from rea.geometry.box import Bounds, Box
from rea.language.attributes import Quality
from rea.language.meaning import Colour, Ground


class Grade(IntEnum):
    """How true a measured fact is. New sentences lean only on the clear grades."""

    CLEARLY_FALSE = -2
    FALSE = -1
    UNSURE = 0
    TRUE = 1
    CLEARLY_TRUE = 2


type Colours = Mapping[Colour, Grade]  # A colour that is left out is unsure.


@dataclass(frozen=True, slots=True)
class Thing:
    """Anything that a reader might take for a sentence's target."""

    id: UUID | None  # None for a weak detection, which has no region.
    box: Box
    category_id: int | None = None  # What it surely is.
    resembles: frozenset[int] = frozenset()  # What else it could be taken for.
    colours: Colours = frozendict()
    is_area: bool = False  # An ignore region: anything may be anywhere inside it.
    score: float = 1  # How likely it is that the box and category are right.
    qualities: Mapping[Quality, bool] = frozendict()  # One that is left out is unsure.
    is_landmark: bool = False  # Scenery that a person has boxed, so that sentences can name it.


RIVAL_SCORE = 0.5  # From here up a weak detection is a rival; below, it is only faint.


class WeakDetection(NamedTuple):
    """Too doubtful to show a referee. A tuple, since an image stores hundreds."""

    bounds: Bounds
    category_ids: frozenset[int]
    score: float
    grades: tuple[Grade, ...]  # In the order of `Colour`; empty where all are unsure.

    @property
    def thing(self) -> Thing:
        colours = dict(zip(Colour, self.grades, strict=False))
        return Thing(None, Box.from_bounds(*self.bounds), None, self.category_ids, colours, score=self.score)


@dataclass(frozen=True, slots=True)
class Patch:
    """A piece of ground that has been looked at. It stays true when boxes move."""

    bounds: Bounds
    ground: Ground


@dataclass(frozen=True, slots=True)
class Scene:
    width: int
    height: int
    things: Sequence[Thing]
    patches: Sequence[Patch] = ()
    top_down: bool = False
    faint: Sequence[Thing] = ()  # Detections too weak to be rivals, which still hint at missed objects.
    complete: frozenset[int] = frozenset()  # Categories of which no object lacks a box.

    @property
    def bounds(self) -> Bounds:
        return 0, 0, self.width, self.height
