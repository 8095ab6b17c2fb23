"""Puts imported labels on their images, around the work that is there."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Presence, Region, Source
from rea.datasets import bulk
from rea.datasets.label_file import LabelFile, expression_key, region_keys
from rea.drafts import redundancy
from rea.formats.record import ExpressionRecord, ImageRecord, RegionRecord
from rea.geometry.overlap import overlaps
from rea.images import service as images
from rea.images.tables import Drafting, Image
from rea.projects import service as projects
from rea.projects.tables import Project
from rea.terms import Origin, Status

# IoU at which a box is another version of one that is here: of its own category, and of any.
_SAME_LABEL, _SAME_BOX = 0.8, 0.95


def place_all(
    session: Session, project: Project, records: Sequence[tuple[int, ImageRecord]], file: LabelFile
) -> list[Counter[str]]:
    """For each image, counts what is new and the boxes that lie off it. Lock the project first."""
    image_ids = [image_id for image_id, _ in records]
    locking = select(Image).where(Image.id.in_(image_ids)).order_by(Image.id)
    locked = {row.id: row for row in session.scalars(locking.with_for_update(key_share=True, of=Image))}
    worked_on = {
        *session.scalars(select(table.image_id).where(table.image_id.in_(image_ids)).distinct())
        for table in (Region, Expression)
    }
    worked_on |= {image_id for image_id, uses in Counter(image_ids).items() if uses > 1}
    outcomes = [Counter[str]() for _ in records]
    fresh = {}
    for place, (image_id, record) in enumerate(records):
        image, key = locked.get(image_id), file.key_of(record)  # It may have been deleted meanwhile.
        if image is None or key in image.label_keys:
            continue
        if image_id not in worked_on and bulk.suits(image, record, file):
            fresh[place] = image, record
        else:
            outcomes[place] = _place(Sheet.load(session, image_id, lock=True), record, file)
        image.label_keys = [*image.label_keys, key]
        image.drafting = Drafting.WAITING  # The new regions need colours and sentences.
        _place_flight(session, image, record)
    targets = projects.vocabulary(session, project.id).targets
    for place, counts in zip(fresh, bulk.insert_all(session, [*fresh.values()], file, targets), strict=True):
        outcomes[place] = counts
    return outcomes


def _place(sheet: Sheet, record: ImageRecord, file: LabelFile) -> Counter[str]:
    image, counts = sheet.image, Counter[str]()
    regions = _place_regions(sheet, record.regions, file, counts)
    for expression in record.expressions:
        targets = [regions[index] for index in expression.targets]
        if None not in targets:
            counts["expression"] += _place_expression(sheet, expression, [t for t in targets if t], file)

    redundancy.merge_predictions(sheet)
    sheet.replace_drafts_under(region for region in regions if region and region.presence == Presence.LIVE)
    undecided = {
        r.category_id
        for r in sheet.standing_regions
        if r.status == Status.PROPOSED and r.origin == Origin.IMPORT
    }
    complete = {file.category_ids[name] for name in record.complete} - undecided
    if file.status == Status.ACCEPTED and not counts["outside"]:
        image.complete_category_ids = sorted({*image.complete_category_ids, *complete})
        sheet.replace(draft for draft in sheet.replaceable_regions() if draft.category_id in complete)

    recheck(sheet)
    return counts


def _place_regions(
    sheet: Sheet, records: Sequence[RegionRecord], file: LabelFile, counts: Counter[str]
) -> list[Region | None]:
    """The region that stands for each record: one that was here already, a new one, or none."""
    here = [region for region in sheet.regions.values() if not region.is_draft]
    by_key = {region.source_key: region for region in here}
    keys = region_keys(records)
    placed = [by_key.get(key) for key in keys]

    claimed = set(placed)
    spare = [region for region in here if region not in claimed and region.presence == Presence.LIVE]
    boxes = [record.box for record in records]
    for others in ([region.box for region in spare], [region.source_box for region in spare]):
        for i, j, iou in overlaps(boxes, others, _SAME_LABEL):
            kin, record = spare[j], records[i]
            is_alike = file.category_ids[record.category] in {kin.category_id, kin.source_category_id}
            is_alike |= iou >= _SAME_BOX and record.score is None
            if placed[i] is None and kin not in claimed and is_alike and kin.is_ignore == record.is_ignore:
                placed[i] = kin
                claimed.add(kin)

    for i, (record, key) in enumerate(zip(records, keys, strict=True)):
        status, region = file.status_of(record.status, is_scored=record.score is not None), placed[i]
        if not record.box.touches(sheet.image.width, sheet.image.height):
            counts["outside"] += 1
            continue
        if region is None:
            placed[i] = region = Region(origin=Origin.IMPORT)
            sheet.add(region)
            counts["ignore region" if record.is_ignore else "region"] += 1
        elif (
            region.touched
            or region.merged_into
            or (region.status == Status.ACCEPTED and status != Status.ACCEPTED)
        ):
            continue
        region.status, region.made_by, region.source_key = status, file.name, key
        region.category_id = region.source_category_id = file.category_ids[record.category]
        region.box = region.source_box = record.box
        region.source_outline, region.is_ignore, region.score = record.outline, record.is_ignore, record.score
        region.attributes = file.attributes_of(record)
    return placed


def _place_expression(
    sheet: Sheet, record: ExpressionRecord, targets: Sequence[Region], file: LabelFile
) -> bool:
    """Whether it is new."""
    target_ids = [sheet.keeper_of(target.id) for target in targets]
    key = expression_key(record.text, (target.id for target in targets))
    status = file.status_of(
        record.status, is_scored=any(target.status == Status.PROPOSED for target in targets)
    )
    for expression in sheet.expressions.values():
        if expression.source_key == key or (
            expression.text == record.text and {*expression.target_ids} == {*target_ids}
        ):
            if expression.is_draft:
                sheet.replace([expression])
                continue
            if not expression.touched and expression.status == Status.PROPOSED:
                expression.status = status
            return False
    sheet.add(
        Expression(
            origin=Origin.IMPORT,
            made_by=file.name,
            status=status,
            text=record.text,
            target_ids=target_ids,
            source=Source(record.text, record.target_span),
            source_key=key,
        )
    )
    return True


def _place_flight(session: Session, image: Image, record: ImageRecord) -> None:
    """A flight has one split, so a folder whose images state several becomes several flights."""
    if record.flight not in {None, image.flight.name}:
        image.flight = images.flight(session, image.project_id, record.flight or "", record.split)
    if record.split not in {None, image.flight.split}:
        name = f"{image.flight.name} ({record.split})".strip()
        image.flight = images.flight(session, image.project_id, name, record.split)
    elif record.split:
        images.state_split(image.flight, record.split)
