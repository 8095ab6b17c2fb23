"""Gathers a project's work into the neutral record, from one unchanging view of the database."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import groupby
from operator import itemgetter
from posixpath import basename, splitext
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, SQLColumnExpression, Text, case, cast, func, select, type_coerce
from sqlalchemy.orm import Session

from rea.annotations.tables import Annotation, Expression, Presence, Region
from rea.datasets.pacing import some_at_a_time
from rea.db.wholesale import among
from rea.formats.record import (
    AttributeRecord,
    CategoryRecord,
    Dataset,
    ExpressionRecord,
    ImageRecord,
    RegionRecord,
)
from rea.geometry.box import Box, Outline
from rea.images.tables import Flight, Image
from rea.language.nouns import Noun
from rea.language.windows import Window
from rea.language.wording import find_target
from rea.projects.tables import Project
from rea.terms import Authorship, Status

type _Row = Row[*tuple[Any, ...]]

_STATUSES = {status.value: status for status in Status}
_AUTHORSHIPS = {authorship.value: authorship for authorship in Authorship}


class _Source(msgspec.Struct):
    """As much of a `Source` as an export needs. A meaning is dear to parse."""

    text: str
    target_span: tuple[int, int] | None = None


_read_source = msgspec.json.Decoder(_Source).decode
_read_ids = msgspec.json.Decoder(list[str]).decode
_read_attributes = msgspec.json.Decoder(dict[str, str]).decode
_read_outline = msgspec.json.Decoder(Outline).decode
_read_box = msgspec.json.Decoder(Box).decode
_read_window = msgspec.json.Decoder(Window).decode


def _plain(*columns: SQLColumnExpression[Any]) -> list[ColumnElement[str]]:
    return [type_coerce(column, Text) for column in columns]


def _ids(column: SQLColumnExpression[Any]) -> ColumnElement[str]:
    """In one spelling, whether they are in JSON or in either database's UUID."""
    return func.replace(cast(column, Text), "-", "")


# Columns, and the commonest as the text that is stored: a million rows would take minutes to make objects of.
_IMAGE = (
    *(Image.name, Image.sha256, Image.width, Image.height),
    *(Image.complete_category_ids, Image.redactions, Image.georeference),
    *(Flight.name, Flight.split),
)
_REGION = (
    *(Region.image_id, _ids(Region.id), Region.category_id, *_plain(Region.status, Region.authorship)),
    *(Region.score, Region.is_ignore, *_plain(Region.attributes, Region.source_outline)),
    *_plain(case((Region.source_outline.is_not(None), func.coalesce(Region.outline_box, Region.source_box)))),
    *(Region.cx, Region.cy, Region.w, Region.h, Region.angle),
)
_EXPRESSION = (
    *(Expression.image_id, Expression.text, _ids(Expression.target_ids), Expression.flag.is_not(None)),
    *_plain(Expression.status, Expression.authorship, Expression.window),
    *_plain(Expression.chosen, Expression.source, Expression.suggestion),
)


def gather(
    session: Session,
    project: Project,
    *,
    include_proposed: bool = False,
    image_ids: Collection[int] | None = None,
    left_out: Counter[str] | None = None,
) -> Dataset:
    """Every image, in order, with its accepted and unflagged work. Use it while the session is open.

    As the images are taken, `left_out` counts the rest, by the fields of an export's summary.
    """
    categories = [
        CategoryRecord(c.name, c.is_landmark, [AttributeRecord(*astuple(a)) for a in c.attributes])
        for c in project.categories
    ]
    gatherer = _Gatherer(
        session,
        {category.id: category.name for category in project.categories},
        {category.name: category.term.noun for category in project.categories},
        include_proposed,
        Counter() if left_out is None else left_out,
    )
    return Dataset(categories, gatherer.images(project.id, image_ids))


