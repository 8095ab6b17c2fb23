"""What an import knows of a label file, and the keys by which it knows its labels again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

import msgspec

from rea.formats.record import ImageRecord, RegionRecord
from rea.terms import Status
from rea.text import fold


@dataclass(frozen=True, slots=True)
class LabelFile:
    name: str
    category_ids: Mapping[str, int]  # By the file's names.
    attributes: Mapping[str, Mapping[str, Sequence[str]]]  # The values that each category allows.
    status: Status  # Of labels that do not state their own. `proposed` also overrules `accepted`.

    def status_of(self, stated: Status | None, *, is_scored: bool) -> Status:
        if stated is None:
            return Status.PROPOSED if is_scored else self.status
        return self.status if stated == Status.ACCEPTED else stated

    def attributes_of(self, record: RegionRecord) -> dict[str, str]:
        if not (allowed := self.attributes[record.category]):
            return {}
        return {name: value for name, value in record.attributes.items() if value in allowed.get(name, ())}

    def key_of(self, record: ImageRecord) -> str:
        """For all that it says of one image."""
        said = record.complete, record.flight, record.split, record.regions, record.expressions, self.status
        return sha256(msgspec.msgpack.encode(said)).hexdigest()[:24]


def region_keys(records: Iterable[RegionRecord]) -> list[str]:
    """By content: files are renumbered freely, and two files use the same numbers."""
    keys, repeats = [], dict[str, int]()
    for record in records:
        box = record.box
        shape = f"{box.cx:z.2f} {box.cy:z.2f} {box.w:.2f} {box.h:.2f} {box.angle:z.2f}"
        content = f"{fold(record.category)} {shape} {record.is_ignore:d}"
        repeats[content] = number = repeats.get(content, 0) + 1
        keys.append(f"{content} {number}")
    return keys
