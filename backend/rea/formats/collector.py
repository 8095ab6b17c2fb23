"""Checks what a reader finds and keeps it on disk, so that entries may come in any order and any number."""

import marshal
import weakref
from collections import Counter
from collections.abc import Collection, Generator, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import islice
from struct import Struct
from tempfile import SpooledTemporaryFile
from typing import Any

import msgspec
from pydantic import TypeAdapter, ValidationError

from rea import limits
from rea.errors import Invalid, ReaError, TooLarge, explain
from rea.formats.record import (
    AttributeRecord,
    CategoryRecord,
    Dataset,
    ExpressionRecord,
    ImageRecord,
    Problem,
    RegionRecord,
    Size,
)
from rea.formats.source import SourceFile, reason_of
from rea.geometry.box import Box, Outline
from rea.storage.files import is_disk_full
from rea.terms import Split, Status
from rea.text import Name, Sentence, fold

_MOST_PROBLEMS, _MOST_NOTES = 1000, 10
_HEADER_LINES = 100
_FARTHEST = 2e6  # Pixels.
_NAME, _SENTENCE = TypeAdapter[str](Name), TypeAdapter[str](Sentence).validator
_CHUNK = Struct("qq")  # The length of what follows, and where the page's chunk before it lies.
_NOWHERE = -1
_STATUSES = {None: None} | {status.value: status for status in Status}

type _Row = tuple[Any, ...]


@dataclass(slots=True, eq=False)
class Page:
    """One image of a label set."""

    path: str
    size: Size | None
    label_file: str
    is_complete: bool
    split: Split | None = None
    flight: str | None = None
    open_categories: Collection[str] = ()  # Those that `is_complete` does not speak for.
    other_path: str = ""  # To try if `path` names no single image.
    is_refused: bool = False
    regions: int = 0
    expressions: int = 0
    last_chunk: int = _NOWHERE  # Where its latest rows lie in the file. Each chunk points to the one before.


