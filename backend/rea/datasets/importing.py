"""Imports images and labels. It can be stopped anywhere and run again, and a bad file stops nothing."""

import os
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import batched
from pathlib import Path, PurePosixPath

from pydantic import ValidationError
from sqlalchemy.orm import Session

from rea.annotations.tables import Expression, ImageTerms, PairEntry, Region
from rea.datasets import labels, plan, starters
from rea.datasets.batches import Batch
from rea.datasets.label_file import LabelFile
from rea.datasets.labels import Arrival
from rea.datasets.pacing import ahead, rows_in, some_at_a_time
from rea.datasets.plan import Labels, Options, Plan, problem_with
from rea.datasets.surroundings import Known
from rea.db.database import require
from rea.db.wholesale import analyse
from rea.drafts import service as drafts
from rea.errors import ReaError, TooLarge, Unavailable
from rea.formats.record import CategoryRecord, Problem
from rea.formats.source import SourceFile, reason_of
from rea.grounding import service as grounding
from rea.images import intake
from rea.images import service as images
from rea.images.tables import Image
from rea.jobs.runner import Task
from rea.projects import service as projects
from rea.projects.schemas import AERIAL_CATEGORIES, CategoryUpdate
from rea.projects.tables import BoxKind, Category, Project
from rea.storage.files import Storage, is_disk_full
from rea.terms import Status
from rea.text import counted

__all__ = ["Options", "Report", "import_path"]

# For each transaction: referees wait behind it on SQLite.
_IMAGES_AT_ONCE, _WRITE_SECONDS = 8, 0.1
_MANY_ROWS = 5000  # Enough to change how a query is best planned.


@dataclass
class Report:
    images: dict[SourceFile, Known] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)  # Of what is new, by its noun.
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def __str__(self) -> str:
        counts, unplaced = self.counts, self.counts["unplaced"]
        nouns = ["image", *(noun for noun in ("region", "ignore region", "expression") if counts[noun])]
        lines = {
            f"Added {', '.join(counted(counts[noun], noun) for noun in nouns)}.": True,
            f"Already here: {counted(counts['known'], 'image')}.": counts["known"],
            f"Marked as near-identical: {counted(counts['duplicate'], 'image')}.": counts["duplicate"],
            f"Waiting for SCS to find their boxes: {counted(unplaced, 'sentence')}.": unplaced,
            f"{counted(len(self.problems), 'problem')}.": self.problems,
        }
        return " ".join(line for line, holds in lines.items() if holds)


def import_path(task: Task, storage: Storage, project_id: int, source: Path, options: Options) -> Report:
    with storage.keeping_files(), storage.workspace() as workspace:
        planned = plan.make(task, storage, project_id, source, workspace, options)
        importer = _Importer(task, storage, project_id, planned, Report(notes=planned.notes))
        importer.run()
        return importer.report


