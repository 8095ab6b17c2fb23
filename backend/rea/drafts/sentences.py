"""Keeps an image's draft sentences true. Colours and the search run outside any transaction."""

from collections.abc import Callable, Collection, Sequence

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Paint, Region, Source
from rea.drafts.composer import Composer, Plan, sentences_in, source_of, taken_by
from rea.jobs.runner import Task
from rea.language.check import objections
from rea.language.colour import Colourimeter, Pixels
from rea.language.compose import Draft
from rea.language.reading import Reading
from rea.language.scene import Scene
from rea.language.windows import Cropper, window_at, windows_of
from rea.language.wording import word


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


def describe(task: Task, image_id: int, windows: Collection[int] | None = None) -> None:
    with task.db.read() as session:
        sheet = Sheet.load(session, image_id)
    plans = plan(sheet, windows)
    if (
        any(one.drafts or one.betters or one.fixes for one in plans)
        or _outdated(sheet)
        or _misplaced(sheet, plans)
    ):
        with task.write() as session:
            store(Sheet.load(session, image_id, lock=True), plans)


def suggest(expression: Expression, fix: Source | None) -> None:
    if expression.suggestion and expression.suggestion.text == expression.text:
        expression.chosen = expression.suggestion  # It was taken, and its meaning must outlive the next one.
    expression.suggestion = fix


def plan(sheet: Sheet, windows: Collection[int] | None = None) -> list[Plan]:
    """Sentences for the places that outdated drafts leave, and for regions that a person has drawn.

    Of an orthomosaic, `windows` numbers those that may have changed.
    """
    outdated, scene = _outdated(sheet), sheet.scene()
    every = windows_of(sheet.image.width, sheet.image.height)
    if not every:
        return [Composer(sheet, None, scene, outdated).plan()]
    crop, emptied = Cropper(scene), {row.window for row in outdated}
    return [
        Composer(sheet, window, crop(window.bounds), outdated).plan()
        for number, window in enumerate(every)
        if windows is None or number in windows or window in emptied
    ]


def store(sheet: Sheet, plans: Sequence[Plan]) -> None:
    """The sheet must be locked. It may have changed since the plans, so each draft is checked again."""
    sheet.replace(_outdated(sheet))
    scene = sheet.scene()
    crop = Cropper(scene)
    for region in _misplaced(sheet, plans):
        region.is_for_people = not region.is_for_people
    for one in plans:
        for key, fix in one.fixes:
            suggest(sheet.expressions[key], source_of(fix, one.window) if fix else None)
        if (one.drafts or one.betters) and not sheet.is_written:
            _add_drafts(sheet, one, crop(one.window.bounds) if one.window else scene)
    recheck(sheet)


def _add_drafts(sheet: Sheet, one: Plan, scene: Scene) -> None:
    reading = Reading(scene, scene.bounds)
    taken = set(taken_by(sheet, sentences_in(sheet, one.window, ())))

    def add(draft: Draft) -> bool:
        holds = sheet.vocabulary.can_say(draft.meaning) and not objections(
            reading, draft.meaning, draft.target_ids
        )
        if holds:
            sheet.add(Expression.composed(source_of(draft, one.window), draft.target_ids, one.window))
        return holds

    for draft in one.drafts:
        if frozenset(draft.target_ids) not in taken:
            add(draft)
    for key, better in one.betters:
        if (old := sheet.expressions.get(key)) and old.stands and old.is_draft and add(better):
            sheet.replace([old])


def _misplaced(sheet: Sheet, plans: Sequence[Plan]) -> list[Region]:
    """The regions that these plans would put in the writing queue, or take out of it."""
    wanted, windows = {*one.for_people for one in plans}, {one.window for one in plans}
    size = sheet.image.width, sheet.image.height
    return [
        region
        for key, region in sheet.regions.items()
        if region.is_for_people != (key in wanted) and window_at(region.cx, region.cy, *size) in windows
    ]


def _outdated(sheet: Sheet) -> set[Expression]:
    """Drafts that have become false or ambiguous, or use a category's old name."""
    vocabulary = sheet.vocabulary

    def is_outdated(draft: Expression) -> bool:
        if (meaning := draft.meaning) is None:
            # An endpoint's. At the first doubt, the composer has its place back.
            return draft.flag is not None
        return (
            (draft.flag is not None and draft.flag.is_refuted and not draft.flag.is_provisional)
            or (meaning.count == 0 and not sheet.image.is_complete)
            or meaning.category_id not in vocabulary.targets
            or not vocabulary.can_say(meaning)
            or word(meaning, vocabulary.nouns).text != draft.text
        )

    return {
        row for row in sheet.standing_expressions if row.is_draft and (sheet.is_written or is_outdated(row))
    }