class Collector:
    """Once it is filled, it gives its images as records, as often as it is asked."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.problems: list[Problem] = []
        self.notes: list[str] = []  # What the reader had to decide.
        self.is_exhaustive = False  # Whether an image with no page, beside those with one, holds nothing.
        self.counts: Counter[str] = Counter()
        self._categories: dict[str, CategoryRecord] = {}  # By folded name.
        self._spellings: dict[str, str] = {}
        self._label_file = ""
        self._file = SpooledTemporaryFile(2**18)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._open: Page | None = None
        self._regions: list[_Row] = []
        self._expressions: list[_Row] = []

    @contextmanager
    def reading(self, file: SourceFile) -> Generator[None]:
        """A fault that ends the block is reported, and nothing of the file is kept."""
        outer, self._label_file, pages = self._label_file, str(file.name), len(self.pages)
        try:
            yield
        except (ReaError, OSError, UnicodeError) as error:
            if is_disk_full(error):  # It is no fault of the file's.
                raise
            self.report(reason_of(error))
            del self.pages[pages:]
        self._label_file = outer

    def entry(self, line: int | None, page: Page | None = None) -> AbstractContextManager[None]:
        """A fault that ends the block is reported, and the page is then not complete."""
        return _Entry(self, line, page)

    def rows(self, file: SourceFile) -> Iterator[tuple[int, list[str]]]:
        """Of a file with a line for each object. Counting them is far quicker than reading them."""
        most = limits.REGIONS_PER_IMAGE + _HEADER_LINES
        if file.path.stat().st_size > most and next(islice(file.lines(), most, None), None):
            raise TooLarge(f"It is over the limit of {limits.REGIONS_PER_IMAGE:,} regions an image.")
        return file.rows()

    def report(self, reason: str, line: int | None = None, page: Page | None = None) -> None:
        self.counts["problems"] += 1
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(Problem(self._label_file, reason, line))
        if page:
            page.is_complete = False

    def note(self, decision: str) -> None:
        if decision not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes.append(decision)

    def category(
        self, name: str, *, is_landmark: bool = False, attributes: Sequence[AttributeRecord] = ()
    ) -> str:
        """Its name as first spelt."""
        if name not in self._spellings:
            try:
                clean = _NAME.validate_python(name)
            except ValidationError as error:
                raise Invalid(f"Its category's name will not do: {explain(error.errors())}.") from error
            if fold(clean) not in self._categories and len(self._categories) >= limits.CATEGORIES:
                raise TooLarge(f"It is over the limit of {limits.CATEGORIES:,} categories.")
            found = self._categories.setdefault(fold(clean), CategoryRecord(clean, is_landmark, attributes))
            self._spellings[name] = found.name
        return self._spellings[name]

    def page(self, path: str, size: Size | None, *, is_complete: bool, split: Split | None = None) -> Page:
        self.pages.append(page := Page(path, size, self._label_file, is_complete, split))
        return page

    def region(
        self,
        page: Page,
        category: str | None,
        box: Box,
        *,
        key: Hashable = None,
        outline: Outline | None = None,
        is_ignore: bool = False,
        status: Status | None = None,
        score: float | None = None,
        attributes: Mapping[str, str] = frozendict(),
    ) -> None:
        """With no category it is an ignore region. Expressions name their targets by `key`."""
        if not (box.w > 0 and box.h > 0):
            raise Invalid("Its box has no width or no height.")
        if not (abs(box.cx) + abs(box.cy) + box.w + box.h < _FARTHEST and abs(box.angle) < _FARTHEST):
            raise Invalid("Its box lies far outside any image, or has a value that is not a number.")
        name, is_ignore = category and self.category(category), is_ignore or category is None
        if name == "":
            raise Invalid("It has no category.")
        page.regions += 1
        if self._has_room(page, page.regions, "regions"):
            shape = box.cx, box.cy, box.w, box.h, box.angle
            stated = status and status.value
            tags = {k: v for k, v in attributes.items() if (k + v).isprintable()} if attributes else {}
            self._regions.append((key, name, shape, outline, is_ignore, stated, score, tags))
            self.counts["ignore regions" if is_ignore else "regions"] += 1
            self.counts["turned"] += box.angle != 0
            self.counts["scored"] += score is not None

    def expression(
        self,
        page: Page,
        text: str,
        keys: Sequence[Hashable] | None,
        line: int | None = None,
        *,
        status: Status | None = None,
        span: tuple[int, int] | None = None,
    ) -> None:
        """With no `keys` its boxes are still to be found. With none in them, it has no target."""
        if len(text) > limits.EXPRESSION_CHARACTERS:
            self.report(
                f"Its sentence is over the limit of {limits.EXPRESSION_CHARACTERS:,} characters.", line
            )
            return
        try:
            clean = _SENTENCE.validate_python(text)
        except ValidationError as error:
            self.report(f"Its sentence will not do: {explain(error.errors())}.", line)
            return
        if span and not (0 <= span[0] < span[1] <= len(clean) and clean[: span[1]] == text[: span[1]]):
            span = None
        page.expressions += 1
        if self._has_room(page, page.expressions, "sentences"):
            targets = None if keys is None else tuple(dict.fromkeys(keys))
            self._expressions.append((clean, targets, status and status.value, span, self._label_file, line))
            self.counts["unplaced" if keys is None else "expressions"] += 1

    def finish(self) -> None:
        self._turn_to(None)
        self.pages = [page for page in self.pages if not page.is_refused]
        for page in self.pages:
            if page.expressions:
                regions, expressions = self._rows(page)
                places = _places(regions)
                for _, keys, _, _, self._label_file, line in expressions:
                    if lost := [key for key in keys or () if key not in places]:
                        self.report(f"Its image has no single readable box {lost[0]}.", line)
                        self.counts["expressions"] -= 1
        if unlisted := self.counts["problems"] - len(self.problems):
            self.problems.append(
                Problem(self.problems[-1].name, f"{unlisted:,} more problems are not listed.")
            )
        if self.counts["ignore regions"] and not self._categories:
            self.category("object")

    @property
    def categories(self) -> list[CategoryRecord]:
        return list(self._categories.values())

    def dataset(self) -> Dataset:
        return Dataset(self.categories, self, self.problems)

    def __iter__(self) -> Iterator[ImageRecord]:
        return map(self.record, self.pages)

    def record(self, page: Page) -> ImageRecord:
        names = [category.name for category in self._categories.values()]
        complete = [name for name in names if name not in page.open_categories] if page.is_complete else []
        regions, expressions = self._rows(page)
        places = _places(regions) if expressions else {}
        return ImageRecord(
            *(page.path, page.size, complete, page.flight, page.split),
            [
                # An ignore region holds for every category, so any will do for one that names none.
                RegionRecord(name or names[0], Box(*shape), outline, ignored, _STATUSES[status], score, tags)
                for _, name, shape, outline, ignored, status, score, tags in regions
            ],
            [
                ExpressionRecord(text, [places[key] for key in keys], _STATUSES[status], span)
                for text, keys, status, span, _, _ in expressions
                if keys is not None and all(key in places for key in keys)
            ],
            [row[0] for row in expressions if row[1] is None],
        )

    def _has_room(self, page: Page, number: int, what: str) -> bool:
        if number > limits.REGIONS_PER_IMAGE and not page.is_refused:
            page.is_refused = True
            self.report(f"{page.path} is over the limit of {limits.REGIONS_PER_IMAGE:,} {what} an image.")
        if page is not self._open:
            self._turn_to(page)
        return not page.is_refused

    def _turn_to(self, page: Page | None) -> None:
        if self._open and (self._regions or self._expressions):
            chunk = marshal.dumps((self._regions, self._expressions))
            before, self._open.last_chunk = self._open.last_chunk, self._file.seek(0, 2)
            self._file.write(_CHUNK.pack(len(chunk), before) + chunk)
        self._open, self._regions, self._expressions = page, [], []

    def _rows(self, page: Page) -> tuple[list[_Row], list[_Row]]:
        chunks, offset = [], page.last_chunk
        while offset != _NOWHERE:
            self._file.seek(offset)
            length, offset = _CHUNK.unpack(self._file.read(_CHUNK.size))
            chunks.append(marshal.loads(self._file.read(length)))
        chunks.reverse()
        return [*regions for regions, _ in chunks], [*expressions for _, expressions in chunks]


def _places(regions: Sequence[_Row]) -> dict[Hashable, int]:
    """A key that is used twice names nothing."""
    places = {row[0]: place for place, row in enumerate(regions)}
    if len(places) == len(regions):
        return places
    uses = Counter(row[0] for row in regions)
    return {key: place for key, place in places.items() if uses[key] == 1}


@dataclass(slots=True)
class _Entry(AbstractContextManager[None]):
    """A class, which is several times as quick as a generator: a file may have millions of entries."""

    into: Collector
    line: int | None
    page: Page | None

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if error is None or not isinstance(error, Invalid | msgspec.ValidationError):
            return False
        reason = str(error) if isinstance(error, Invalid) else f"{str(error).replace('`$.', '`')}."
        self.into.report(reason, self.line, self.page)
        return True
