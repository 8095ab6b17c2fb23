"""What is derived from a sheet: each sentence's flag, and the image's counts."""

from collections.abc import Sequence
from functools import cache

from rea.annotations.schemas import Flag
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression
from rea.geometry.box import Bounds
from rea.language.check import Fault, Objection, objections
from rea.language.meaning import Meaning
from rea.language.reading import Reading
from rea.terms import Status

_REASONS = frozendict(
    {
        Fault.LOST_TARGET: "A target of this sentence is gone. Give it another, or reject it.",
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
    scene = cache(sheet.scene)

    @cache
    def reading(window: Bounds) -> Reading:
        return Reading(scene(), window)

    regions, expressions = sheet.standing_regions, sheet.standing_expressions
    is_measuring = any(region.colours is None and not region.is_ignore for region in regions)
    for expression in sheet.expressions.values():
        found, meaning = [], expression.meaning
        if expression.stands:
            found = _of_targets(sheet, expression)
            if meaning:
                against = objections(
                    reading(meaning.window), meaning.repointed(sheet.keeper_of), expression.target_ids
                )
                found += [objection for objection in against if objection.key not in expression.confirmed]
        expression.flag = _flag(
            found, provisional=is_measuring and meaning is not None and _names_colour(meaning)
        )

    image = sheet.image
    image.revision += 1
    image.is_complete = bool(sheet.vocabulary.targets) and sheet.complete >= sheet.vocabulary.targets
    image.open_regions = sum(region.status == Status.PROPOSED for region in regions)
    image.accepted_regions = sum(region.status == Status.ACCEPTED for region in regions)
    accepted = [expression for expression in expressions if expression.status == Status.ACCEPTED]
    image.flagged_pairs = sum(expression.flag is not None for expression in accepted)
    image.accepted_pairs = len(accepted) - image.flagged_pairs
    image.open_pairs = len(expressions) - image.accepted_pairs


def _of_targets(sheet: Sheet, expression: Expression) -> list[Objection]:
    """These hold for any sentence, with a meaning or without, and cannot be overruled."""
    found = []
    for target_id in expression.target_ids:
        target = sheet.regions.get(target_id)
        if target is None or not target.stands or target.is_ignore:
            found.append(Objection(Fault.LOST_TARGET, target_id))
        elif expression.status == Status.ACCEPTED and target.status != Status.ACCEPTED:
            found.append(Objection(Fault.UNDECIDED_TARGET, target_id))
    return found


def _flag(found: Sequence[Objection], *, provisional: bool) -> Flag | None:
    if not found:
        return None
    worst = min((objection.fault for objection in found), key=list(Fault).index)
    return Flag(
        reason=_REASONS[worst],
        region_ids=[o.region_id for o in found if o.region_id and o.fault in {Fault.RIVAL, Fault.LANDMARK}],
        objections=sorted({objection.key for objection in found}),
        needs_target=worst == Fault.LOST_TARGET,
        is_provisional=provisional and worst != Fault.LOST_TARGET,
    )


def _names_colour(meaning: Meaning) -> bool:
    return bool(meaning.colour) or any(_names_colour(landmark.meaning) for landmark in meaning.landmarks)
