"""What a search can ask, and the same in SQL. A range holds its `min_` and leaves out its `max_`."""

import unicodedata
from collections.abc import Iterator
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AwareDatetime, Field, FiniteFloat
from pydantic_core import to_json
from sqlalchemy import (
    ColumnElement,
    SQLColumnExpression,
    Text,
    false,
    literal_column,
    or_,
    select,
    type_coerce,
)

from rea.annotations.tables import PairEntry, Presence, Region
from rea.images.conditions import Condition
from rea.images.tables import Flight, Image
from rea.terms import Authorship, Id, Input, Split, Status
from rea.text import Name, Sentence, fold, words_of

type Clauses = Iterator[ColumnElement[bool]]
type Edge = Annotated[FiniteFloat, Field(ge=-1e9, le=1e9)] | None

UNKNOWN = "unknown"
_CONDITIONS: tuple[Condition, ...] = "view", "scene", "light", "weather"


class _OfImages(Input):
    split: Split | None = None
    flight: Id | None = None
    complete: bool | None = None
    view: Name | None = Field(default=None, description="Like the other conditions, it may be `unknown`.")
    scene: Name | None = None
    light: Name | None = None
    weather: Name | None = None
    altitude: Literal["unknown"] | None = None
    min_altitude: Edge = None
    max_altitude: Edge = None
    pitch: Literal["unknown"] | None = None
    min_pitch: Edge = None
    max_pitch: Edge = None
    min_pairs: Edge = Field(default=None, description="The image's accepted pairs.")
    max_pairs: Edge = None

    def on_images(self) -> Clauses:
        if self.split:
            yield Image.flight_id.in_(select(Flight.id).where(Flight.split == self.split))
        yield from _equal(Image.flight_id, self.flight)
        yield from _equal(Image.is_complete, self.complete)
        yield from (_has(name, value) for name in _CONDITIONS if (value := getattr(self, name)))
        if self.altitude:
            yield Image.altitude.is_(None)
        if self.pitch:
            yield Image.pitch.is_(None)
        yield from _between(Image.altitude, self.min_altitude, self.max_altitude)
        yield from _between(Image.pitch, self.min_pitch, self.max_pitch)
        yield from _between(Image.accepted_pairs, self.min_pairs, self.max_pairs)


class ImageFilter(_OfImages):
    text: Sentence | None = Field(default=None, description="Any part of its name.")

    def on_images(self) -> Clauses:
        yield from super().on_images()
        if self.text:
            yield Image.export_key.contains(fold(self.text), autoescape=True)


class _OfAnnotations(_OfImages):
    status: Status | None = None
    category: Id | None = None
    authorship: Authorship | None = None
    referee: UUID | None = Field(default=None, description="Who last judged it.")
    since: AwareDatetime | None = Field(default=None, description="When it was last judged.")
    until: AwareDatetime | None = None
    min_confidence: Edge = Field(default=None, description="Of a region, its score.")
    max_confidence: Edge = None
    min_size: Edge = Field(default=None, description="In pixels: the side of a square of the box's area.")
    max_size: Edge = None
    min_x: Edge = Field(default=None, description="The box's centre, from 0 to 1 across the image.")
    max_x: Edge = None
    min_y: Edge = None
    max_y: Edge = None
    min_rivals: Edge = Field(default=None, description="Other regions of its category, counted up to 50.")
    max_rivals: Edge = None

    def _on(self, table: type[PairEntry | Region]) -> Clauses:
        yield from _equal(table.status, self.status)
        yield from _equal(table.category_id, self.category)
        yield from _equal(table.authorship, self.authorship)
        yield from _equal(table.judged_by, self.referee)
        yield from _between(table.judged_at, self.since, self.until)
        yield from _between(table.rivals, self.min_rivals, self.max_rivals)


class PairFilter(_OfAnnotations):
    """A pair's category, size, place and rivals are those of its first target."""

    text: Sentence | None = Field(default=None, description="Words in this order. The last may be cut short.")
    word: Sentence | None = Field(default=None, description="One whole word.")
    flagged: bool | None = None
    min_words: Edge = None
    max_words: Edge = None
    min_targets: Edge = None
    max_targets: Edge = None

    def on_pairs(self) -> Clauses:
        yield from self._on(PairEntry)
        if self.status not in {None, Status.ACCEPTED}:  # In the very words of an index, for SQLite's sake.
            yield PairEntry.status != literal_column("'accepted'")
        yield from _equal(PairEntry.is_flagged, self.flagged)
        yield from _between(PairEntry.confidence, self.min_confidence, self.max_confidence)
        yield from _between(PairEntry.size, self.min_size, self.max_size)
        yield from _across(PairEntry.x, self.min_x, self.max_x)
        yield from _across(PairEntry.y, self.min_y, self.max_y)
        yield from _between(PairEntry.words, self.min_words, self.max_words)
        yield from _between(PairEntry.targets, self.min_targets, self.max_targets)
        yield from (
            PairEntry.text_key.contains(one, autoescape=True) if one else false() for one in self.patterns
        )

    @property
    def patterns(self) -> list[str]:
        asked = (self.text, False), (self.word, True)
        return [_pattern(text, whole=whole) for text, whole in asked if text]


class RegionFilter(_OfAnnotations):
    described: bool | None = Field(default=None, description="By an accepted sentence with no flag.")
    needs_sentence: bool | None = Field(default=None, description="In the writing queue.")

    def on_regions(self) -> Clauses:
        """Join their images."""
        yield (Region.presence == Presence.LIVE) & ~Region.is_ignore
        yield from self._on(Region)
        yield from _equal(Region.is_described, self.described)
        yield from _equal(Region.needs_sentence, self.needs_sentence)
        yield from _between(Region.score, self.min_confidence, self.max_confidence)
        areas = (None if size is None else size * abs(size) for size in (self.min_size, self.max_size))
        yield from _between(Region.w * Region.h, *areas)
        yield from _across(Region.cx / Image.width, self.min_x, self.max_x)
        yield from _across(Region.cy / Image.height, self.min_y, self.max_y)


def _equal(column: SQLColumnExpression[Any], value: object) -> Clauses:
    if value is not None:
        yield column == value


def _between(column: SQLColumnExpression[Any], least: object, past: object) -> Clauses:
    if least is not None:
        yield column >= least
    if past is not None:
        yield column < past


def _across(share: SQLColumnExpression[Any], least: float | None, past: float | None) -> Clauses:
    """A centre that lies past the border counts as on it."""
    yield from _between(share, least or None, None if past == 1 else past)


def _pattern(text: str, *, whole: bool) -> str:
    """As it stands in an entry's `text_key`. Empty where the text has no words."""
    words = " ".join(words_of(text))
    if not words:
        return ""
    # "red" must not find "covered". But Chinese and Japanese have no spaces to show where a word begins.
    is_spaced = whole or unicodedata.east_asian_width(words[0]) != "W"
    return " " * is_spaced + words + " " * whole


def _has(name: Condition, value: str) -> ColumnElement[bool]:
    """Both columns are compact JSON, in which a quoted name and its value can be found as text."""
    drafted, corrected = (
        type_coerce(c, Text) for c in (Image.drafted_conditions, Image.corrected_conditions)
    )
    entry = f'"{name}":{to_json(None if value == UNKNOWN else value).decode()}'
    as_drafted = drafted.contains(entry, autoescape=True)
    if value == UNKNOWN:
        as_drafted |= drafted.is_(None)
    return or_(corrected.contains(entry, autoescape=True), ~corrected.contains(f'"{name}":') & as_drafted)
