"""The neutral record that every format reads into and writes from. It knows no database."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from rea.geometry.box import Box, Outline
from rea.terms import Split, Status


class Format(StrEnum):
    COCO = auto()


@dataclass(frozen=True, slots=True)
class RegionRecord:
    category: str
    box: Box
    outline: Outline | None = None
    is_ignore: bool = False
    status: Status | None = None  # None where the file does not say.
    score: float | None = None


@dataclass(frozen=True, slots=True)
class ExpressionRecord:
    text: str
    targets: Sequence[int]  # Places in the image's list of regions.
    status: Status | None = None
    target_span: tuple[int, int] | None = None


@dataclass(slots=True)
class ImageRecord:
    path: str
    size: tuple[int, int] | None = None  # Width and height, where the file states them.
    complete: Sequence[str] = ()  # The categories of which every object is listed.
    flight: str | None = None
    split: Split | None = None
    regions: list[RegionRecord] = field(default_factory=list)
    expressions: list[ExpressionRecord] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class CategoryRecord:
    name: str
    is_landmark: bool = False


@dataclass(frozen=True, slots=True)
class Dataset:
    categories: Sequence[CategoryRecord]
    images: Iterable[ImageRecord]  # A writer goes through them once, so they can stream.
    problems: Sequence[str] = ()  # The entries that a reader had to leave out, and why.
