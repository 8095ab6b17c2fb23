"""The neutral record that every format reads into and writes from. It knows no database."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from rea.geometry.box import Box, Outline
from rea.geometry.georeference import Georeference
from rea.terms import Authorship, Split, Status

type Size = tuple[int, int]  # Width and height.
type Window = tuple[int, int, int, int]  # Left, top, right, bottom.


@lru_cache(maxsize=256)
def shared_size(width: int, height: int) -> Size:
    """One object for all of an import's images that have this size."""
    return width, height


# Never changed, but not frozen either: that would make each seven times as dear to make.
@dataclass(slots=True)
class RegionRecord:
    category: str
    box: Box
    outline: Outline | None = None
    is_ignore: bool = False
    status: Status | None = None  # None where the file does not say.
    score: float | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    authorship: Authorship | None = None


@dataclass(slots=True)
class ExpressionRecord:
    text: str
    targets: Sequence[int]  # Places in the image's list of regions.
    status: Status | None = None
    target_span: tuple[int, int] | None = None
    authorship: Authorship | None = None
    window: Window | None = None  # The part of a mosaic in which it fits only its targets.


@dataclass(slots=True)
class ImageRecord:
    path: str
    size: Size | None = None  # Where the file states it.
    complete: Sequence[str] = ()  # The categories of which every object is listed.
    flight: str | None = None
    split: Split | None = None
    regions: list[RegionRecord] = field(default_factory=list)
    expressions: list[ExpressionRecord] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)  # Sentences whose boxes are still to be found.

    # Of an image that is to be written.
    sha256: str = ""
    redactions: Sequence[Box] = ()  # In the original's pixels, whatever the window.
    georeference: Georeference | None = None  # Likewise the original's.
    window: Window | None = None  # The part of the original that it shows.
    has_namesake: bool = False  # Another image has the same stem.

    def with_regions(self, regions: Mapping[int, RegionRecord]) -> ImageRecord:
        """A copy with these regions, given by their old places. A sentence goes with any of its targets."""
        places = {old: new for new, old in enumerate(regions)}
        expressions = [
            replace(expression, targets=[places[old] for old in expression.targets])
            for expression in self.expressions
            if all(old in places for old in expression.targets)
        ]
        return replace(self, regions=[*regions.values()], expressions=expressions)


@dataclass(frozen=True, slots=True)
class AttributeRecord:
    name: str
    values: Sequence[str]
    placement: str = "before"  # Where sentences say it.


@dataclass(frozen=True, slots=True)
class CategoryRecord:
    name: str
    is_landmark: bool = False
    attributes: Sequence[AttributeRecord] = ()


@dataclass(frozen=True, slots=True)
class Problem:
    name: str
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        where = f"{self.name}, line {self.line}" if self.line else self.name
        # A file's own words may be of any length, and hold what a terminal would obey or a database refuse.
        text = f"{where}: {self.reason}"
        text = text if len(text) < 1000 else f"{text[:750]}\N{HORIZONTAL ELLIPSIS}{text[-200:]}"
        return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)


@dataclass(frozen=True, slots=True)
class Dataset:
    categories: Sequence[CategoryRecord]
    images: Iterable[ImageRecord]  # A writer goes through them once, so they can stream.
    problems: Sequence[Problem] = ()  # The entries that a reader had to leave out, and why.
