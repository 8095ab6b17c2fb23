"""Turns a tally into charts. Each bar carries the search that finds what it counts."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import zip_longest

from pydantic import Field

from rea.statistics.tally import COLUMNS, EDGES, ROWS, UNKNOWN, Tally
from rea.terms import Output

type Search = dict[str, str | bool | int | float]

_MOST_WORDS = 20
# Words of grammar alone. Those of place, such as "left" and "near", are what the chart is for.
_UNTELLING = frozenset(
    {"a", "an", "and", "are", "at", "by", "from", "in", "is", "it", "its", "of", "on", "that", "the"}
    | {"this", "to", "which", "with"}
)
_IMAGES: Search = {"kind": "images"}
_OBJECTS: Search = {"kind": "regions", "status": "accepted"}
PAIRS: Search = {"kind": "pairs", "status": "accepted", "flagged": False}


class Bar(Output):
    label: str
    count: int
    described: int | None = Field(description="Of objects: how many of them an accepted sentence picks out.")
    search: Search


class Charts(Output):
    """Of accepted work. Flagged pairs and ignore regions are left out."""

    images: int
    objects: int
    described: int
    pairs: int
    mean_words: float | None
    vocabulary: int

    targets: list[Bar] = Field(description="Images, by their number of pairs.")
    size: list[Bar] = Field(description="Objects, by the side of a square of their area, in pixels.")
    rivals: list[Bar] = Field(description="Objects, by the others of their category in view.")
    category: list[Bar]
    position: list[list[Bar]] = Field(description="Objects, by their centre: rows of cells.")
    length: list[Bar] = Field(description="Pairs, by their number of words.")
    words: list[Bar] = Field(description="Pairs that hold each of the commonest words.")
    altitude: list[Bar]
    view: list[Bar]
    light: list[Bar]
    weather: list[Bar]
    scene: list[Bar]


def charts(total: Tally, category_names: Mapping[int, str]) -> Charts:
    counts = _Counts(total)
    pairs, words = total["all:pairs"], counts.of["word"]
    telling = sorted(words.keys() - _UNTELLING, key=lambda word: (-words[word], word))
    categories = [
        counts.bar("category", key, name, _OBJECTS | {"category": key})
        for key, name in category_names.items()
    ]
    return Charts(
        images=total["all:images"],
        objects=total["all:objects"],
        described=total["described all:objects"],
        pairs=pairs,
        mean_words=sum(int(n) * count for n, count in counts.of["length"].items()) / pairs if pairs else None,
        vocabulary=len(words),
        targets=counts.histogram("pairs", _IMAGES, is_whole=True),
        size=counts.histogram("size", _OBJECTS),
        rivals=counts.histogram("rivals", _OBJECTS, is_whole=True),
        category=sorted(categories, key=lambda bar: -bar.count),
        position=[[counts.cell(row, column) for column in range(COLUMNS)] for row in range(ROWS)],
        length=counts.histogram("words", PAIRS, is_whole=True),
        words=[counts.bar("word", word, word, PAIRS | {"word": word}) for word in telling[:_MOST_WORDS]],
        altitude=[
            *(bar for bar in counts.histogram("altitude", _IMAGES) if bar.count),
            *counts.unknown("altitude"),
        ],
        **{name: counts.condition(name) for name in ("view", "light", "weather", "scene")},
    )


class _Counts:
    def __init__(self, total: Tally) -> None:
        self.of = defaultdict[str, Counter[str]](Counter)
        for key, count in total.items():
            chart, _, bar = key.partition(":")
            self.of[chart][bar] = count

    def bar(self, chart: str, key: object, label: str, search: Search) -> Bar:
        described = self.of[f"described {chart}"][str(key)] if search["kind"] == "regions" else None
        return Bar(label=label, count=self.of[chart][str(key)], described=described, search=search)

    def histogram(self, chart: str, search: Search, *, is_whole: bool = False) -> list[Bar]:
        bars = []
        for place, (low, high) in enumerate(zip_longest(EDGES[chart], EDGES[chart][1:])):
            last = high - 1 if high and is_whole else high
            label = f"{low}+" if last is None else str(low) if last == low else f"{low}\N{EN DASH}{last}"
            limits = _between(chart, low if place else None, high)
            bars.append(self.bar(chart, place, label, search | limits))
        return bars

    def cell(self, row: int, column: int) -> Bar:
        def limits(axis: str, place: int, count: int) -> Search:
            return _between(axis, place / count or None, (place + 1) / count if place + 1 < count else None)

        search = _OBJECTS | limits("x", column, COLUMNS) | limits("y", row, ROWS)
        return self.bar("position", row * COLUMNS + column, f"row {row + 1}, column {column + 1}", search)

    def condition(self, name: str) -> list[Bar]:
        known = (value for value, _ in self.of[name].most_common() if value != UNKNOWN)
        bars = (self.bar(name, value, value.replace("_", "-"), _IMAGES | {name: value}) for value in known)
        return [*bars, *self.unknown(name)]

    def unknown(self, chart: str) -> list[Bar]:
        bar = self.bar(chart, UNKNOWN, "not known", _IMAGES | {chart: UNKNOWN})
        return [bar] if bar.count else []


def _between(name: str, low: float | None, high: float | None) -> Search:
    return {f"{end}_{name}": value for end, value in (("min", low), ("max", high)) if value is not None}
