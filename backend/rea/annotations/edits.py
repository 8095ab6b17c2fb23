"""Applies a person's edit: whole or not at all, and once however often it is sent."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from uuid import UUID

from sqlalchemy import bindparam, select

from rea.accounts.tables import User
from rea.annotations.flags import recheck, recheck_accepted
from rea.annotations.rules import require_category, validate
from rea.annotations.schemas import (
    Change,
    ExpressionChange,
    ExpressionRead,
    ImageChange,
    RegionChange,
    RegionRead,
)
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Edit, Expression, Offer, Presence, Region, Source
from rea.db.columns import now
from rea.db.database import require
from rea.errors import Conflict, Invalid
from rea.language.vocabulary import Vocabulary
from rea.language.windows import window_around
from rea.terms import Origin, Status

type Row = Region | Expression
type RowChange = RegionChange | ExpressionChange

_NEEDED_TO_CREATE = frozendict(
    region={"category_id", "box", "status"}, expression={"text", "target_ids", "status"}
)
_IS_KNOWN = select(Edit.image_id).where(Edit.id == bindparam("id"))
_JUDGED = frozenset({"status", "category_id", "box", "text", "target_ids", "confirmed"})


class Stale(Conflict):
    def __init__(self, message: str, current: Sequence[Row]) -> None:
        super().__init__(message)
        self._current = [
            (RegionRead if isinstance(row, Region) else ExpressionRead).model_validate(row) for row in current
        ]

    @property
    def extras(self) -> Mapping[str, object]:
        return {"current": self._current}


def apply(sheet: Sheet, edit_id: UUID, changes: Sequence[Change], *, by: User) -> Edit:
    """The sheet must be locked. The recorded edit also holds whatever the given changes imply."""
    if sheet.session.connection().scalar(_IS_KNOWN, {"id": edit_id}):
        repeated = require(sheet.session, Edit, edit_id)
        if repeated.image_id != sheet.image.id:
            raise Conflict("An edit of another image has this id. Give each edit a new UUID.")
        return repeated
    ids = [None if isinstance(change, ImageChange) else change.id for change in changes]
    if len(set(ids)) < len(ids):
        raise Invalid("An edit may change each region, each expression and the image only once.")
    changes = [in_todays_terms(change, sheet.vocabulary) for change in changes]
    _refuse_stale(sheet, changes)
    is_plain = only_accept(sheet, changes)

    for change in changes:
        _write(sheet, change, by)
    _bring_back_regions(sheet, [*_regions_named(change) for change in changes])
    for change in changes:
        if isinstance(change, ExpressionChange) and change.after:
            _complete(sheet, change)
    validate(sheet, changes)
    mentioned = set(ids)
    consequences: list[RowChange] = [*_accepted_targets(sheet, changes), *_repointed(sheet, changes)]
    implied = [change for change in consequences if change.id not in mentioned]
    for change in implied:
        _write(sheet, change, by)

    if is_plain and only_accept(sheet, implied):
        recheck_accepted(sheet, {*(key for key in ids if key), *(change.id for change in implied)})
    else:
        recheck(sheet)
    edit = Edit(
        id=edit_id,
        image_id=sheet.image.id,
        revision=sheet.image.revision,
        author_id=by.id,
        author_name=by.name,
        changes=[*changes, *implied],
    )
    sheet.session.add(edit)
    sheet.flush()
    return edit


def in_todays_terms(change: Change, vocabulary: Vocabulary) -> Change:
    """The same change, with each category that has since been merged called by its keeper."""
    if not isinstance(change, RegionChange):
        return change
    sides = {"before": change.before, "after": change.after}
    return change.model_copy(
        update={
            side: fields | {"category_id": vocabulary.current(fields["category_id"])}
            for side, fields in sides.items()
            if fields and "category_id" in fields
        }
    )


def _find(sheet: Sheet, change: RowChange) -> Row | None:
    """Replaced drafts too, which a sheet does not load."""
    row: Row | None
    if isinstance(change, RegionChange):
        row = sheet.regions.get(change.id) or sheet.session.get(Region, change.id)
    else:
        row = sheet.expressions.get(change.id) or sheet.session.get(Expression, change.id)
    if row and row.image_id != sheet.image.id:
        raise Invalid(f"The {change.kind} {change.id} belongs to another image.")
    return row


def _refuse_stale(sheet: Sheet, changes: Sequence[Change]) -> None:
    is_stale, current = False, []
    for change in changes:
        row = sheet.image if isinstance(change, ImageChange) else _find(sheet, change)
        exists = row is not None and getattr(row, "presence", None) != Presence.REMOVED
        if exists != (change.before is not None) or any(
            getattr(row, field) != value for field, value in (change.before or {}).items()
        ):
            is_stale = True
            if exists and isinstance(row, Region | Expression):
                current.append(row)
    if is_stale:
        latest = (
            select(Edit.author_name).where(Edit.image_id == sheet.image.id).order_by(Edit.revision.desc())
        )
        author = sheet.session.scalar(latest.limit(1))
        raise Stale(
            f"This was changed in the meantime.{f' The latest edit is by {author}.' if author else ''}",
            current,
        )


def is_acceptance(change: Change) -> bool:
    return change.before is not None and change.after == {**change.before, "status": Status.ACCEPTED}


def only_accept(sheet: Sheet, changes: Iterable[Change]) -> bool:
    """Whether they accept targets, and sentences that are not in doubt, just as these stand."""

    def is_usual(change: Change) -> bool:
        if isinstance(change, RegionChange) and (region := sheet.regions.get(change.id)):
            return region.stands and region.category_id in sheet.vocabulary.targets and not region.is_ignore
        if isinstance(change, ExpressionChange) and (sentence := sheet.expressions.get(change.id)):
            return sentence.is_refereed and not (sentence.flag or sentence.confirmed)
        return False

    return all(is_acceptance(change) and is_usual(change) for change in changes)


def _write(sheet: Sheet, change: Change, by: User) -> None:
    if isinstance(change, ImageChange):
        for field, value in change.after.items():
            setattr(sheet.image, field, value)
        return
    if isinstance(change, RegionChange) and (fields := change.after) and "category_id" in fields:
        require_category(sheet, fields["category_id"])
    if change.before is None and (missing := _NEEDED_TO_CREATE[change.kind] - set(change.after or ())):
        raise Invalid(f"A new {change.kind} needs {', '.join(sorted(missing))}.")
    row = _find(sheet, change)
    if row is None:
        if isinstance(change, RegionChange) and change.after:
            row = Region(
                **change.after, source_box=change.after["box"], source_category_id=change.after["category_id"]
            )
        elif isinstance(change, ExpressionChange) and change.after:
            row = Expression(**change.after, source=Source(change.after["text"]))
        assert row is not None, "a change with no row and no after is stale"
        row.id, row.origin, row.made_by, row.touched = change.id, Origin.PERSON, by.name, True
        sheet.add(row)
        _sign(row, by)
        return

    row.touched = True
    if isinstance(row, Expression):
        _note_corrections(row, dict(change.after or {}))
    if row.presence == Presence.REPLACED:
        _bring_back(sheet, row)
    row.presence = Presence.REMOVED if change.after is None else Presence.LIVE
    for field, value in (change.after or {}).items():
        setattr(row, field, value)
    if isinstance(row, Region):
        first = row.source_box, sheet.vocabulary.current(row.source_category_id)
        row.is_corrected = (row.box, row.category_id) != first
    before, after = dict(change.before or {}), dict(change.after or {})
    if any(after[field] != before.get(field) for field in after.keys() & _JUDGED):
        _sign(row, by)


def _note_corrections(row: Expression, after: Mapping[str, object]) -> None:
    is_reworded = after.get("text", row.text) != row.text
    is_retargeted = after.get("target_ids", row.target_ids) != row.target_ids
    if is_reworded:
        row.corrected_at = now()
    if is_retargeted and row.source_target_ids is None:
        row.source_target_ids = row.target_ids
    if is_reworded or is_retargeted:
        row.agreement = row.agreement_round_id = None


def _complete(sheet: Sheet, change: ExpressionChange) -> None:
    """Gives a sentence its window, and an offered text its meaning. All regions must be in place."""
    row, before, after = sheet.expressions[change.id], change.before, change.after or {}
    if before is None and row.window is None:
        boxes = [target.box for target in sheet.targets_of(row)]
        row.window = window_around(boxes, sheet.image.width, sheet.image.height)
    is_reworded = "text" in after and after["text"] != (before or {}).get("text")
    if is_reworded and row.meaning is None:
        offer = sheet.session.get(Offer, (sheet.image.id, Offer.key_of(row.text, row.window, row.target_ids)))
        row.chosen = offer.source if offer else row.chosen


def _sign(row: Row, by: User) -> None:
    row.judged_by, row.judged_at = (None, None) if row.status == Status.PROPOSED else (by.id, now())


def _bring_back(sheet: Sheet, row: Row) -> None:
    """What a referee was shown wins over the newer drafts that took its place."""
    row.presence = Presence.LIVE
    if isinstance(row, Region):
        sheet.add(row)
        sheet.replace_drafts_under([row])
        return
    sheet.replace(
        [
            e
            for e in sheet.standing_expressions
            if e.is_draft and (e.target_ids, e.window) == (row.target_ids, row.window) and e is not row
        ]
    )
    sheet.add(row)
    _bring_back_regions(sheet, [*row.target_ids, *row.landmark_ids])


def _bring_back_regions(sheet: Sheet, region_ids: Sequence[UUID]) -> None:
    for region_id in region_ids:
        region = sheet.regions.get(region_id) or sheet.session.get(Region, region_id)
        if region and region.image_id == sheet.image.id and region.presence == Presence.REPLACED:
            _bring_back(sheet, region)


def _regions_named(change: Change) -> Sequence[UUID]:
    match change:
        case ExpressionChange(after={"target_ids": list(target_ids)}):
            return target_ids
        case RegionChange(after={"merged_into": UUID() as keeper_id}):
            return [keeper_id]
    return []


def _accepted_targets(sheet: Sheet, changes: Sequence[Change]) -> Iterator[RegionChange]:
    """Accepting a pair accepts its targets, whether the sender said so or not."""
    target_ids = {
        *sheet.expressions[change.id].target_ids
        for change in changes
        if isinstance(change, ExpressionChange)
        and (change.after or {}).get("status") == Status.ACCEPTED
        and (change.before or {}).get("status") != Status.REJECTED  # That is an undo, not a verdict.
    }
    for region in sheet.standing_regions:
        if region.id in target_ids and region.status == Status.PROPOSED:
            yield RegionChange(
                kind="region",
                id=region.id,
                before={"status": region.status},
                after={"status": Status.ACCEPTED},
            )


def _repointed(sheet: Sheet, changes: Sequence[Change]) -> Iterator[ExpressionChange]:
    """A merge takes sentences along, those that the sender had not seen too."""
    if not any(isinstance(change, RegionChange) and _regions_named(change) for change in changes):
        return
    for expression in sheet.standing_expressions:
        before = expression.target_ids
        after = [sheet.keeper_of(target_id) for target_id in before]
        # Where two of its targets become one, it keeps both and is flagged: "the two cars" is now false.
        if after != before and len(set(after)) == len(after):
            yield ExpressionChange(
                kind="expression",
                id=expression.id,
                before={"target_ids": before},
                after={"target_ids": after},
            )
