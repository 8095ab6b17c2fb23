"""Which regions an endpoint should describe and which sentences it should read, and storing what it says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from rea.annotations.doubts import Doubter
from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import BlindReading, Expression, Presence, Region, Source
from rea.drafts.writing import SMALLEST
from rea.language.claims import read_claim
from rea.language.compose import PAIRS_PER_IMAGE
from rea.language.windows import window_around
from rea.language.wording import find_target
from rea.terms import Origin, Status
from rea.text import digest


@dataclass(frozen=True, slots=True)
class Author:
    model: str
    prompt_version: int
    recipe: str  # A fingerprint of the model and of the prompts that bear on its sentences.

    def attempt_at(self, region: Region) -> str:
        return digest(self.recipe, region.id, region.category_id)


def to_describe(sheet: Sheet, author: Author) -> dict[UUID, str | None]:
    """Drafts' targets, with their composed words; then, up to the dozen, regions that have no sentence."""
    if sheet.is_written:
        return {}
    chosen = {key: _facts(draft) for key, draft in _drafts_by_target(sheet).items()}
    spoken_of = {*row.target_ids for row in sheet.expressions.values() if len(row.target_ids) == 1}
    left = [
        region
        for region in sheet.standing_regions
        if region.id not in spoken_of
        and region.category_id in sheet.vocabulary.targets
        and not region.is_ignore
        and region.box.size >= SMALLEST
    ]
    left.sort(key=lambda region: (-region.box.size * (region.score or 1) ** 4, region.box.bounds))
    room = PAIRS_PER_IMAGE - sum(row.presence == Presence.LIVE for row in sheet.expressions.values())
    chosen |= dict.fromkeys(region.id for region in left[: max(room, 0)])
    tried = set(sheet.image.attempts)
    return {key: facts for key, facts in chosen.items() if author.attempt_at(sheet.regions[key]) not in tried}


def to_read(sheet: Sheet, model: str) -> list[Expression]:
    doubter = Doubter(sheet)

    def is_due(expression: Expression) -> bool:
        reading = expression.reading
        was_inconclusive = reading is not None and reading.picked is None and reading.model != model
        return was_inconclusive or not doubter.is_read(expression)

    return [
        expression
        for expression in sheet.standing_expressions
        if expression.is_refereed
        and expression.meaning is None
        and len(sheet.targets_of(expression)) == len(expression.target_ids)
        and is_due(expression)
    ]


def reading_of(
    seen: Sheet, expression: Expression, model: str, picked: list[UUID | None] | None
) -> BlindReading:
    """`seen` is the sheet that the reader was shown, so that a change since then shows as unread."""
    surroundings = Doubter(seen).surroundings(expression)
    return BlindReading(expression.text, expression.target_ids, surroundings, model, picked)


def store(sheet: Sheet, seen: Sheet, author: Author, texts: Mapping[UUID, str | None]) -> None:
    """Sentences that have passed the blind check, by target; None for one that failed. Lock the sheet."""
    wanted, drafts, swaps = to_describe(sheet, author), _drafts_by_target(sheet), []
    for target_id, text in texts.items():
        target, shown, old = sheet.regions.get(target_id), seen.regions[target_id], drafts.get(target_id)
        if (
            target_id not in wanted
            or not target
            or (target.box, target.category_id) != (shown.box, shown.category_id)
        ):
            continue
        sheet.image.attempts = [*sheet.image.attempts, author.attempt_at(target)]
        if text is None or (old and old.text == text):
            continue
        claim = read_claim(text, sheet.vocabulary)
        span = claim.noun_span if claim else find_target(text, sheet.vocabulary.nouns[target.category_id])
        new = Expression(
            status=Status.PROPOSED,
            origin=Origin.MODEL,
            made_by=author.model,
            prompt_version=author.prompt_version,
            text=text,
            target_ids=[target_id],
            window=old.window if old else window_around([target.box], sheet.image.width, sheet.image.height),
            source=Source(text, span, facts=wanted[target_id]),
        )
        new.reading = reading_of(seen, new, author.model, [target_id])
        sheet.add(new)
        sheet.replace([old] if old else [])
        swaps.append((old, new))
    recheck(sheet)
    _take_back_flagged(swaps)


def _take_back_flagged(swaps: Sequence[tuple[Expression | None, Expression]]) -> None:
    for old, new in swaps:
        if new.flag:
            new.presence = Presence.REPLACED
            if old:
                old.presence = Presence.LIVE


def _drafts_by_target(sheet: Sheet) -> dict[UUID, Expression]:
    """Of a target's two drafts, the endpoint's, or else the first."""
    drafts = [row for row in sheet.standing_expressions if row.is_draft and len(row.target_ids) == 1]
    found: dict[UUID, Expression] = {}
    for draft in sorted(drafts, key=lambda row: row.meaning is not None):
        if not draft.flag:
            found.setdefault(draft.target_ids[0], draft)
    return found


def _facts(draft: Expression) -> str | None:
    return draft.text if draft.meaning else draft.source.facts
