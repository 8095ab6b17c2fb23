"""A round's snapshot: a manifest, as a version is, with nothing of a test flight in it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import batched

from sqlalchemy import ColumnElement, func, select, update

from rea.annotations import backlog
from rea.annotations.tables import Presence, Region
from rea.errors import Conflict
from rea.formats.output import size_of
from rea.geometry.overlap import overlaps
from rea.images.tables import Flight, Image
from rea.jobs.runner import Task
from rea.manifests import taking
from rea.manifests.manifest import Entry, Manifest
from rea.storage.files import Storage, replacing
from rea.terms import Split, Status
from rea.training import holdout
from rea.training.examples import Example, Label, Pair, Snapshot
from rea.training.files import RoundFiles
from rea.training.tables import Round
from rea.training.variant import ModelKind

_ON_AN_OBJECT = 0.2  # IoU at which a rejected box was only a poor one of a real object.


def is_fit_to_score(model: ModelKind) -> ColumnElement[bool]:
    """A detector can be scored only on a complete image, and SCS also on one with pairs."""
    is_complete = Image.complete_category_ids != []
    return is_complete | (Image.accepted_pairs > 0) if model == ModelKind.SCS else is_complete


def take_snapshot(task: Task, storage: Storage, row: Round) -> Snapshot:
    """Once for each round. One that is resumed reads the same again."""
    manifest = Manifest(RoundFiles.of(storage, row).snapshot)
    if manifest.path.exists():
        return read(manifest, row.model)
    backlog.work_off(task.db, row.project_id)
    _hold_out(task, row.project_id, row.model)
    with storage.keeping_files(), replacing(manifest.path) as unfinished:
        message, splits = f"Taking a snapshot for {row.name}", {Split.TRAIN, Split.VAL}
        taken = taking.take(
            task, row.project_id, unfinished, splits=splits, on_progress=lambda *_: task.report(message)
        )
        return read(taken, row.model)  # If it holds too little, it is not kept.


def read(manifest: Manifest, model: ModelKind) -> Snapshot:
    head = manifest.head
    ids = {category.name: key for key, category in head.categories.items()}
    train, val = list[Example](), list[Example]()
    for entry in manifest:
        example = _example(entry, ids, with_pairs=model == ModelKind.SCS)
        is_val = entry.record.split == Split.VAL
        if entry.held_out is False and not is_val:
            train.append(example)
        elif (entry.held_out or (is_val and entry.held_out is None)) and (example.complete or example.pairs):
            val.append(example)
    for examples in (train, val):
        examples.sort(key=lambda example: example.sha256)  # As good as shuffled, and the same everywhere.
    taught = {*(label.category_id for label in example.objects) for example in train}
    if not taught or not any(
        e.pairs or taught & e.complete & {x.category_id for x in e.objects} for e in val
    ):
        raise Conflict(
            "Too little to learn from and to check on. Mark a few more images with objects complete."
        )
    names = {key: name for name, key in ids.items() if key in taught}
    return Snapshot(names, train, val[: holdout.MOST], head.terms)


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


def _example(entry: Entry, category_ids: Mapping[str, int], *, with_pairs: bool) -> Example:
    record = entry.record
    objects = [Label(category_ids[r.category], r.box, r.outline) for r in record.regions if not r.is_ignore]
    denied = [Label(category_ids[region.category], region.box) for region in entry.denied]
    near = overlaps([label.box for label in denied], [label.box for label in objects], _ON_AN_OBJECT)
    real = {i for i, j, _ in near if denied[i].category_id == objects[j].category_id}
    said = ((one.text, record.regions[one.targets[0]]) for one in record.expressions if len(one.targets) == 1)
    return Example(
        entry.image_id,
        record.sha256,
        entry.conditions.is_top_down if entry.conditions else None,
        frozenset(category_ids[name] for name in record.complete),
        objects,
        [label for i, label in enumerate(denied) if i not in real],
        [region.box for region in record.regions if region.is_ignore],
        [Pair(text, target.box) for text, target in said if with_pairs and not target.is_ignore],
        entry.patches,
        size_of(record),
    )
