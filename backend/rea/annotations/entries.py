"""Derives what searches, statistics and the writing queue ask of a sheet's regions and pairs."""

from collections.abc import Iterable, Mapping, Sequence, Set
from uuid import UUID

from sqlalchemy import Insert, bindparam, delete, select
from sqlalchemy.orm import Session

from rea.annotations import measures, words
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Annotation, Expression, PairEntry, Presence, Region
from rea.db.columns import assign
from rea.db.database import built_once, upsert
from rea.terms import Authorship, Origin, Status

_COLUMNS = PairEntry.__table__.c
_ON_IMAGE = (_COLUMNS.project_id == bindparam("project")) & (_COLUMNS.image_id == bindparam("image"))
_STORED = select(*_COLUMNS).where(_ON_IMAGE)


def derive(sheet: Sheet) -> None:
    """Call it once the flags are set."""
    _credit(sheet, [*sheet.regions.values(), *sheet.expressions.values()])
    _mark_described(sheet, sheet.regions.values())
    _of_regions(sheet)
    image, connection = sheet.image, sheet.session.connection()
    where = {"project": image.project_id, "image": image.id}
    old = {row.id: row._asdict() for row in connection.execute(_STORED, where).all()}
    new = {key: _entry(sheet, row) for key, row in sheet.expressions.items() if row.presence == Presence.LIVE}
    _save(sheet.session, [entry for key, entry in new.items() if entry != old.get(key)])
    if gone := old.keys() - new.keys():
        connection.execute(delete(PairEntry).where(_ON_IMAGE, _COLUMNS.id.in_(gone)), where)
    before, after = ({str(entry["text_key"]) for entry in some.values()} for some in (old, new))
    if before != after:
        words.index(sheet.session, image.project_id, image.id, after)


def derive_verdicts(sheet: Sheet, expressions: Sequence[Expression], accepted: Set[UUID]) -> None:
    """As much of the above as can change with these sentences' flags, and the accepted rows' status."""
    region_ids = accepted & sheet.regions.keys() | {*row.target_ids for row in expressions}
    regions = [sheet.regions[key] for key in region_ids if key in sheet.regions]
    _credit(sheet, [*regions, *expressions])
    _mark_described(sheet, regions)
    _save(sheet.session, [_entry(sheet, row) for row in expressions])


def _save(session: Session, entries: Sequence[Mapping[str, object]]) -> None:
    if entries:
        session.connection().execute(_saving(session), entries)


@built_once
def _saving(session: Session) -> Insert:
    new = upsert(session, PairEntry)
    changing = {column.name: new.excluded[column.name] for column in _COLUMNS if not column.primary_key}
    return new.on_conflict_do_update(index_elements=PairEntry.__table__.primary_key, set_=changing)


def _credit(sheet: Sheet, rows: Iterable[Annotation]) -> None:
    for row in rows:
        assign(row, authorship=_authorship(sheet, row))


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


def _mark_described(sheet: Sheet, regions: Iterable[Region]) -> None:
    described = {
        *e.target_ids for e in sheet.standing_expressions if e.status == Status.ACCEPTED and not e.flag
    }
    for region in regions:
        assign(region, is_described=region.id in described)


def _of_regions(sheet: Sheet) -> None:
    spoken_of = {*e.target_ids for e in sheet.standing_expressions if len(e.target_ids) == 1}
    objects = {
        key: (r.category_id, r.cx, r.cy) for key, r in sheet.regions.items() if r.stands and not r.is_ignore
    }
    counts = measures.rivals_among(objects.values(), sheet.image.width, sheet.image.height)
    rivals = dict(zip(objects, counts, strict=True))
    for key, region in sheet.regions.items():
        is_wanted = region.is_for_people and not region.is_indescribable and key not in spoken_of
        needs_sentence = is_wanted and key in objects and region.category_id in sheet.vocabulary.targets
        assign(region, needs_sentence=needs_sentence, rivals=rivals.get(key, 0))


def _entry(sheet: Sheet, expression: Expression) -> dict[str, object]:
    image, meaning = sheet.image, expression.meaning
    fields: dict[str, object] = {
        "project_id": image.project_id,
        "image_id": image.id,
        "id": expression.id,
        "status": expression.status,
        "is_flagged": expression.flag is not None,
        "confidence": expression.confidence,
        "authorship": expression.authorship,
        "judged_by": expression.judged_by,
        "judged_at": expression.judged_at,
        "lot": measures.lot_of(expression.id),
        "words": len(expression.text.split()),
        "targets": len(expression.target_ids),
        "text_key": measures.text_key_of(expression.text),
    }
    target = next(filter(None, map(sheet.regions.get, expression.target_ids)), None)
    if target is None:
        absent = dict.fromkeys(("size", "x", "y", "rivals"))
        return fields | absent | {"category_id": meaning and meaning.category_id}
    box, frame = (
        target.box,
        expression.window.bounds if expression.window else (0, 0, image.width, image.height),
    )
    x, y = measures.place_of(box, frame)
    return fields | {
        "category_id": target.category_id,
        "size": box.size,
        "x": x,
        "y": y,
        "rivals": target.rivals,
    }
