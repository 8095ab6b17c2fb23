"""The parts of JSON entries that several formats share."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from rea.errors import Invalid
from rea.formats.record import Size
from rea.geometry.box import Box, Coordinate, Point
from rea.terms import Split, Status

_STATUSES = frozendict({status.value: status for status in Status})


def key_of(value: object) -> str:
    """7, 7.0 and "7" are one id."""
    if type(value) is int:
        return str(value)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def stated_status(name: object) -> Status | None:
    if name is None:
        return None
    if status := _STATUSES.get(str(name).strip().lower()):
        return status
    raise Invalid(f"Its status {str(name)[:40]!r} is none of proposed, accepted and rejected.")


def as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


type Key = Annotated[str, BeforeValidator(key_of)]
type StatedStatus = Annotated[Status, BeforeValidator(stated_status)]
type Score = Annotated[float, Field(allow_inf_nan=False)]
type Four = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
type Span = tuple[int, int]


class Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class Sized(Entry):
    width: Coordinate | None = None
    height: Coordinate | None = None

    @property
    def size(self) -> Size | None:
        return stated_size(self.width, self.height)


def stated_size(width: float | None, height: float | None) -> Size | None:
    return (round(width), round(height)) if width and height else None


def joined(spans: Sequence[Span], text: str) -> Span | None:
    """One span for words that stand together."""
    if not spans:
        return None
    start, end = min(start for start, _ in spans), max(end for _, end in spans)
    inside = range(max(start, 0), min(end, len(text)))
    has_gap = any(text[at].isalnum() and not any(a <= at < b for a, b in spans) for at in inside)
    return None if has_gap else (start, end)


def rounded(values: Sequence[float], digits: int = 3) -> list[float]:
    scale = 10.0**digits  # Three times as quick as `round` to so many digits, and never -0.
    return [round(value * scale) / scale for value in values]


def is_rectangle(ring: Sequence[Point], tolerance: float = 0.2) -> bool:
    """Whether a polygon is only a box's corners, to within so many pixels."""
    if len(ring) != 4:
        return False
    corners = Box.from_corners(ring).corners
    return all(any(abs(x - cx) + abs(y - cy) <= tolerance for x, y in ring) for cx, cy in corners)


def stated_split(name: str | None) -> Split | None:
    """An unknown one is refused. It would fall to `train`, and may have been meant for testing."""
    split = Split.named(name or "")
    if split is None and name and name.strip().lower() not in {"", "trainval"}:
        raise Invalid(f"The split {name[:40]!r} is none of train, val and test. Rename it, or leave it out.")
    return split
