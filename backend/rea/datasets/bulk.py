"""Inserts accepted labels on images that have no work yet, with no object made for any row.

It leaves what placing them on a sheet would. What only searches need is derived later.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from uuid import UUID, uuid7

from sqlalchemy import ColumnDefault, FromClause
from sqlalchemy.orm import Session

from rea.annotations import backlog
from rea.annotations.tables import Expression, Region, Source
from rea.datasets.label_file import LabelFile, expression_key, region_keys
from rea.formats.record import ImageRecord
from rea.images.tables import Image
from rea.terms import Origin, Status

_REGION = (
    *("id", "image_id", "source_key", "category_id", "source_category_id", "source_box"),
    *("cx", "cy", "w", "h", "angle"),
    *("source_outline", "is_ignore", "score", "attributes"),
)
_EXPRESSION = ("id", "image_id", "source_key", "text", "target_ids", "source")


def suits(image: Image, record: ImageRecord, file: LabelFile) -> bool:
    """Whether nothing in it could be doubted, merged or left out."""
    regions, said = record.regions, record.expressions
    return (
        all(file.status_of(r.status, is_scored=r.score is not None) == Status.ACCEPTED for r in regions)
        and all(region.box.touches(image.width, image.height) for region in regions)
        and all(file.status_of(expression.status, is_scored=False) == Status.ACCEPTED for expression in said)
        and not any(regions[place].is_ignore for expression in said for place in expression.targets)
        and len({(expression.text, frozenset(expression.targets)) for expression in said}) == len(said)
        and file.status == Status.ACCEPTED
    )


def insert_all(
    session: Session, entries: Sequence[tuple[Image, ImageRecord]], file: LabelFile, targets: frozenset[int]
) -> list[Counter[str]]:
    """The images must be locked. `targets` are the categories in which one must be complete."""
    regions: list[tuple[object, ...]] = []
    expressions: list[tuple[object, ...]] = []
    counts = []
    new_ids = (
        UUID(int=number) for number in count(uuid7().int)
    )  # In order, as `uuid7` gives them, and quicker.
    for image, record in entries:
        image_id, ids = image.id, [next(new_ids) for _ in record.regions]
        for key, source_key, region in zip(ids, region_keys(record.regions), record.regions, strict=True):
            box, category_id = region.box, file.category_ids[region.category]
            regions.append(
                (
                    *(key, image_id, source_key, category_id, category_id, box),
                    *(box.cx, box.cy, box.w, box.h, box.angle),
                    *(region.outline, region.is_ignore, region.score, file.attributes_of(region)),
                )
            )
        for said in record.expressions:
            target_ids, source = [ids[place] for place in said.targets], Source(said.text, said.target_span)
            expressions.append(
                (
                    next(new_ids),
                    image_id,
                    expression_key(said.text, target_ids),
                    said.text,
                    target_ids,
                    source,
                )
            )
        complete = {*image.complete_category_ids, *(file.category_ids[name] for name in record.complete)}
        image.complete_category_ids, image.is_complete = (
            sorted(complete),
            bool(targets) and targets <= complete,
        )
        image.accepted_regions, image.accepted_pairs = len(ids), len(record.expressions)
        image.revision += 1
        ignored = sum(region.is_ignore for region in record.regions)
        counts.append(
            Counter(
                {
                    "region": len(ids) - ignored,
                    "ignore region": ignored,
                    "expression": len(record.expressions),
                }
            )
        )
    shared = {"status": Status.ACCEPTED, "origin": Origin.IMPORT, "made_by": file.name}
    _insert(session, Region.__table__, _REGION, regions, shared)
    _insert(session, Expression.__table__, _EXPRESSION, expressions, shared)
    backlog.add(session, [image.id for image, _ in entries])
    return counts


def _insert(
    session: Session,
    table: FromClause,
    names: Sequence[str],
    rows: Sequence[tuple[object, ...]],
    shared: Mapping[str, object],
) -> None:
    """Converts what all rows share, defaults too, only once. SQLAlchemy would do it for every row."""
    if not rows:
        return
    connection = session.connection()
    dialect = connection.dialect

    def stored(name: str, values: Sequence[object]) -> Sequence[object]:
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        return [*map(convert, values)] if convert else values

    defaults = {
        column.name: default.arg(None) if callable(default.arg) else default.arg
        for column in table.c
        if isinstance(default := getattr(column, "default", None), ColumnDefault) and column.name not in names
    }
    columns = {
        name: stored(name, values) for name, values in zip(names, zip(*rows, strict=True), strict=True)
    }
    columns |= {name: [*stored(name, [value])] * len(rows) for name, value in {**defaults, **shared}.items()}
    listed = ", ".join(map(dialect.identifier_preparer.quote, columns))
    marks = ", ".join(["?" if dialect.positional else "%s"] * len(columns))
    connection.exec_driver_sql(
        f"INSERT INTO {table.description} ({listed}) VALUES ({marks})", [*zip(*columns.values(), strict=True)]
    )
