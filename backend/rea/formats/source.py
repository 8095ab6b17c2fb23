"""What a reader is given: label files, and a way to ask about what lies around them."""

import json
import math
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Protocol, TextIO

from rea.errors import Invalid, ReaError, TooLarge
from rea.formats.names import Format
from rea.formats.record import Size
from rea.geometry.georeference import Georeference
from rea.terms import Split

LONGEST_ENTRY = 16 * 10**6  # Characters of a line, or of one entry of a JSON list. It is held in memory.


@dataclass(frozen=True, slots=True)
class SourceFile:
    name: PurePosixPath  # Relative to what was handed over.
    path: Path

    def open(self) -> TextIO:
        with self.path.open("rb") as file:
            encoding = json.detect_encoding(file.read(4))
        return self.path.open(encoding=encoding)

    def lines(self) -> Generator[tuple[int, str]]:
        """Those that are not blank, stripped, with their numbers."""
        with self.open() as file:
            for number in count(1):
                if not (line := file.readline(LONGEST_ENTRY)):
                    return
                if len(line) == LONGEST_ENTRY:
                    raise TooLarge(f"Line {number} is over the limit of {LONGEST_ENTRY:,} characters.")
                if line := line.strip():
                    yield number, line

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each line's fields, whatever stands between them."""
        for number, line in self.lines():
            if any(fields := _fields(line)):
                yield number, fields

    @property
    def split(self) -> Split | None:
        """The one that its nearest folder names."""
        return next(filter(None, map(Split.named, reversed(self.name.parent.parts))), None)

    @property
    def stem(self) -> str:
        """Its path without the suffix, which is how it names its image."""
        return str(self.name.with_suffix(""))


class Surroundings(Protocol):
    def size_of(self, path: str, label_file: PurePosixPath) -> Size:
        """Of the upright image that a label file means. Raises `Invalid` unless there is exactly one."""

    def files_in(self, folder: PurePosixPath) -> Sequence[SourceFile]:
        """Those that are not images. The folder may lie a little above what was handed over."""

    def rasters(self) -> Sequence[tuple[str, Size, Georeference]]:
        """The georeferenced images, with their paths."""


@dataclass(frozen=True, slots=True)
class LabelSet:
    """One label file; or, where a format has a file for each image, one folder of them."""

    name: PurePosixPath
    format: Format | None  # None for a list of sentences.
    files: Sequence[SourceFile]

    @property
    def folder(self) -> PurePosixPath:
        return self.files[0].name.parent

    def nearby(self, around: Surroundings, under: str = "") -> Iterator[SourceFile]:
        """The files in its folder, and then in those above it."""
        for steps in range(4):
            yield from around.files_in(self.folder.joinpath(*[".."] * steps, under))


def number(text: str | None, what: str) -> float:
    try:
        value = float((text or "").replace(",", ".").replace("_", "?"))  # Python alone reads 1_0 as ten.
    except ValueError:
        value = math.nan
    if not abs(value) <= 1e7:
        raise Invalid(f"Its {what} must be a number, but is {repr(text[:40]) if text else 'missing'}.")
    return value


def is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?(\d++[.,]?\d*|\.\d+)(e[-+]?\d+)?", text, re.IGNORECASE) is not None


def reason_of(error: ReaError | OSError | UnicodeError) -> str:
    if isinstance(error, UnicodeError):
        return "It is not UTF-8 text. Save it as UTF-8."
    return f"{error.strerror or error}." if isinstance(error, OSError) else str(error)


def _fields(line: str) -> list[str]:
    # Commas part fields only where nothing else does: elsewhere they are decimal marks.
    line = line.replace('"', "").rstrip(",; \t")
    fields = [field.strip(",") for field in re.split(r"\s*[;|]\s*|\s+,\s+|\s+", line)]
    return fields if len(fields) > 3 or "," not in line else [field.strip() for field in line.split(",")]