@dataclass
class _Importer:
    task: Task
    storage: Storage
    project_id: int
    plan: Plan
    report: Report
    done: int = 0

    def run(self) -> None:
        self.report.problems += self.plan.problems
        # Labels settle the categories and what is left to draft, so drafting waits for them.
        files = {}
        for one in self.plan.labels:
            try:
                if one.pictures:
                    files[one] = self._add_categories(one)
            except TooLarge as error:
                self.report.problems.append(Problem(str(one.source.name), str(error)))
        with self.task.write() as session:
            project = require(session, Project, self.project_id, lock=True)
            if self.plan.pictures and not project.categories:
                projects.ensure_categories(session, project, AERIAL_CATEGORIES)
            elif self.plan.options.status == Status.ACCEPTED and any(one.lists_every_object for one in files):
                named = {*file.category_ids.values() for file in files.values()}
                self.report.notes += starters.give_way(session, project, named)
        self._add_pictures(draft=not files)
        for one, file in files.items():
            self._add_labels(one, file)
        with self.task.write() as session:
            if self.report.counts["region"] + self.report.counts["expression"] >= _MANY_ROWS:
                analyse(session, Image, Region, Expression, PairEntry, ImageTerms)
            self._start_drafting(session)

    def _advance(self, message: str, count: int) -> None:
        self.done += count
        total = len(self.plan.pictures) + sum(len(one.pictures) for one in self.plan.labels)
        self.task.report(message, self.done, total)

    def _add_categories(self, one: Labels) -> LabelFile:
        records = self.plan.categories(one)
        with self.task.write() as session:
            project = require(session, Project, self.project_id, lock=True)
            known = set(project.categories)
            with drafts.following_changes(session, project):
                found = projects.ensure_categories(session, project, [record.name for record in records])
                for record in records:
                    if found[record.name] not in known:
                        _describe(session, project, found[record.name], record)
                if one.found.counts["turned"]:
                    project.box_kind = BoxKind.ORIENTED
            return LabelFile(
                one.source.name.name or "label files",
                {name: category.id for name, category in found.items()},
                {name: {a.name: a.values for a in category.attributes} for name, category in found.items()},
                self.plan.options.status,
            )

    def _add_pictures(self, *, draft: bool) -> None:
        files = self.plan.pictures
        with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _IMAGES_AT_ONCE)) as pool:
            results = zip(files, pool.map(self._store, files, buffersize=2 * _IMAGES_AT_ONCE), strict=True)
            for batch in batched(results, _IMAGES_AT_ONCE, strict=False):
                stored = {file: result for file, result in batch if isinstance(result, intake.Stored)}
                added = self._add_images(
                    [(file.name, result) for file, result in stored.items()], draft=draft
                )
                self.report.images.update(zip(stored, added, strict=True))
                for file, result in batch:
                    if isinstance(result, Problem):
                        self.report.problems.append(result)
                    elif result is None:
                        self._add_frames(file, draft=draft)
                self._advance("Importing images", len(batch))

    def _store(self, file: SourceFile) -> intake.Stored | Problem | None:
        """None for a video."""
        try:
            return None if intake.is_video(file.path) else intake.store(self.storage, file.path)
        except (ReaError, OSError) as error:
            return _problem(file, error)

    def _add_frames(self, video: SourceFile, *, draft: bool) -> None:
        seconds = self.plan.options.every_seconds
        try:
            for name, stored in intake.take(self.storage, video.path, video.name, every_seconds=seconds):
                [image] = self._add_images([(name, stored)], draft=draft)
                self.report.images[replace(video, name=name)] = image
                self.task.report(f"Taking frames from {video.name}")
        except (ReaError, OSError) as error:
            self.report.problems.append(_problem(video, error))

    def _add_images(
        self, batch: Sequence[tuple[PurePosixPath, intake.Stored]], *, draft: bool
    ) -> list[Known]:
        added = []
        with self.task.write() as session:
            require(session, Project, self.project_id, lock=True)
            for name, stored in batch:
                image, is_new = images.add(session, self.project_id, name, stored)
                added.append(Known(image.id, (image.width, image.height)))
                self.report.counts["image" if is_new else "known"] += 1
                self.report.counts["duplicate"] += is_new and image.duplicate_of is not None
            if draft:
                self._start_drafting(session)
        return added

    def _arrivals(self, one: Labels, file: LabelFile) -> Iterator[Arrival]:
        for page, picture, record in self.plan.records(one):
            # An image that could not be stored has been reported already.
            if image := picture if isinstance(picture, Known) else self.report.images.get(picture):
                yield Arrival(page, image, record, file.key_of(record))

    def _add_labels(self, one: Labels, file: LabelFile) -> None:
        portions = some_at_a_time(self._arrivals(one, file), lambda arrival: rows_in(arrival.record))
        dialect = self.task.db.engine.dialect
        for batch in ahead(Batch(dialect, self.project_id, file, some) for some in portions):
            self._add_batch(batch, file)
            self._advance("Importing labels", len(batch.arrivals))

    def _add_batch(self, batch: Batch, file: LabelFile) -> None:
        unplaced: defaultdict[int, list[str]] = defaultdict(list)
        for arrival in batch.arrivals:
            unplaced[arrival.image.id] += arrival.record.unplaced
        with self.task.write() as session:
            require(session, Project, self.project_id, lock=True)
            rest = deque(batch.insert(session))
            self.report.counts["unplaced"] += grounding.add(session, self.project_id, unplaced)
        while rest:
            with self.task.write() as session:
                require(session, Project, self.project_id, lock=True)
                deadline = time.monotonic() + _WRITE_SECONDS
                while rest and time.monotonic() < deadline:
                    labels.place(session, rest.popleft(), file)
        for arrival in batch.arrivals:
            self.report.counts.update(arrival.outcome)
            if outside := arrival.outcome["outside"]:
                reason = f"Left out {counted(outside, 'box')} that lay outside the image."
                self.report.problems.append(problem_with(arrival.page, reason))

    def _start_drafting(self, session: Session) -> None:
        if self.plan.options.draft and images.count_waiting(session, self.project_id):
            drafts.start(session, self.project_id)


def _describe(session: Session, project: Project, category: Category, record: CategoryRecord) -> None:
    category.is_landmark = record.is_landmark
    # Another tool's list of choices need not make an attribute: it may have one value, or hundreds.
    with suppress(ValidationError):
        changes = CategoryUpdate.model_validate({"attributes": [*map(asdict, record.attributes)]})
        projects.update_category(session, project, category, changes)


def _problem(file: SourceFile, error: ReaError | OSError) -> Problem:
    if is_disk_full(error):
        raise Unavailable("The disk is full. Free some space, then import again.") from error
    return Problem(str(file.name), reason_of(error))
