"""Inserts accepted labels on images that have no work yet, with no object made for any row.

It leaves what `labels.place` would, about ten times as fast. What only searches need is derived later.
"""

from collections import Counter
from collections.abc import Sequence
from uuid import uuid7

from sqlalchemy import insert
from sqlalchemy.orm import Session

from rea.annotations import backlog
from rea.annotations.tables import Expression, Region, Source
from rea.datasets.label_file import LabelFile, expression_key, region_keys
from rea.db.columns import now
from rea.formats.record import ImageRecord
from rea.images.tables import Image
from rea.terms import Origin, Status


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
    shared = {"status": Status.ACCEPTED, "origin": Origin.IMPORT, "made_by": file.name, "created_at": now()}
    regions, expressions, counts = [], [], []
    for image, record in entries:
        ids = [uuid7() for _ in record.regions]
        for key, source_key, region in zip(ids, region_keys(record.regions), record.regions, strict=True):
            box, category_id = region.box, file.category_ids[region.category]
            regions.append(
                {
                    "id": key,
                    "image_id": image.id,
                    "source_key": source_key,
                    "score": region.score,
                    "cx": box.cx,
                    "cy": box.cy,
                    "w": box.w,
                    "h": box.h,
                    "angle": box.angle,
                    "category_id": category_id,
                    "source_category_id": category_id,
                    "source_box": box,
                    "source_outline": region.outline,
                    "is_ignore": region.is_ignore,
                    "attributes": file.attributes_of(region),
                }
            )
        for said in record.expressions:
            target_ids = [ids[place] for place in said.targets]
            expressions.append(
                {
                    "id": uuid7(),
                    "image_id": image.id,
                    "text": said.text,
                    "target_ids": target_ids,
                    "source": Source(said.text, said.target_span),
                    "source_key": expression_key(said.text, target_ids),
                }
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
    for table, rows in ((Region, regions), (Expression, expressions)):
        if rows:
            session.connection().execute(insert(table).values(shared), rows)
    backlog.add(session, [image.id for image, _ in entries])
    return counts
