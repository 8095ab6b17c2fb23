"""Puts one image's imported labels on its sheet, around the work that is there."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Presence, Region, Source
from rea.drafts import redundancy
from rea.errors import ReaError
from rea.formats.record import ExpressionRecord, ImageRecord, RegionRecord
from rea.geometry.overlap import overlaps
from rea.images import service as images
from rea.images.tables import Drafting
from rea.projects.tables import Project
from rea.terms import Origin, Status
from rea.text import digest, fold

_SAME_LABEL = 0.8  # IoU at which a box of the same category is another version of one that is here.


@dataclass(frozen=True, slots=True)
class LabelFile:
    name: str
    category_ids: Mapping[str, int]  # By the file's names.
    attributes: Mapping[str, Mapping[str, Sequence[str]]]  # The values that each category allows.
    status: Status  # Of labels that do not state their own. `proposed` also overrules `accepted`.

    def attributes_of(self, record: RegionRecord) -> dict[str, str]:
        allowed = self.attributes[record.category]
        return {name: value for name, value in record.attributes.items() if value in allowed.get(name, ())}


def place_all(
    session: Session, project: Project, records: Sequence[tuple[int, ImageRecord]], file: LabelFile
) -> list[Counter[str] | ReaError]:
    return [place(Sheet.load(session, image_id, lock=True), record, file) for image_id, record in records]


def place(sheet: Sheet, record: ImageRecord, file: LabelFile) -> Counter[str]:
    """The sheet must be locked. Counts the regions and expressions that are new, and those off the image."""
    image, counts = sheet.image, Counter[str]()
    key = digest(
        record.complete, record.flight, record.split, record.regions, record.expressions, file.status
    )
    if key in image.label_keys:
        return counts
    image.label_keys = [*image.label_keys, key]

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

    _place_flight(sheet, record)
    image.drafting = Drafting.WAITING  # The new regions need colours and sentences.
    recheck(sheet)
    return counts


def _place_regions(
    sheet: Sheet, records: Sequence[RegionRecord], file: LabelFile, counts: Counter[str]
) -> list[Region | None]:
    """The region that stands for each record: one that was here already, a new one, or none."""
    here = [region for region in sheet.regions.values() if not region.is_draft]
    by_key = {region.source_key: region for region in here}
    repeats: Counter[str] = Counter()
    keys = []
    for record in records:
        # By content: files are renumbered freely, and two files use the same numbers.
        content = digest(fold(record.category), record.box.rounded(), record.is_ignore)
        keys.append(f"{content}-{repeats[content]}")
        repeats[content] += 1
    placed = [by_key.get(key) for key in keys]

    claimed = set(placed)
    spare = [region for region in here if region not in claimed and region.presence == Presence.LIVE]
    boxes = [record.box for record in records]
    for others in ([region.box for region in spare], [region.source_box for region in spare]):
        for i, j, _ in overlaps(boxes, others, _SAME_LABEL):
            kin, record = spare[j], records[i]
            is_alike = file.category_ids[record.category] in {kin.category_id, kin.source_category_id}
            if placed[i] is None and kin not in claimed and is_alike and kin.is_ignore == record.is_ignore:
                placed[i] = kin
                claimed.add(kin)

    for i, (record, key) in enumerate(zip(records, keys, strict=True)):
        status, region = _status(record.status, file, is_scored=record.score is not None), placed[i]
        if not record.box.touches(sheet.image.width, sheet.image.height):
            counts["outside"] += 1
            continue
        if region is None:
            placed[i] = region = Region(origin=Origin.IMPORT, category_id=file.category_ids[record.category])
            region.source_category_id = region.category_id
            sheet.add(region)
            counts["ignore region" if record.is_ignore else "region"] += 1
        elif (
            region.touched
            or region.merged_into
            or (region.status == Status.ACCEPTED and status != Status.ACCEPTED)
        ):
            continue
        region.status, region.made_by, region.source_key = status, file.name, key
        region.box = region.source_box = record.box
        region.source_outline, region.is_ignore, region.score = record.outline, record.is_ignore, record.score
        region.attributes = file.attributes_of(record)
    return placed


def _place_expression(
    sheet: Sheet, record: ExpressionRecord, targets: Sequence[Region], file: LabelFile
) -> bool:
    """Whether it is new."""
    target_ids = [sheet.keeper_of(target.id) for target in targets]
    key = digest(record.text, sorted(target.id for target in targets))
    status = _status(
        record.status, file, is_scored=any(target.status == Status.PROPOSED for target in targets)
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


def _place_flight(sheet: Sheet, record: ImageRecord) -> None:
    """A flight has one split, so a folder whose images state several becomes several flights."""
    image = sheet.image
    if record.flight is not None:
        image.flight = images.flight(sheet.session, image.project_id, record.flight, record.split)
    if record.split not in {None, image.flight.split}:
        name = f"{image.flight.name} ({record.split})".strip()
        image.flight = images.flight(sheet.session, image.project_id, name, record.split)


def _status(stated: Status | None, file: LabelFile, *, is_scored: bool) -> Status:
    if stated is None:
        return Status.PROPOSED if is_scored else file.status
    return file.status if stated == Status.ACCEPTED else stated