@dataclass
class _Gatherer:
    session: Session
    names: Mapping[int, str]
    nouns: Mapping[str, Noun]
    include_proposed: bool
    left_out: Counter[str]

    def images(self, project_id: int, only: Collection[int] | None) -> Iterator[ImageRecord]:
        rows = Image.accepted_regions + Image.open_regions + Image.accepted_pairs + Image.open_pairs
        listed = select(Image.id, Image.export_key, rows).where(Image.project_id == project_id)
        uses, sizes = Counter[str](), {}
        for key, name, size in self.session.execute(
            listed.order_by(Image.id).execution_options(yield_per=2000)
        ):
            uses[_stem(name)] += 1
            if only is None or key in only:
                sizes[key] = size
        for batch in some_at_a_time(sizes, sizes.__getitem__):
            regions, expressions = (
                self._rows(Region, _REGION, batch),
                self._rows(Expression, _EXPRESSION, batch),
            )
            query = select(Image.export_key, *_IMAGE).join(Image.flight).where(among(Image.id, batch))
            images = self.session.connection().execute(query.order_by(Image.id)).all()
            for key, (name, *image) in zip(batch, images, strict=True):
                record = self._record(image, regions[key], expressions[key])
                record.has_namesake = uses[_stem(name)] > 1
                yield record

    def _rows(
        self, table: type[Annotation], columns: Sequence[Any], image_ids: Sequence[int]
    ) -> Mapping[int, list[_Row]]:
        query = select(*columns).where(
            among(table.image_id, image_ids), table.presence == Presence.LIVE, table.status != Status.REJECTED
        )
        rows = self.session.connection().execute(query.order_by(table.image_id, table.created_at, table.id))
        return defaultdict(list, {key: [*own] for key, own in groupby(rows.all(), itemgetter(0))})

    def _record(
        self, image: Sequence[Any], regions: Sequence[_Row], expressions: Sequence[_Row]
    ) -> ImageRecord:
        name, sha256, width, height, complete_ids, redactions, georeference, flight, split = image
        record = ImageRecord(name, (width, height), (), flight, split)
        record.sha256, record.redactions, record.georeference = sha256, redactions, georeference
        places: dict[str, int] = {}
        complete = set(complete_ids)
        for _, key, category_id, stored, by, score, is_ignore, attributes, outline, fits, *shape in regions:
            status = _STATUSES[stored]
            if is_proposed := status is Status.PROPOSED:
                complete.discard(category_id)
                if not self.include_proposed:
                    self.left_out["proposed_regions_left_out"] += 1
                    continue
            places[key], box = len(places), Box(*shape)
            outline = _read_outline(outline) if outline and box == _read_box(fits) else None
            record.regions.append(
                RegionRecord(
                    *(self.names[category_id], box, outline, is_ignore, status),
                    *(score if is_proposed else None, _read_attributes(attributes), _AUTHORSHIPS[by]),
                )
            )
        record.complete = [name for key, name in self.names.items() if key in complete]

        for _, text, target_ids, is_flagged, stored, by, window, *sources in expressions:
            status, targets = _STATUSES[stored], [places.get(key, -1) for key in _read_ids(target_ids)]
            if status is Status.PROPOSED and not self.include_proposed:
                self.left_out["proposed_expressions_left_out"] += 1
            elif is_flagged or -1 in targets:
                self.left_out["flagged_expressions_left_out"] += 1
            else:
                span = _stored_span(text, sources)
                if span is None and targets:
                    span = find_target(text, self.nouns[record.regions[targets[0]].category])
                bounds = astuple(_read_window(window)) if window else None
                record.expressions.append(
                    ExpressionRecord(text, targets, status, span, _AUTHORSHIPS[by], bounds)
                )
        return record


def _stored_span(text: str, sources: Iterable[str | None]) -> tuple[int, int] | None:
    for stored in sources:
        if stored and (source := _read_source(stored)).text == text:
            return source.target_span
    return None


def _stem(path: str) -> str:
    return splitext(basename(path))[0]
