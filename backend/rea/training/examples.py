"""A manifest as training sees it. It knows no database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rea.geometry.box import Box, Outline
from rea.language.scene import Patch
from rea.language.vocabulary import Term


@dataclass(frozen=True, slots=True)
class Label:
    category_id: int
    box: Box
    outline: Outline | None = None


@dataclass(frozen=True, slots=True)
class Pair:
    text: str
    box: Box  # Of its one target.


@dataclass(frozen=True, slots=True)
class Example:
    image_id: int
    sha256: str
    is_top_down: bool | None  # None where nothing has looked yet.
    complete: frozenset[int]  # The categories of which everything else on the image is background.
    objects: Sequence[Label]
    negatives: Sequence[Label] = ()  # A referee has said "no such object".
    ignored: Sequence[Box] = ()
    pairs: Sequence[Pair] = ()
    patches: Sequence[Patch] = ()
    size: tuple[int, int] = (0, 0)


@dataclass(frozen=True, slots=True)
class Snapshot:
    categories: Mapping[int, str]
    train: Sequence[Example]
    val: Sequence[Example]  # Each is complete in some category, or for SCS has pairs.
    terms: Sequence[Term] = ()  # How sentences name the categories.
