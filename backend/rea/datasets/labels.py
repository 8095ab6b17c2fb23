"""Puts imported labels on their images, around the work that is there."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy.orm import Session

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Presence, Region, Source
from rea.datasets.label_file import LabelFile, region_keys
from rea.datasets.surroundings import Known
from rea.db.database import require
from rea.drafts import redundancy
from rea.errors import NotFound
from rea.formats.collector import Page
from rea.formats.record import ExpressionRecord, ImageRecord, RegionRecord
from rea.geometry.box import Box
from rea.geometry.overlap import overlaps
from rea.images import service as images
from rea.images.tables import Drafting, Flight
from rea.terms import Origin, Split, Status

_SAME_LABEL = 0.8  # IoU at which a box of the same category is another version of one that is here.
# Pixels that a format may move an edge by. A box so near is the same, whatever its category.
_ROUNDING = 1.01
_NEAR = 0.3  # The IoU that a small box keeps through that.


@dataclass(slots=True)
class Arrival:
    """What a file says of one image."""

    page: Page
    image: Known
    record: ImageRecord
    key: str
    outcome: Counter[str] = field(
        default_factory=Counter
    )  # What is new, and the boxes that lie off the image.


def place(session: Session, arrival: Arrival, file: LabelFile) -> None:
    """Lock the project first."""
    try:
        sheet = Sheet.load(session, arrival.image.id, lock=True)
    except NotFound:  # It has been deleted meanwhile.
        return
    image, record = sheet.image, arrival.record
    if arrival.key not in image.label_keys:
        image.flight = flight_for(session, image.flight_id, record.flight, record.split)
        image.label_keys = [*image.label_keys, arrival.key]
        image.drafting = Drafting.WAITING  # The new regions need colours and sentences.
        arrival.outcome = _place(sheet, record, file)


def _place(sheet: Sheet, record: ImageRecord, file: LabelFile) -> Counter[str]:
    image, counts = sheet.image, Counter[str]()
    regions = _place_regions(sheet, record, file, counts)
    counts["expression"] = _place_expressions(sheet, record.expressions, regions, file)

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
    sheet: Sheet, image: ImageRecord, file: LabelFile, counts: Counter[str]
) -> list[Region | None]:
    """The region that stands for each record: one that was here already, a new one, or none."""
    keys = region_keys(image.regions)
    placed = _kin(sheet, image.regions, keys, file)
    for i, (record, key) in enumerate(zip(image.regions, keys, strict=True)):
        status, region = file.status_of(record.status, is_scored=record.score is not None), placed[i]
        category_id = file.category_ids[record.category]
        if not record.box.touches(sheet.image.width, sheet.image.height):
            counts["outside"] += 1
            continue
        if region is None:
            placed[i] = region = Region(origin=Origin.IMPORT, category_id=category_id)
            region.source_category_id, region.box, region.source_box = category_id, record.box, record.box
            region.source_outline = record.outline
            sheet.add(region)
            counts["ignore region" if record.is_ignore else "region"] += 1
        elif (
            region.touched
            or region.merged_into
            or (region.status == Status.ACCEPTED and status != Status.ACCEPTED)
        ):
            continue
        elif not _is_poorer_copy(record, region):
            region.box = region.source_box = record.box
            region.source_outline, region.outline_box = record.outline, None
        if image.complete:  # Formats that are about sentences have rough categories, or none.
            region.category_id = region.source_category_id = category_id
        region.status, region.made_by, region.source_key = status, file.name, key
        region.is_ignore, region.score = record.is_ignore, record.score
        if region.category_id == category_id:
            region.attributes = file.attributes_of(
                replace(record, attributes={**region.attributes, **record.attributes})
            )
    return placed


def _kin(
    sheet: Sheet, records: Sequence[RegionRecord], keys: Sequence[str], file: LabelFile
) -> list[Region | None]:
    """For each record, the region that is the same label or another version of it."""
    here = [region for region in sheet.regions.values() if not region.is_draft]
    by_key = {region.source_key: region for region in here}
    found = [by_key.get(key) for key in keys]
    claimed = set(found)
    spare = [region for region in here if region not in claimed and region.presence == Presence.LIVE]
    for others in ([region.box for region in spare], [region.source_box for region in spare]):
        for i, j, iou in overlaps([record.box for record in records], others, _NEAR):
            kin, record = spare[j], records[i]
            is_alike = file.category_ids[record.category] in {kin.category_id, kin.source_category_id}
            is_copy = record.score is None and _fills_the_same(record.box, others[j])
            is_version = is_copy or (is_alike and iou >= _SAME_LABEL)
            if found[i] is None and kin not in claimed and is_version and kin.is_ignore == record.is_ignore:
                found[i] = kin
                claimed.add(kin)
    return found


def _fills_the_same(first: Box, second: Box) -> bool:
    return all(abs(a - b) <= _ROUNDING for a, b in zip(first.bounds, second.bounds, strict=True))


def _is_poorer_copy(record: RegionRecord, region: Region) -> bool:
    """Whether it is the same box, from a format that could not hold its angle or its outline."""
    has_lost = (region.angle and not record.box.angle) or (region.outline and not record.outline)
    return bool(has_lost) and _fills_the_same(record.box, region.box)


def _place_expressions(
    sheet: Sheet, records: Sequence[ExpressionRecord], regions: Sequence[Region | None], file: LabelFile
) -> int:
    """Gives how many are new."""
    known: defaultdict[object, list[Expression]] = defaultdict(list)
    as_imported: defaultdict[object, list[Expression]] = defaultdict(list)
    for row in sheet.expressions.values():
        known[row.text, frozenset(row.target_ids)].append(row)
        if row.origin == Origin.IMPORT:  # A person may have changed it since.
            first = row.target_ids if row.source_target_ids is None else row.source_target_ids
            as_imported[row.source.text, frozenset(map(sheet.keeper_of, first))].append(row)
    added, drafts = 0, []
    for record in records:
        targets = [region for place in record.targets if (region := regions[place])]
        if len(targets) < len(record.targets):
            continue
        target_ids = [sheet.keeper_of(target.id) for target in targets]
        key = record.text, frozenset(target_ids)
        is_scored = any(target.status == Status.PROPOSED for target in targets)
        status, alike = file.status_of(record.status, is_scored=is_scored), known[key]
        drafts += [row for row in alike if row.is_draft]
        if kin := next((row for row in (*as_imported[key], *alike) if not row.is_draft), None):
            if not kin.touched and kin.status == Status.PROPOSED:
                kin.status = status
            continue
        row = Expression(origin=Origin.IMPORT, made_by=file.name, status=status)
        row.text, row.target_ids, row.source = (
            record.text,
            target_ids,
            Source(record.text, record.target_span),
        )
        sheet.add(row)
        alike.append(row)
        added += 1
    sheet.replace(drafts)
    return added


def flight_for(session: Session, present_id: int, name: str | None, split: Split | None) -> Flight:
    """A flight has one split, so a folder whose images state several becomes several flights."""
    flight = require(session, Flight, present_id)
    if name is not None and name != flight.name:
        flight = images.flight(session, flight.project_id, name, split)
    if split not in {None, flight.split}:
        flight = images.flight(session, flight.project_id, f"{flight.name} ({split})".strip(), split)
    elif split:
        images.state_split(flight, split)
    session.flush()
    return flight
