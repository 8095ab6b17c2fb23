"""What is derived from a sheet: each sentence's flag and confidence, and the image's counts."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import cache
from uuid import UUID

from rea.annotations import entries, evidence
from rea.annotations.doubts import FITS_SOMETHING, Doubt, Doubter
from rea.annotations.schemas import CheckedBy, Flag
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression
from rea.db.columns import assign
from rea.geometry.box import Bounds
from rea.language.check import Fault, Objection, objections
from rea.language.meaning import Meaning
from rea.language.reading import Reading
from rea.language.windows import Cropper
from rea.terms import Status

_MOST_BOXES = 20
_REASONS = frozendict(
    {
        Fault.LOST_TARGET: "A target of this sentence is gone. Give it another, or reject it.",
        Fault.OUTSIDE: "Its target lies outside the window that it speaks of.",
        Fault.MISCOUNT: "It no longer has as many targets as it says.",
        Fault.LANDMARK: "The landmark that it names is gone, or no longer the only one of its kind.",
        Fault.UNTRUE: "It is no longer true of its target.",
        Fault.RIVAL: "It could also mean another object.",
        Fault.UNCLEAR: "It is no longer clearly true of its target.",
        Fault.UNBOXED_RIVAL: "It could also mean an object that has no box yet.",
        Fault.UNDECIDED_TARGET: "Its target is not accepted.",
    }
)


def recheck(sheet: Sheet) -> None:
    """Call it last in every transaction that changes the sheet."""
    sheet.settle()
    _check(sheet, sheet.expressions.values())
    _score(sheet, sheet.expressions.values())
    entries.derive(sheet)
    _count(sheet)


def recheck_accepted(sheet: Sheet, ids: Set[UUID]) -> None:
    """The same outcome, sooner, where these targets and unflagged sentences were only accepted as they stood.

    That rules rivals out and never in, so it cannot raise a doubt where there was none.
    """
    doubtful, affected = [], []
    for row in sheet.standing_expressions:
        is_concerned = row.id in ids or not ids.isdisjoint([*row.target_ids, *row.landmark_ids])
        if row.flag or row.confirmed or (is_concerned and _of_targets(sheet, row)):
            doubtful.append(row)
        elif is_concerned:
            affected.append(row)
    _check(sheet, doubtful)
    _score(sheet, doubtful + affected)
    entries.derive_verdicts(sheet, doubtful + affected, ids)
    _count(sheet)


def _check(sheet: Sheet, expressions: Iterable[Expression]) -> None:
    cropper = cache(lambda: Cropper(sheet.scene()))
    is_measuring = cache(lambda: any(r.colours is None and not r.is_ignore for r in sheet.standing_regions))

    @cache
    def reading(window: Bounds) -> Reading:
        scene = cropper()(window)
        return Reading(scene, scene.bounds)

    doubter = Doubter(sheet)
    for expression in expressions:
        found, meaning = [], expression.meaning
        if expression.stands:
            against = []
            if meaning:
                repointed = meaning.repointed(sheet.keeper_of, sheet.vocabulary.current)
                against = objections(reading(meaning.window), repointed, expression.target_ids)
            found = [
                *(_as_doubt(objection, expression) for objection in against),
                *doubter.doubts(expression),
            ]
            found = [doubt for doubt in found if doubt.key not in expression.confirmed]
            found += (_as_doubt(objection, expression) for objection in _of_targets(sheet, expression))
        is_provisional = bool(found and meaning and _names_colour(meaning) and is_measuring())
        flag = _flag(expression, found, provisional=is_provisional)
        assign(expression, flag=flag, checked_by=_checked_by(expression, doubter))


def _score(sheet: Sheet, expressions: Iterable[Expression]) -> None:
    for expression in expressions:
        if expression.status == Status.PROPOSED and not expression.touched:
            known = evidence.gather(sheet, expression)
            assign(expression, evidence=known, confidence=sheet.policy.calibration.confidence(known))


def _count(sheet: Sheet) -> None:
    regions, expressions = sheet.standing_regions, sheet.standing_expressions
    image = sheet.image
    image.revision += 1
    image.is_complete = bool(sheet.vocabulary.targets) and sheet.complete >= sheet.vocabulary.targets
    image.open_regions = sum(region.status == Status.PROPOSED for region in regions)
    image.accepted_regions = sum(region.status == Status.ACCEPTED for region in regions)
    accepted = [expression for expression in expressions if expression.status == Status.ACCEPTED]
    image.flagged_pairs = sum(expression.flag is not None for expression in accepted)
    image.accepted_pairs = len(accepted) - image.flagged_pairs
    image.open_pairs = len(expressions) - image.accepted_pairs
    chances = [e.confidence or 0 for e in expressions if e.status == Status.PROPOSED]
    chances += [0] * bool(image.flagged_pairs)
    image.most_confident, image.least_confident = max(chances, default=None), min(chances, default=None)


def _of_targets(sheet: Sheet, expression: Expression) -> list[Objection]:
    """These hold for any sentence, with a meaning or without, and cannot be overruled."""
    found = []
    for target_id in expression.target_ids:
        target = sheet.regions.get(target_id)
        if (
            target is None
            or not target.stands
            or target.is_ignore
            or target.category_id not in sheet.vocabulary.targets
        ):
            found.append(Objection(Fault.LOST_TARGET, target_id))
        elif expression.window and not expression.window.holds(target.box):
            found.append(Objection(Fault.OUTSIDE, target_id))
        elif expression.status == Status.ACCEPTED and target.status != Status.ACCEPTED:
            found.append(Objection(Fault.UNDECIDED_TARGET, target_id))
    return found


def _as_doubt(objection: Objection, expression: Expression) -> Doubt:
    fault, region_id = objection.fault, objection.region_id
    at_fault = [region_id] if region_id and fault in {Fault.RIVAL, Fault.LANDMARK} else []
    is_found = not expression.target_ids and fault in {Fault.RIVAL, Fault.UNBOXED_RIVAL}
    left, top = (expression.window.left, expression.window.top) if expression.window else (0, 0)
    boxes = [replace(box, cx=box.cx + left, cy=box.cy + top) for box in objection.boxes]
    return Doubt(
        fault,
        objection.key,
        FITS_SOMETHING if is_found else _REASONS[fault],
        at_fault,
        refutes=True,
        boxes=boxes,
    )


def _flag(expression: Expression, found: Sequence[Doubt], *, provisional: bool) -> Flag | None:
    if not found:
        return None
    worst = min(found, key=lambda doubt: list(Fault).index(doubt.fault))
    needs_target, offer = worst.fault in {Fault.LOST_TARGET, Fault.OUTSIDE}, expression.suggestion
    is_offered = offer is not None and offer.text != expression.text and worst.refutes and not needs_target
    return Flag(
        reason=worst.reason,
        region_ids=list(dict.fromkeys([*doubt.region_ids for doubt in found])),
        boxes=[*doubt.boxes for doubt in found][:_MOST_BOXES],
        objections=sorted({doubt.key for doubt in found}),
        needs_target=needs_target,
        is_provisional=provisional and not needs_target,
        is_refuted=any(doubt.refutes for doubt in found),
        suggestion=offer.text if offer and is_offered else worst.suggestion,
    )


def _checked_by(expression: Expression, doubter: Doubter) -> CheckedBy | None:
    if expression.meaning:
        return CheckedBy.MEANING
    is_trusted = expression.reading is not None and expression.reading.picked is not None
    return CheckedBy.READER if is_trusted and doubter.is_read(expression) else None


def _names_colour(meaning: Meaning) -> bool:
    return bool(meaning.colour) or any(_names_colour(landmark.meaning) for landmark in meaning.landmarks)
