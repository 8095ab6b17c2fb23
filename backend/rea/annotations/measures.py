"""What is derived from plain values alone, for a sheet and for labels that are inserted in bulk."""

from collections import Counter
from collections.abc import Iterable
from typing import SupportsInt

from rea.annotations.tables import MOST_RIVALS
from rea.geometry.box import Bounds, Box
from rea.language.windows import window_at
from rea.text import fold, words_of

_EDGE = 0.9999
_GOLDEN = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio.


def lot_of(expression_id: SupportsInt) -> float:
    """Ids that follow one another get lots that are evenly spread."""
    return (int(expression_id) % 2**64 * _GOLDEN % 2**64 >> 16) / 2**48


def text_key_of(text: str) -> str:
    words = fold(text).split()
    # Most sentences have no punctuation, and need no pattern to find their words.
    return f" {' '.join(words if ''.join(words).isalnum() else words_of(text))} "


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
