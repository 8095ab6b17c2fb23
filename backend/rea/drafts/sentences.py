"""Keeps an image's draft sentences true. Colours and the search run outside any transaction."""

from collections.abc import Callable, Sequence
from uuid import UUID

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Paint, Presence, Source
from rea.jobs.runner import Task
from rea.language.check import objections
from rea.language.colour import Colourimeter, Pixels
from rea.language.compose import Draft, compose, reword
from rea.language.meaning import Meaning
from rea.language.reading import Reading
from rea.language.vocabulary import Vocabulary
from rea.language.wording import word
from rea.terms import Origin, Status

COMPOSER = "composer"


def measure(task: Task, image_id: int, pixels: Callable[[], Pixels]) -> None:
    """Gives colours to the regions that are new or have moved."""
    with task.db.read() as session:
        regions = Sheet.load(session, image_id).standing_regions
        shapes = {r.id: (r.box, r.outline) for r in regions if r.colours is None and not r.is_ignore}
    if not shapes:
        return
    meter = Colourimeter(pixels())
    paints = {key: Paint(box, meter.measure(box, outline)) for key, (box, outline) in shapes.items()}
    with task.write() as session:
        sheet = Sheet.load(session, image_id, lock=True)
        for region in sheet.standing_regions:
            if (paint := paints.get(region.id)) and paint.box == region.box:
                region.paint = paint
        recheck(sheet)


def describe(task: Task, image_id: int) -> None:
    with task.db.read() as session:
        sheet = Sheet.load(session, image_id)
    drafts, refuted = plan(sheet), {frozenset(row.target_ids) for row in _refuted_work(sheet)}
    fixes = reword(sheet.scene(), sheet.vocabulary, refuted) if refuted else []
    if drafts or refuted or _outdated(sheet):
        with task.write() as session:
            sheet = Sheet.load(session, image_id, lock=True)
            by_targets = {frozenset(fix.target_ids): _source(fix) for fix in fixes}
            for expression in _refuted_work(sheet):
                suggest(expression, by_targets.get(frozenset(expression.target_ids)))
            store(sheet, drafts)


def suggest(expression: Expression, fix: Source | None) -> None:
    if expression.suggestion and expression.suggestion.text == expression.text:
        expression.source = expression.suggestion  # It was taken, and its meaning must outlive the next one.
    expression.suggestion = fix


def plan(sheet: Sheet) -> list[Draft]:
    """Sentences for the places that outdated drafts leave, and for regions that a person has drawn."""
    outdated = _outdated(sheet)
    wanted = {region.id for region in sheet.standing_regions if region.origin == Origin.PERSON}
    return compose(sheet.scene(), sheet.vocabulary, taken=_taken(sheet, outdated), wanted=wanted)


def store(sheet: Sheet, drafts: Sequence[Draft]) -> None:
    """The sheet must be locked. It may have changed since the plan, so each draft is checked again."""
    outdated = _outdated(sheet)
    sheet.replace(outdated)
    taken, scene = set(_taken(sheet, outdated)), sheet.scene()
    reading = Reading(scene, scene.bounds)
    for draft in drafts:
        if frozenset(draft.target_ids) not in taken and not objections(
            reading, draft.meaning, draft.target_ids
        ):
            sheet.add(
                Expression(
                    status=Status.PROPOSED,
                    origin=Origin.MODEL,
                    made_by=COMPOSER,
                    text=draft.wording.text,
                    target_ids=list(draft.target_ids),
                    source=_source(draft),
                )
            )
    recheck(sheet)


def _source(draft: Draft) -> Source:
    return Source(draft.wording.text, draft.wording.target_span, draft.meaning, draft.risk)


def _refuted_work(sheet: Sheet) -> list[Expression]:
    """Composed sentences that no longer hold, but are a person's, and so are only offered new words."""
    return [
        e for e in sheet.standing_expressions if e.meaning and e.flag and e.flag.is_refuted and not e.is_draft
    ]


def _taken(sheet: Sheet, outdated: Sequence[Expression]) -> list[frozenset[UUID]]:
    return [
        frozenset(map(sheet.keeper_of, expression.target_ids))
        for expression in sheet.expressions.values()
        if expression not in outdated
        and (expression.presence == Presence.LIVE or expression.origin == Origin.MODEL)
    ]


def _outdated(sheet: Sheet) -> list[Expression]:
    """Drafts that have become false or ambiguous, or use a category's old name."""

    def is_outdated(draft: Expression) -> bool:
        if draft.meaning is None:  # An endpoint's. At the first doubt, the composer has its place back.
            return draft.flag is not None
        return (
            (draft.flag is not None and draft.flag.is_refuted and not draft.flag.is_provisional)
            or draft.meaning.category_id not in sheet.vocabulary.targets
            or not _uses_current_words(draft.text, draft.meaning, sheet.vocabulary)
        )

    return [row for row in sheet.standing_expressions if row.is_draft and is_outdated(row)]


def _uses_current_words(text: str, meaning: Meaning, vocabulary: Vocabulary) -> bool:
    parts = [meaning, *(landmark.meaning for landmark in meaning.landmarks)]
    return (
        all(part.category_id in vocabulary.nouns for part in parts)
        and word(meaning, vocabulary.nouns).text == text
    )
