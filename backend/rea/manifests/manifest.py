"""The file: Zstandard over lines of JSON, first the categories and then an image a line."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from compression import zstd
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from rea.formats.record import CategoryRecord, Dataset, ImageRecord, RegionRecord
from rea.images.conditions import Conditions
from rea.storage.files import replacing

type Categories = Mapping[int, CategoryRecord]  # By their ids in the project.


@dataclass(frozen=True, slots=True)
class Entry:
    """An image as exports see it, and what else statistics and training need."""

    image_id: int
    record: ImageRecord
    altitude: float | None = None
    conditions: Conditions | None = None
    fingerprint: str | None = None
    held_out: bool | None = None
    denied: Sequence[RegionRecord] = ()  # A referee has said "no such object".


_CATEGORIES, _ENTRY = TypeAdapter[Categories](Categories), TypeAdapter(Entry)


@dataclass(frozen=True)
class Manifest:
    """It never changes. Every pass over it reads the file again, so its size costs no memory."""

    path: Path

    @classmethod
    def write(cls, path: Path, categories: Categories, entries: Iterable[Entry]) -> Manifest:
        with replacing(path) as unfinished, zstd.open(unfinished, "wb") as file:
            file.write(_CATEGORIES.dump_json(categories) + b"\n")
            for entry in entries:
                file.write(_ENTRY.dump_json(entry) + b"\n")
        return cls(path)

    @property
    def categories(self) -> Categories:
        with zstd.open(self.path) as file:
            return _CATEGORIES.validate_json(file.readline())

    def __iter__(self) -> Iterator[Entry]:
        with zstd.open(self.path) as file:
            file.readline()
            yield from map(_ENTRY.validate_json, file)

    def dataset(self) -> Dataset:
        return Dataset(list(self.categories.values()), (entry.record for entry in self))

    def checksum(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def without(self, image_ids: Collection[int], path: Path) -> Manifest | None:
        """A copy that lacks these images. None if it has none of them."""
        if not any(entry.image_id in image_ids for entry in self):
            return None
        return self.write(path, self.categories, (entry for entry in self if entry.image_id not in image_ids))
