"""Derives what searches, statistics and the writing queue ask of a sheet's regions and pairs."""

from collections import Counter
from hashlib import sha256

from sqlalchemy import select

from rea.annotations import words
from rea.annotations.sheet import Sheet
from rea.annotations.tables import MOST_RIVALS, Annotation, Expression, PairEntry, Presence, Region
from rea.language.windows import window_at
from rea.terms import Authorship, Origin, Status
from rea.text import words_of


def derive(sheet: Sheet) -> None:
    """Call it once the flags are set."""
    for row in (*sheet.regions.values(), *sheet.expressions.values()):
        if (authorship := _authorship(sheet, row)) != row.authorship:
            row.authorship = authorship
    _of_regions(sheet)
    image, session = sheet.image, sheet.session
    old = {row.id: row for row in session.scalars(select(PairEntry).where(PairEntry.image_id == image.id))}
    old_keys, text_keys = {entry.text_key for entry in old.values()}, set()
    for expression in sheet.expressions.values():
        if expression.presence == Presence.LIVE:
            entry = old.pop(expression.id, None)
            entry = entry or PairEntry(project_id=image.project_id, image_id=image.id, id=expression.id)
            for field, value in _of_pair(sheet, expression).items():
                if getattr(entry, field) != value:
                    setattr(entry, field, value)
            session.add(entry)
            text_keys.add(entry.text_key)
    for entry in old.values():
        session.delete(entry)
    if text_keys != old_keys:
        words.index(session, image.project_id, image.id, text_keys)


def _authorship(sheet: Sheet, row: Annotation) -> Authorship:
    """Words that the composer offered are a model's, whoever asked for them."""
    is_composed = isinstance(row, Expression) and row.meaning is not None
    if row.origin == Origin.PERSON and not is_composed:
        return Authorship.WRITTEN
    match row:
        case Region(is_corrected=True):
            return Authorship.CORRECTED
        case Expression() if row.text != row.source.text and not is_composed:
            return Authorship.CORRECTED
        case Expression(source_target_ids=list(first)):
            if {*map(sheet.keeper_of, first)} != {
                *map(sheet.keeper_of, row.target_ids)
            }:  # A merge is no correction.
                return Authorship.CORRECTED
    if row.status == Status.ACCEPTED and row.judged_by:
        return Authorship.ACCEPTED
    return Authorship.IMPORTED if row.origin == Origin.IMPORT else Authorship.DRAFTED


def _of_regions(sheet: Sheet) -> None:
    sentences, size = sheet.standing_expressions, (sheet.image.width, sheet.image.height)
    described = {*e.target_ids for e in sentences if e.status == Status.ACCEPTED and not e.flag}
    spoken_of = {*e.target_ids for e in sentences if len(e.target_ids) == 1}
    crowds = {
        region.id: (region.category_id, window_at(region.cx, region.cy, *size))
        for region in sheet.standing_regions
        if not region.is_ignore
    }
    sizes = Counter(crowds.values())
    for key, region in sheet.regions.items():
        is_target = key in crowds and region.category_id in sheet.vocabulary.targets
        derived = (
            is_target and region.is_for_people and not region.is_indescribable and key not in spoken_of,
            key in described,
            min(sizes[crowds[key]] - 1, MOST_RIVALS) if key in crowds else 0,
        )
        if derived != (region.needs_sentence, region.is_described, region.rivals):
            region.needs_sentence, region.is_described, region.rivals = derived


def _of_pair(sheet: Sheet, expression: Expression) -> dict[str, object]:
    meaning = expression.meaning
    fields: dict[str, object] = {
        "status": expression.status,
        "is_flagged": expression.flag is not None,
        "confidence": expression.confidence,
        "authorship": expression.authorship,
        "judged_by": expression.judged_by,
        "judged_at": expression.judged_at,
        "lot": int.from_bytes(sha256(expression.id.bytes).digest()[:6]) / 2**48,
        "words": len(expression.text.split()),
        "targets": len(expression.target_ids),
        "text_key": f" {' '.join(words_of(expression.text))} ",
    }
    target = next(filter(None, map(sheet.regions.get, expression.target_ids)), None)
    if target is None:
        absent = dict.fromkeys(("size", "x", "y", "rivals"))
        return fields | absent | {"category_id": meaning and meaning.category_id}
    image = sheet.image
    left, top, right, bottom = (
        expression.window.bounds if expression.window else (0, 0, image.width, image.height)
    )
    return fields | {
        "category_id": target.category_id,
        "size": target.box.size,
        "x": _share(target.cx, left, right),
        "y": _share(target.cy, top, bottom),
        "rivals": target.rivals,
    }


def _share(position: float, start: float, end: float) -> float:
    return min(max((position - start) / (end - start), 0), 0.9999)
