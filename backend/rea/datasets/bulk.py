"""Inserts accepted labels on images that have no work yet, with no object made for any row.

It leaves exactly what placing them on a sheet and rechecking that would.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import uuid7

from sqlalchemy import Dialect

from rea.annotations import measures, words
from rea.annotations.tables import Expression, ImageTerms, PairEntry, Region
from rea.datasets.label_file import LabelFile, region_keys
from rea.datasets.surroundings import Known
from rea.db.wholesale import Insertion, insertion
from rea.formats.record import ImageRecord, Size
from rea.language.vocabulary import Vocabulary
from rea.terms import Authorship, Origin, Status

type _Row = tuple[object, ...]

_REGION = (
    *("id", "image_id", "source_key", "category_id", "source_category_id", "source_box"),
    *("cx", "cy", "w", "h", "angle"),
    *("source_outline", "is_ignore", "score", "attributes", "is_described", "rivals"),
)
_EXPRESSION = ("id", "image_id", "text", "target_ids", "source")
_ENTRY = ("id", "image_id", "lot", "words", "targets", "text_key", "category_id", "size", "x", "y", "rivals")
_NO_TARGET = (None,) * 5


@dataclass(slots=True)
class Rows:
    """One image's."""

    regions: list[_Row]
    expressions: list[_Row]
    entries: list[_Row]
    terms: list[_Row]
    category_ids: set[int]
    described_category_ids: set[int]
    complete_category_ids: list[int]
    counts: Counter[str]

    def fit(self, vocabulary: Vocabulary) -> bool:
        """False if a sentence is about a landmark, or a category has been merged or removed meanwhile."""
        return (
            self.category_ids <= vocabulary.terms.keys() and self.described_category_ids <= vocabulary.targets
        )

    def state(self, were_complete: Iterable[int], vocabulary: Vocabulary) -> dict[str, object]:
        """The image's own columns, once it has these rows."""
        complete = {*were_complete, *self.complete_category_ids}
        return {
            "complete_category_ids": sorted(complete),
            "is_complete": bool(vocabulary.targets) and vocabulary.targets <= complete,
            "accepted_regions": len(self.regions),
            "accepted_pairs": len(self.expressions),
        }


def rows_of(project_id: int, image: Known, record: ImageRecord, file: LabelFile) -> Rows | None:
    """None if anything in it could be doubted, merged or left out."""
    image_id, size = image.id, image.size
    if not _is_plain(record, size, file):
        return None
    numbers, own_ids = _new_ids(len(record.regions) + len(record.expressions))
    ids = own_ids[: len(record.regions)]
    category_ids = [file.category_ids[region.category] for region in record.regions]
    described = {*said.targets for said in record.expressions}
    objects = {
        i: (category_ids[i], r.box.cx, r.box.cy) for i, r in enumerate(record.regions) if not r.is_ignore
    }
    rivals = dict(zip(objects, measures.rivals_among(objects.values(), *size), strict=True))

    regions: list[_Row] = []
    for i, (region, key) in enumerate(zip(record.regions, region_keys(record.regions), strict=True)):
        box, category_id, attributes = region.box, category_ids[i], file.attributes_of(region)
        regions.append(
            (
                *(ids[i], image_id, key, category_id, category_id, box),
                *(box.cx, box.cy, box.w, box.h, box.angle),
                *(region.outline, region.is_ignore, region.score, attributes),
                *(i in described, rivals.get(i, 0)),
            )
        )

    expressions: list[_Row] = []
    entries: list[_Row] = []
    text_keys = [measures.text_key_of(said.text) for said in record.expressions]
    for at, (said, text_key) in enumerate(zip(record.expressions, text_keys, strict=True), len(ids)):
        own_id, text, targets = own_ids[at], said.text, said.targets
        source = {"text": text, "target_span": said.target_span}
        expressions.append((own_id, image_id, text, [ids[i] for i in targets], source))
        of_target: _Row = _NO_TARGET
        if targets:
            box = record.regions[first := targets[0]].box
            of_target = category_ids[first], box.size, *measures.place_of(box, (0, 0, *size)), rivals[first]
        of_text = len(text.split()), len(targets), text_key
        entries.append((own_id, image_id, measures.lot_of(numbers[at]), *of_text, *of_target))

    terms: list[_Row] = [(image_id, words.terms_of(project_id, text_keys))] if text_keys else []
    counts = Counter(
        {"region": len(objects), "ignore region": len(ids) - len(objects), "expression": len(entries)}
    )
    complete = [*map(file.category_ids.__getitem__, record.complete)]
    return Rows(
        *(regions, expressions, entries, terms),
        *({*category_ids}, {category_ids[i] for i in described}, complete, counts),
    )


def _new_ids(count: int) -> tuple[range, list[str]]:
    """UUIDs in order, as numbers and as text. Objects would take ten times as long to make."""
    first = uuid7()
    start, tail = str(first)[:-8], first.int % 2**31  # Its last 32 bits are random, and must not run over.
    number = first.int - first.int % 2**32 + tail
    return range(number, number + count), [f"{start}{n:08x}" for n in range(tail, tail + count)]


def _is_plain(record: ImageRecord, size: Size, file: LabelFile) -> bool:
    regions, said = record.regions, record.expressions
    stated = {(r.status, r.score is not None) for r in regions} | {(e.status, False) for e in said}
    return (
        file.status == Status.ACCEPTED
        and all(
            file.status_of(status, is_scored=is_scored) == Status.ACCEPTED for status, is_scored in stated
        )
        and all(region.box.touches(*size) for region in regions)
        and not any(regions[place].is_ignore for expression in said for place in expression.targets)
        and len({(expression.text, frozenset(expression.targets)) for expression in said}) == len(said)
    )


def insertions(dialect: Dialect, project_id: int, file: LabelFile, images: Sequence[Rows]) -> list[Insertion]:
    """Lock the images before running them."""
    verdict = {"status": Status.ACCEPTED, "authorship": Authorship.IMPORTED}
    imported = verdict | {"origin": Origin.IMPORT, "made_by": file.name}
    unflagged = verdict | {"project_id": project_id, "is_flagged": False}
    return [
        insertion(dialect, Region, _REGION, [*rows.regions for rows in images], imported),
        insertion(dialect, Expression, _EXPRESSION, [*rows.expressions for rows in images], imported),
        insertion(dialect, PairEntry, _ENTRY, [*rows.entries for rows in images], unflagged),
        insertion(dialect, ImageTerms, ("image_id", "terms"), [*rows.terms for rows in images]),
    ]
