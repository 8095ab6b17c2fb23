"""Gathers a project's accepted work into a manifest. Nothing of a test flight is ever in it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import batched
from uuid import UUID

from sqlalchemy import ColumnElement, Exists, func, select, update
from sqlalchemy.orm import Session, undefer

from rea.annotations import backlog
from rea.annotations.tables import Expression, Presence, Region
from rea.db.database import require
from rea.errors import Conflict
from rea.geometry.overlap import overlaps
from rea.images.tables import Flight, Image
from rea.jobs.runner import Task
from rea.projects.tables import Project
from rea.terms import Split, Status
from rea.training import holdout
from rea.training.manifest import Example, Label, Manifest, Pair
from rea.training.variant import ModelKind

_ON_AN_OBJECT = 0.2  # IoU at which a rejected box was only a poor one of a real object.


def is_fit_to_score(model: ModelKind) -> ColumnElement[bool]:
    """A detector can be scored only on a complete image, and SCS also on one with pairs."""
    is_complete = Image.complete_category_ids != []
    return is_complete | (Image.accepted_pairs > 0) if model == ModelKind.SCS else is_complete


def take(task: Task, project_id: int, model: ModelKind) -> Manifest:
    backlog.work_off(task.db, project_id)
    _hold_out(task, project_id, model)
    with task.db.read() as session:
        categories = require(session, Project, project_id).categories
        has_work = (Image.accepted_regions > 0) | (Image.complete_category_ids != []) | _has_rejections()
        query = select(Image).join(Flight).where(Image.project_id == project_id, Flight.split != Split.TEST)
        train, val = list[Example](), list[Example]()
        for batch in batched(
            session.scalars(query.where(has_work).options(undefer(Image.patches)).order_by(Image.sha256)),
            200,
            strict=False,
        ):
            for image, example in zip(batch, _examples(session, batch, model), strict=True):
                is_val = image.flight.split == Split.VAL
                if image.held_out is False and not is_val:
                    train.append(example)
                elif (image.held_out or (is_val and image.held_out is None)) and (
                    example.complete or example.pairs
                ):
                    val.append(example)
    taught = {*(label.category_id for label in example.objects) for example in train}
    if not taught or not any(
        e.pairs or taught & e.complete & {x.category_id for x in e.objects} for e in val
    ):
        raise Conflict(
            "Too little to learn from and to check on. Mark a few more images with objects complete."
        )
    names = {category.id: category.name for category in categories if category.id in taught}
    return Manifest(names, train, val[: holdout.MOST], [category.term for category in categories])


def _hold_out(task: Task, project_id: int, model: ModelKind) -> None:
    with task.db.read() as session:
        boxes = defaultdict[int, Counter[int]](Counter)
        accepted = Region.presence == Presence.LIVE, Region.status == Status.ACCEPTED, ~Region.is_ignore
        counts = select(Region.image_id, Region.category_id, func.count()).join(Image).where(*accepted)
        for image_id, category_id, count in session.execute(
            counts.where(Image.project_id == project_id).group_by(Region.image_id, Region.category_id)
        ):
            boxes[image_id][category_id] = count
        columns = Image.id, Image.flight_id, Image.name, Image.held_out, is_fit_to_score(model)
        rows = select(*columns).join(Flight).where(Image.project_id == project_id)
        frames = [
            holdout.Frame(*row, boxes[row.id])
            for row in session.execute(rows.where(Flight.split == Split.TRAIN))
        ]
        in_val = session.execute(rows.where(Flight.split == Split.VAL, Image.held_out.is_not(False)))
        sides = holdout.assign(frames, in_val_flights=sum(row[-1] for row in in_val))
    for some in batched(sorted(sides.items()), 2000, strict=False):
        with task.write() as session:
            session.execute(update(Image), [{"id": key, "held_out": side} for key, side in some])


def _has_rejections() -> Exists:
    return select(Region.id).where(Region.image_id == Image.id, Region.status == Status.REJECTED).exists()


def _examples(session: Session, images: Sequence[Image], model: ModelKind) -> list[Example]:
    regions = defaultdict(list)
    live = select(Region).where(
        Region.image_id.in_(image.id for image in images), Region.presence == Presence.LIVE
    )
    for region in session.scalars(live.options(undefer(Region.source_outline)).order_by(Region.id)):
        regions[region.image_id].append(region)
    sentences = defaultdict[int, list[tuple[str, UUID]]](list)
    if model == ModelKind.SCS:
        accepted = select(Expression.image_id, Expression.text, Expression.target_ids).where(
            Expression.image_id.in_(image.id for image in images),
            Expression.presence == Presence.LIVE,
            Expression.status == Status.ACCEPTED,
            Expression.flag.is_(None),
        )
        for image_id, text, target_ids in session.execute(accepted.order_by(Expression.id)):
            sentences[image_id] += [(text, *target_ids)] * (len(target_ids) == 1)
    return [_example(image, regions[image.id], sentences[image.id]) for image in images]


def _example(image: Image, regions: Sequence[Region], sentences: Sequence[tuple[str, UUID]]) -> Example:
    by_status = {status: [r for r in regions if r.status == status and not r.is_ignore] for status in Status}
    objects = [Label(r.category_id, r.box, r.outline) for r in by_status[Status.ACCEPTED]]
    boxes = {region.id: region.box for region in by_status[Status.ACCEPTED]}
    denied = [Label(r.category_id, r.box) for r in by_status[Status.REJECTED] if not r.merged_into]
    pairs = overlaps([label.box for label in denied], [label.box for label in objects], _ON_AN_OBJECT)
    real = {i for i, j, _ in pairs if denied[i].category_id == objects[j].category_id}
    return Example(
        image.id,
        image.sha256,
        image.is_top_down if image.conditions else None,
        frozenset(image.complete_category_ids) - {r.category_id for r in by_status[Status.PROPOSED]},
        objects,
        [label for i, label in enumerate(denied) if i not in real],
        [region.box for region in regions if region.is_ignore and region.stands],
        [Pair(text, boxes[target_id]) for text, target_id in sentences if target_id in boxes],
        image.patches or (),
        (image.width, image.height),
    )
