"""What is derived from plain values alone, for a sheet and for labels that are inserted in bulk."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from uuid import UUID

from rea.annotations.tables import MOST_RIVALS
from rea.geometry.box import Bounds, Box
from rea.language.windows import window_at
from rea.text import words_of

_EDGE = 0.9999


def lot_of(expression_id: UUID) -> float:
    return int.from_bytes(sha256(expression_id.bytes).digest()[:6]) / 2**48


def text_key_of(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def place_of(box: Box, frame: Bounds) -> tuple[float, float]:
    """Its centre, from 0 up to 1 across and down the frame."""
    left, top, right, bottom = frame
    x, y = (box.cx - left) / (right - left), (box.cy - top) / (bottom - top)
    return min(max(x, 0), _EDGE), min(max(y, 0), _EDGE)


def rivals_among(objects: Iterable[tuple[int, float, float]], width: int, height: int) -> list[int]:
    """For each category and centre, how many others of that category its window has."""
    crowds = [(category_id, window_at(x, y, width, height)) for category_id, x, y in objects]
    sizes = Counter(crowds)
    return [min(sizes[crowd] - 1, MOST_RIVALS) for crowd in crowds]
