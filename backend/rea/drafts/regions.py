"""Stores proposed regions. A person's work is never touched, and what they turned down never returns."""

from collections.abc import Sequence

from rea import limits
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Paint, Presence, Region
from rea.drafts.proposal import Proposal, ProposedRegion
from rea.geometry.box import Box
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.language.windows import Window
from rea.terms import Origin, Status

_SAME_DRAFT = 0.9  # IoU at which a box is the draft that it was, whatever a person has since called it.


def store(sheet: Sheet, proposal: Proposal, window: Window | None = None) -> None:
    """For the image, or one window of it. Lock the sheet. Storing the same proposal again changes nothing."""

    def is_here(box: Box) -> bool:
        return window is None or window.holds(box)

    replaceable = {region for region in sheet.replaceable_regions() if is_here(region.box)}
    old = {(region.category_id, region.box): region for region in replaceable}
    settled = [r for r in sheet.regions.values() if r not in replaceable and r.presence != Presence.REPLACED]
    room = limits.REGIONS_PER_IMAGE - len(settled)

    for found in _unsettled(sheet, proposal, settled)[: max(room, 0)]:
        if same := old.pop((found.category_id, found.box), None):
            replaceable.remove(same)
        else:
            sheet.add(_region(found))
    sheet.replace(replaceable)
    image = sheet.image
    image.weak = [*(w for w in image.weak if not is_here(Box.from_bounds(*w.bounds))), *proposal.weak]
    drafts = [region for region in sheet.standing_regions if region.is_draft]
    image.doubt = sum(1 - (r.score or 1) for r in drafts) + sum(w.score for w in image.weak)


def add(sheet: Sheet, found: Sequence[ProposedRegion]) -> list[Region]:
    """Beside the drafts that are there, and only where no region is or was. The sheet must be locked."""
    known = [region for region in sheet.regions.values() if region.presence != Presence.REPLACED]
    room = max(limits.REGIONS_PER_IMAGE - len(known), 0)
    added = [_region(region) for region in _unsettled(sheet, Proposal(found), known)[:room]]
    for region in added:
        sheet.add(region)
    return added


def _unsettled(sheet: Sheet, proposal: Proposal, settled: list[Region]) -> list[ProposedRegion]:
    open_categories = sheet.vocabulary.terms.keys() - sheet.complete
    found = [region for region in proposal.regions if region.category_id in open_categories]
    boxes = [region.box for region in found]
    # What a person drew and took back says nothing about the image.
    settled = [
        region for region in settled if region.presence == Presence.LIVE or region.origin != Origin.PERSON
    ]
    known = {
        i
        for others in ([region.box for region in settled], [region.source_box for region in settled])
        for i, j, iou in overlaps(boxes, others, SAME_OBJECT)
        if iou >= _SAME_DRAFT
        or settled[j].is_ignore
        or sheet.vocabulary.confusable(
            found[i].category_id, sheet.vocabulary.current(settled[j].source_category_id)
        )
        or sheet.vocabulary.confusable(found[i].category_id, settled[j].category_id)
    }
    ignored = [region.box.bounds for region in settled if region.is_ignore and region.stands]
    return [
        region
        for i, region in enumerate(found)
        if i not in known
        and not any(
            left <= region.box.cx <= right and top <= region.box.cy <= bottom
            for left, top, right, bottom in ignored
        )
    ]


def _region(found: ProposedRegion) -> Region:
    return Region(
        status=Status.PROPOSED,
        origin=Origin.MODEL,
        made_by=found.made_by,
        category_id=found.category_id,
        box=found.box,
        source_box=found.box,
        source_category_id=found.category_id,
        source_outline=found.outline,
        score=found.score,
        runners_up=list(found.runners_up),
        paint=Paint(found.box, found.colours),
    )
