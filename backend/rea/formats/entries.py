"""The parts of JSON entries that several formats share."""

from collections.abc import Sequence
from typing import Annotated, TypeForm

from msgspec import Meta, convert

from rea import limits
from rea.errors import Invalid
from rea.formats.record import Size, shared_size
from rea.geometry.box import Box, Point
from rea.terms import Split, Status

_STATUSES = frozendict({status.value: status for status in Status})


type Word = str | int | float  # An id or a name, which a file may give as a number.
type Number = Annotated[float, Meta(ge=-1e7, le=1e7)]
type Four = tuple[Number, Number, Number, Number]
type Span = tuple[int, int]


def parsed[Shape](raw: object, shape: TypeForm[Shape]) -> Shape:
    """It takes "7" for 7 and 1 for true. Call it within a collector's `entry`, which reports a fault."""
    return convert(raw, shape, strict=False)  # type: ignore[no-any-return]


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


def as_list[Item](value: Item | list[Item]) -> list[Item]:
    return value if isinstance(value, list) else [value]


def stated_size(width: float | None, height: float | None) -> Size | None:
    return shared_size(round(width), round(height)) if width and height else None


def joined(spans: Sequence[Span], text: str) -> Span | None:
    """One span for words that stand together."""
    if not spans or len(text) > limits.EXPRESSION_CHARACTERS:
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
    split = Split.named(name) if name else None
    if split is None and name and name.strip().lower() not in {"", "trainval"}:
        raise Invalid(f"The split {name[:40]!r} is none of train, val and test. Rename it, or leave it out.")
    return split
