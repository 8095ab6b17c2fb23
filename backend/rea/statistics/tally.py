"""Counts one image into the bars of every chart. Tallies add up, so a project's is the sum of its images'."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from rea.geometry.box import Box
from rea.images.conditions import Conditions
from rea.text import words_of

type Tally = Counter[str]  # By "chart:bar".

# Where each bar begins. The first takes all below it too, and the last all above.
EDGES = frozendict(
    pairs=(0, 1, 2, 3, 5, 8, 12, 16, 20, 30, 50, 100),
    size=(0, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512),
    words=(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 25, 30),
    rivals=(0, 1, 2, 3, 5, 10, 20, 50),
    altitude=(0, 20, 40, 60, 80, 100, 150, 300),
)
COLUMNS, ROWS = 16, 8  # Of the heat map. Powers of two, so that the edges of its cells are exact.
UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Object:
    category_id: int
    box: Box
    is_described: bool
    rivals: int | None = None  # Where it is not known, the picture's other objects of its category.


@dataclass(frozen=True, slots=True)
class Picture:
    """An image with its accepted work."""

    width: int
    height: int
    altitude: float | None
    conditions: Conditions | None
    objects: Sequence[Object]
    sentences: Sequence[str]
    judged_at: Sequence[datetime] = ()  # Of the sentences that a referee accepted. In UTC.


def tally(picture: Picture) -> Tally:
    return Counter([*_of_image(picture), *_of_objects(picture), *_of_sentences(picture)])


def _of_image(picture: Picture) -> Iterator[str]:
    yield "all:images"
    yield _bar("pairs", len(picture.sentences))
    yield f"altitude:{UNKNOWN}" if picture.altitude is None else _bar("altitude", picture.altitude)
    for name, value in asdict(picture.conditions or Conditions()).items():
        yield f"{name}:{value or UNKNOWN}"


def _of_objects(picture: Picture) -> Iterator[str]:
    alike = Counter(found.category_id for found in picture.objects)
    for found in picture.objects:
        bars = (
            "all:objects",
            f"category:{found.category_id}",
            _bar("size", found.box.size),
            _bar("rivals", alike[found.category_id] - 1 if found.rivals is None else found.rivals),
            f"position:{_cell(found.box, picture)}",
        )
        yield from bars
        if found.is_described:
            yield from (f"described {bar}" for bar in bars)


def _of_sentences(picture: Picture) -> Iterator[str]:
    for sentence in picture.sentences:
        length = len(sentence.split())
        yield from ("all:pairs", _bar("words", length), f"length:{length}")
        yield from (f"word:{word}" for word in set(words_of(sentence)))
    # By the quarter hour, so that they can be summed into the days of any time zone.
    yield from (f"quarter:{int(moment.timestamp()) // 900}" for moment in picture.judged_at)


def _bar(chart: str, value: float) -> str:
    return f"{chart}:{max(bisect_right(EDGES[chart], value) - 1, 0)}"


def _cell(box: Box, picture: Picture) -> int:
    """Row by row. A centre that lies past the border counts as on it."""
    column = min(max(int(box.cx / picture.width * COLUMNS), 0), COLUMNS - 1)
    row = min(max(int(box.cy / picture.height * ROWS), 0), ROWS - 1)
    return row * COLUMNS + column
