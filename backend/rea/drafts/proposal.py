"""What the propose step hands over."""

from collections.abc import Sequence
from dataclasses import dataclass

from rea.geometry.box import Box, Outline
from rea.language.scene import Colours, WeakDetection

DRAWN = "drawn"  # In place of a model: the scene's regions came with it, and nothing is left to find.


@dataclass(frozen=True, slots=True)
class ProposedRegion:
    category_id: int
    box: Box
    score: float | None
    made_by: str
    runners_up: Sequence[int] = ()
    outline: Outline | None = None
    colours: Colours = frozendict()


@dataclass(frozen=True, slots=True)
class Proposal:
    regions: Sequence[ProposedRegion] = ()
    weak: Sequence[WeakDetection] = ()
