"""Gathers a project's work into the neutral record, from one unchanging view of the database."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import batched
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from sqlalchemy import Row, case, func, select
from sqlalchemy.orm import Session

from rea.annotations.tables import Annotation, Expression, Presence, Region
from rea.formats.record import (
    AttributeRecord,
    CategoryRecord,
    Dataset,
    ExpressionRecord,
    ImageRecord,
    RegionRecord,
)
from rea.geometry.box import Box
from rea.images.tables import Flight, Image
from rea.language.nouns import Noun
from rea.language.wording import find_target
from rea.projects.tables import Project
from rea.terms import Status

type _Row = Row[*tuple[Any, ...]]

# Columns, not objects: a million of those would take minutes to make.
_IMAGE = (
    *(Image.id, Image.name, Image.export_key, Image.sha256, Image.width, Image.height),
    *(Image.complete_category_ids, Image.redactions, Image.georeference),
    *(Flight.name.label("flight"), Flight.split),
)
_REGION = (
    *(Region.image_id, Region.id, Region.category_id, Region.status, Region.authorship, Region.score),
    *(Region.is_ignore, Region.attributes, Region.source_outline),
    case((Region.source_outline.is_not(None), func.coalesce(Region.outline_box, Region.source_box))),
    *(Region.cx, Region.cy, Region.w, Region.h, Region.angle),
)
_EXPRESSION = (
    *(Expression.image_id, Expression.text, Expression.target_ids, Expression.status, Expression.authorship),
    *(Expression.flag.is_not(None), Expression.window),
    *(Expression.source, Expression.chosen, Expression.suggestion),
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
        listed = select(Image.id, Image.export_key).where(Image.project_id == project_id).order_by(Image.id)
        stems = {key: PurePosixPath(name).stem for key, name in self.session.execute(listed)}
        uses = Counter(stems.values())
        for batch in batched((key for key in stems if only is None or key in only), 50, strict=False):
            regions, expressions = (
                self._rows(Region, _REGION, batch),
                self._rows(Expression, _EXPRESSION, batch),
            )
            query = select(*_IMAGE).join(Image.flight).where(Image.id.in_(batch)).order_by(Image.id)
            for image in self.session.execute(query).all():
                record = self._record(image, regions[image.id], expressions[image.id])
                record.has_namesake = uses[stems[image.id]] > 1
                yield record

    def _rows(
        self, table: type[Annotation], columns: Sequence[Any], image_ids: Sequence[int]
    ) -> Mapping[int, list[_Row]]:
        query = select(*columns).where(
            table.image_id.in_(image_ids), table.presence == Presence.LIVE, table.status != Status.REJECTED
        )
        rows = defaultdict(list)
        for row in (
            self.session.connection()
            .execute(query.order_by(table.image_id, table.created_at, table.id))
            .all()
        ):
            rows[row[0]].append(row)
        return rows

    def _record(self, image: _Row, regions: Sequence[_Row], expressions: Sequence[_Row]) -> ImageRecord:
        record = ImageRecord(image.name, (image.width, image.height), (), image.flight, image.split)
        record.sha256, record.redactions = image.sha256, image.redactions
        record.georeference = image.georeference
        places: dict[UUID, int] = {}
        undecided = set()
        for _, key, category_id, status, by, score, is_ignore, attributes, outline, fits, *shape in regions:
            if is_proposed := status == Status.PROPOSED:
                undecided.add(category_id)
                if not self.include_proposed:
                    self.left_out["proposed_regions_left_out"] += 1
                    continue
            places[key], box = len(places), Box(*shape)
            outline, score = outline if box == fits else None, score if is_proposed else None
            record.regions.append(
                RegionRecord(self.names[category_id], box, outline, is_ignore, status, score, attributes, by)
            )
        complete = set(image.complete_category_ids) - undecided
        record.complete = [name for key, name in self.names.items() if key in complete]

        for _, text, target_ids, status, by, is_flagged, window, *sources in expressions:
            if status == Status.PROPOSED and not self.include_proposed:
                self.left_out["proposed_expressions_left_out"] += 1
            elif is_flagged or not all(key in places for key in target_ids):
                self.left_out["flagged_expressions_left_out"] += 1
            else:
                targets = [places[key] for key in target_ids]
                span = next(
                    (source.target_span for source in sources if source and source.text == text), None
                )
                if span is None and targets:
                    span = find_target(text, self.nouns[record.regions[targets[0]].category])
                record.expressions.append(
                    ExpressionRecord(text, targets, status, span, by, window and astuple(window))
                )
        return record
