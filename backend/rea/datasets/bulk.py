"""Inserts accepted labels on images that have no work yet, with no object made for any row.

It leaves exactly what placing them on a sheet and rechecking that would.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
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

    category_ids: set[int]
    described_category_ids: set[int]
    complete_category_ids: list[int]
    counts: Counter[str]  # Of what is new, by its noun.
    regions: list[_Row] = field(default_factory=list)
    expressions: list[_Row] = field(default_factory=list)
    entries: list[_Row] = field(default_factory=list)
    terms: list[_Row] = field(default_factory=list)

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
    if not _is_plain(record, image.size, file):
        return None
    regions, said = record.regions, record.expressions
    numbers, ids = _new_ids(len(regions) + len(said))  # The regions' first.
    category_ids = [file.category_ids[region.category] for region in regions]
    described = {*expression.targets for expression in said}
    objects = {i: (category_ids[i], r.box.cx, r.box.cy) for i, r in enumerate(regions) if not r.is_ignore}
    rivals = dict(zip(objects, measures.rivals_among(objects.values(), *image.size), strict=True))
    rows = Rows(
        {*category_ids},
        {category_ids[i] for i in described},
        [file.category_ids[name] for name in record.complete],
        Counter(
            {"region": len(objects), "ignore region": len(regions) - len(objects), "expression": len(said)}
        ),
    )

    for i, (region, key) in enumerate(zip(regions, region_keys(regions), strict=True)):
        box, category_id = region.box, category_ids[i]
        rows.regions.append(
            (
                *(ids[i], image.id, key, category_id, category_id, box),
                *(box.cx, box.cy, box.w, box.h, box.angle),
                *(region.outline, region.is_ignore, region.score, file.attributes_of(region)),
                *(i in described, rivals.get(i, 0)),
            )
        )

    frame, text_keys = (0, 0, *image.size), [measures.text_key_of(expression.text) for expression in said]
    for at, (expression, text_key) in enumerate(zip(said, text_keys, strict=True), len(regions)):
        text, targets = expression.text, expression.targets
        source = {"text": text, "target_span": expression.target_span}  # A `Source`, less its defaults.
        rows.expressions.append((ids[at], image.id, text, [ids[i] for i in targets], source))
        of_target: _Row = _NO_TARGET
        if targets:
            box = regions[first := targets[0]].box
            of_target = category_ids[first], box.size, *measures.place_of(box, frame), rivals[first]
        of_text = len(text.split()), len(targets), text_key
        rows.entries.append((ids[at], image.id, measures.lot_of(numbers[at]), *of_text, *of_target))
    if text_keys:
        rows.terms.append((image.id, words.terms_of(project_id, text_keys)))
    return rows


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
