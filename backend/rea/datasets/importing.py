"""Imports images and labels. It can be stopped anywhere and run again, and a bad file stops nothing."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from errno import ENOSPC
from itertools import batched
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea import limits
from rea.annotations.sheet import Sheet
from rea.datasets import labels
from rea.datasets.matching import Matcher
from rea.datasets.sources import Problem, SourceFile, reason_of, scan
from rea.db.database import require
from rea.drafts import service as drafts
from rea.errors import Invalid, ReaError, TooLarge, Unavailable
from rea.formats import coco
from rea.formats.record import Dataset, ImageRecord
from rea.images import intake
from rea.images import service as images
from rea.images.tables import Alias, Image
from rea.jobs.runner import Task
from rea.projects import service as projects
from rea.projects.schemas import AERIAL_CATEGORIES
from rea.projects.tables import Project
from rea.storage.files import Storage
from rea.terms import Status
from rea.text import counted

_IMAGES_AT_ONCE, _LABELLED_AT_ONCE = 8, 25  # For each transaction: referees wait behind it on SQLite.


@dataclass(frozen=True)
class Options:
    images_from: Path | None = None
    status: Status = Status.ACCEPTED
    labels: bool = True
    draft: bool = True


@dataclass
class Report:
    image_ids: dict[str, int] = field(default_factory=dict)  # By the path that each came under.
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)

    def __str__(self) -> str:
        added = [counted(self.counts["images"], "image")]
        added += [
            counted(self.counts[f"{noun}s"], noun)
            for noun in ("region", "expression")
            if self.counts[f"{noun}s"]
        ]
        known = len(self.image_ids) - self.counts["images"]
        return " ".join(
            [f"Added {', '.join(added)}."]
            + [f"Already here: {counted(known, 'image')}."] * bool(known)
            + [f"{counted(len(self.problems), 'problem')}."] * bool(self.problems)
        )


def import_path(task: Task, storage: Storage, project_id: int, source: Path, options: Options) -> Report:
    with storage.workspace() as workspace:
        importer = _Importer(task, storage, project_id, options)
        importer.run(source, workspace)
        return importer.report


@dataclass
class _Importer:
    task: Task
    storage: Storage
    project_id: int
    options: Options
    report: Report = field(default_factory=Report)

    def run(self, source: Path, workspace: Path) -> None:
        self.task.report("Looking through the files")
        files = self._files(source, workspace)
        pictures = [file for file in files if not file.is_labels]
        datasets = dict(self._read([file for file in files if file.is_labels and self.options.labels]))
        if self.options.images_from:
            pictures += [
                file for file in self._files(self.options.images_from, workspace) if not file.is_labels
            ]
        elif datasets and source.is_file() and not pictures:
            pictures = self._named_beside(source, datasets)
        if not pictures and not datasets and not self.report.problems:
            self.report.problems.append(Problem(source.name, "It holds no images or labels."))

        total = len(pictures) + sum(len(list(dataset.images)) for dataset in datasets.values())
        done = 0

        def advance(message: str, count: int) -> None:
            nonlocal done
            done += count
            self.task.report(message, done, total)

        # Labels settle the categories and what is left to draft, so drafting waits for them.
        category_ids = {file: self._add_categories(dataset) for file, dataset in datasets.items()}
        with self.task.write() as session:
            project = require(session, Project, self.project_id, lock=True)
            if pictures and not project.categories:
                projects.ensure_categories(session, project, AERIAL_CATEGORIES)
        self._add_images(pictures, advance, draft=not datasets)
        for file, dataset in datasets.items():
            self._add_labels(file, dataset, category_ids[file], advance)

    def _files(self, source: Path, workspace: Path) -> list[SourceFile]:
        found = list(scan(source, workspace))
        self.report.problems += [entry for entry in found if isinstance(entry, Problem)]
        return [entry for entry in found if isinstance(entry, SourceFile)]

    def _read(self, files: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, Dataset]]:
        for file in files:
            try:
                if file.name.suffix.lower() != ".json":
                    raise Invalid("It is neither an image nor COCO JSON, the label format that can be read.")
                if file.path.stat().st_size > limits.LABEL_FILE_BYTES:
                    raise TooLarge(
                        f"It is over the limit of {limits.LABEL_FILE_BYTES // limits.GB} GB a label file."
                    )
                dataset = coco.read(file.path)
                if len(dataset.categories) > limits.CATEGORIES:
                    raise TooLarge(f"It is over the limit of {limits.CATEGORIES:,} categories.")
            except (ReaError, OSError) as error:
                self.report.problems.append(Problem(str(file.name), reason_of(error)))
            else:
                self.report.problems += [Problem(str(file.name), problem) for problem in dataset.problems]
                yield file, dataset

    def _named_beside(self, label_file: Path, datasets: Mapping[SourceFile, Dataset]) -> list[SourceFile]:
        """A label file alone brings the images that it names, where they lie in or under its folder."""
        beside = Matcher(
            (str(file.name), file) for file in scan(label_file.parent) if isinstance(file, SourceFile)
        )
        found: dict[SourceFile | None, None] = {}
        for file, dataset in datasets.items():
            for record in dataset.images:
                with suppress(Invalid):  # Reported when its labels are placed.
                    found[beside.find(record.path, label_file=file.name)] = None
        return [file for file in found if file]

    def _add_categories(self, dataset: Dataset) -> dict[str, int]:
        with self.task.write() as session:
            project = require(session, Project, self.project_id, lock=True)
            known = set(project.categories)
            with drafts.following_changes(session, project):
                found = projects.ensure_categories(
                    session, project, [record.name for record in dataset.categories]
                )
                for record in dataset.categories:
                    if found[record.name] not in known:
                        found[record.name].is_landmark = record.is_landmark
            return {name: category.id for name, category in found.items()}

    def _add_images(
        self, files: Sequence[SourceFile], advance: Callable[[str, int], None], *, draft: bool
    ) -> None:
        with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _IMAGES_AT_ONCE)) as pool:
            results = zip(files, pool.map(self._store, files, buffersize=2 * _IMAGES_AT_ONCE), strict=True)
            for batch in batched(results, _IMAGES_AT_ONCE, strict=False):
                with self.task.write() as session:
                    require(session, Project, self.project_id, lock=True)
                    for file, stored in batch:
                        if isinstance(stored, Problem):
                            self.report.problems.append(stored)
                            continue
                        image, is_new = images.add(session, self.project_id, file.name, stored)
                        self.report.image_ids[str(file.name)] = image.id
                        self.report.counts["images"] += is_new
                    if draft:
                        self._start_drafting(session)
                advance("Importing images", len(batch))

    def _store(self, file: SourceFile) -> intake.Stored | Problem:
        try:
            return intake.store(self.storage, file.path)
        except (ReaError, OSError) as error:
            if isinstance(error, OSError) and error.errno == ENOSPC:
                raise Unavailable("The disk is full. Free some space, then import again.") from error
            return Problem(str(file.name), reason_of(error))

    def _add_labels(
        self,
        file: SourceFile,
        dataset: Dataset,
        category_ids: dict[str, int],
        advance: Callable[[str, int], None],
    ) -> None:
        with self.task.db.read() as session:
            aliases = (
                select(Alias.path, Alias.image_id).join(Image).where(Image.project_id == self.project_id)
            )
            earlier = Matcher((path, image_id) for path, image_id in session.execute(aliases))
        alongside = Matcher(self.report.image_ids.items())
        label_file = labels.LabelFile(file.name.name, category_ids, self.options.status)

        def place(session: Session, record: ImageRecord) -> None:
            image_id = alongside.find(record.path, label_file=file.name) or earlier.find(
                record.path, label_file=file.name
            )
            if image_id is None:
                raise Invalid("No such image came with the labels, or is in the project.")
            sheet = Sheet.load(session, image_id, lock=True)
            labels.refuse_misfit(record, (sheet.image.width, sheet.image.height))
            counts = labels.place(sheet, record, label_file)
            self.report.counts += counts
            if counts["outside"]:
                raise Invalid(f"Left out {counted(counts['outside'], 'box')} that lay outside the image.")

        for batch in batched(dataset.images, _LABELLED_AT_ONCE, strict=False):
            with self.task.write() as session:
                require(session, Project, self.project_id, lock=True)
                for record in batch:
                    try:
                        place(session, record)
                    except (Invalid, TooLarge) as error:
                        self.report.problems.append(Problem(str(file.name), f"{record.path}: {error}"))
            advance("Importing labels", len(batch))
        with self.task.write() as session:
            self._start_drafting(session)

    def _start_drafting(self, session: Session) -> None:
        if self.options.draft and images.count_waiting(session, self.project_id):
            drafts.start(session, self.project_id)
