"""The file: Zstandard over lines of JSON, first the categories and then an image a line."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from compression import zstd
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from pydantic import TypeAdapter

from rea.formats.record import CategoryRecord, Dataset, ImageRecord, RegionRecord
from rea.images.conditions import Conditions
from rea.language.scene import Patch
from rea.language.vocabulary import Term
from rea.storage.files import replacing, sha256_of


@dataclass(frozen=True, slots=True)
class Head:
    categories: Mapping[int, CategoryRecord]  # By their ids in the project.
    terms: Sequence[Term]  # How sentences name them.


@dataclass(frozen=True, slots=True)
class Entry:
    """An image as exports see it, and what else statistics and training need."""

    image_id: int
    record: ImageRecord
    altitude: float | None
    conditions: Conditions | None
    fingerprint: str | None
    held_out: bool | None
    patches: Sequence[Patch]
    denied: Sequence[RegionRecord]  # A referee has said "no such object".


_HEAD, _ENTRY = TypeAdapter(Head), TypeAdapter(Entry)
_IMAGE_ID = re.compile(rb'\{"image_id":(\d+)')  # How an entry's line begins.


@dataclass(frozen=True)
class Manifest:
    """It never changes. Every pass over it reads the file again, so its size costs no memory."""

    path: Path

    @classmethod
    def write(cls, path: Path, head: Head, entries: Iterable[Entry]) -> Manifest:
        return cls._of_lines(path, chain([_HEAD.dump_json(head)], map(_ENTRY.dump_json, entries)))

    @property
    def head(self) -> Head:
        with zstd.open(self.path) as file:
            return _HEAD.validate_json(file.readline())

    def __iter__(self) -> Iterator[Entry]:
        return map(_ENTRY.validate_json, islice(self._lines(), 1, None))

    def dataset(self) -> Dataset:
        return Dataset(list(self.head.categories.values()), (entry.record for entry in self))

    def checksum(self) -> str:
        return sha256_of(self.path)

    def without(self, image_ids: Collection[int], path: Path) -> Manifest | None:
        """A copy that lacks these images, for a purge. None if it has none of them."""

        def is_kept(line: bytes) -> bool:
            return not (match := _IMAGE_ID.match(line)) or int(match[1]) not in image_ids

        return (
            None if all(map(is_kept, self._lines())) else self._of_lines(path, filter(is_kept, self._lines()))
        )

    def _lines(self) -> Iterator[bytes]:
        with zstd.open(self.path) as file:
            yield from (line.removesuffix(b"\n") for line in file)

    @classmethod
    def _of_lines(cls, path: Path, lines: Iterable[bytes]) -> Manifest:
        with replacing(path) as unfinished, zstd.open(unfinished, "wb") as file:
            file.writelines(line + b"\n" for line in lines)
        return cls(path)
