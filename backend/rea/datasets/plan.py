"""What an import would bring: its files read, and their labels paired with images. It changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from rea.datasets.sources import is_labels, scan
from rea.datasets.surroundings import Picture, Surroundings, size_of
from rea.errors import ReaError
from rea.formats import catalogue, detection
from rea.formats.collector import Collector, Page
from rea.formats.names import Format
from rea.formats.record import CategoryRecord, ImageRecord, Problem
from rea.formats.source import LabelSet, SourceFile, reason_of
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.images.intake import EVERY_SECONDS
from rea.jobs.runner import Task
from rea.storage.files import Storage
from rea.terms import Status
from rea.text import fold

_IMAGES_COMPARED = 30


@dataclass(frozen=True)
class Options:
    images_from: Path | None = None
    status: Status = Status.ACCEPTED
    format: Format | None = None
    categories: Mapping[str, str | None] = frozendict()  # New names. None leaves a category out.
    preferred: Sequence[str] = ()  # The label sets that win where several hold the same boxes.
    every_seconds: float = EVERY_SECONDS
    labels: bool = True
    draft: bool = True
    looks_around: bool = True  # For images and class names, in the folders near labels that came alone.


@dataclass(eq=False)
class Labels:
    source: LabelSet
    found: Collector
    pictures: dict[Page, Picture]  # The pages that are to be imported.
    yields_to: Labels | None = None  # Another form of the same boxes, which is imported instead.

    @property
    def lists_every_object(self) -> bool:
        """Of some image, and as a person's word rather than a model's."""
        return not self.found.counts["scored"] and any(page.is_complete for page in self.pictures)

    def __str__(self) -> str:
        name = str(self.source.name)
        return f"{'the labels' if name == '.' else name} ({catalogue.title_of(self.source)})"


@dataclass
class Plan:
    options: Options
    pictures: list[SourceFile] = field(default_factory=list)
    labels: list[Labels] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        notes = [f"{one}: {note}" for one in self.labels if one.pictures for note in one.found.notes]
        return notes + [
            f"Left out {one}: {one.yields_to} has the same objects in more detail. "
            "To take it instead, import it alone."
            for one in self.labels
            if one.yields_to
        ]

    def categories(self, labels: Labels) -> list[CategoryRecord]:
        names = self._names(labels)
        return [replace(c, name=names[c.name]) for c in labels.found.categories if c.name in names]

    def records(self, labels: Labels) -> Iterator[tuple[Page, Picture, ImageRecord]]:
        names = self._names(labels) if self.options.categories else None
        for page, picture in labels.pictures.items():
            record = labels.found.record(page)
            yield page, picture, record if names is None else _renamed(record, names)

    def _names(self, labels: Labels) -> dict[str, str]:
        wanted = {fold(old): new for old, new in self.options.categories.items()}
        names = {c.name: wanted.get(fold(c.name), c.name) for c in labels.found.categories}
        return {old: new for old, new in names.items() if new}


def make(
    task: Task, storage: Storage, project_id: int, source: Path, workspace: Path, options: Options
) -> Plan:
    plan = Plan(options)
    task.report("Looking through the files")
    if source.suffix.lower() in {".yaml", ".yml"} and source.is_file():
        source = source.parent  # YOLO's own tools take a set by its data.yaml.
    files = _files(source, workspace, plan)
    label_files = [file for file in files if is_labels(file.name) and options.labels]
    plan.pictures = [file for file in files if not is_labels(file.name)]
    if options.images_from:
        plan.pictures += [f for f in _files(options.images_from, workspace, plan) if not is_labels(f.name)]
    is_on_disk = options.looks_around and (source.is_dir() or is_labels(source))
    home = (source if source.is_dir() else source.parent) if is_on_disk else None
    around = Surroundings(task.db, storage, project_id, [*plan.pictures, *label_files], home=home)

    sets, problems = detection.detect(label_files, options.format)
    plan.problems += problems
    for label_set in sets:
        task.report(f"Reading {Problem(str(label_set.name), catalogue.title_of(label_set))}")
        plan.labels.append(_read(label_set, around, storage))
    _share_categories(plan.labels)
    _choose_among_rivals(plan.labels, options.preferred)
    _add_backgrounds(plan)

    named = (p for labels in plan.labels for p in labels.pictures.values() if isinstance(p, SourceFile))
    plan.pictures = list(dict.fromkeys([*plan.pictures, *named]))
    plan.problems += [*one.found.problems for one in plan.labels if one.pictures or not one.yields_to]
    if not (plan.pictures or plan.labels or plan.problems):
        plan.problems.append(Problem(source.name, "It holds no images or labels."))
    return plan


def _files(source: Path, workspace: Path, plan: Plan) -> list[SourceFile]:
    found = list(scan(source, workspace))
    plan.problems += [entry for entry in found if isinstance(entry, Problem)]
    return [entry for entry in found if isinstance(entry, SourceFile)]


def _read(label_set: LabelSet, around: Surroundings, storage: Storage) -> Labels:
    labels = Labels(label_set, catalogue.read(label_set, around), {})
    for page in labels.found.pages:
        try:
            picture = around.picture_of(page)
            if page.size and (size := size_of(storage, picture)) != page.size:
                stated, actual = (" x ".join(map(str, pair)) for pair in (page.size, size))
                reason = f"Its labels are for {stated} pixels, but the upright image is {actual}."
                labels.found.problems.append(problem_with(page, reason))
            else:
                labels.pictures[page] = picture
        except (ReaError, OSError) as error:
            labels.found.problems.append(problem_with(page, reason_of(error)))
    return labels


def problem_with(page: Page, reason: str) -> Problem:
    is_its_own = page.label_file.rpartition(".")[0] == page.path
    return Problem(page.label_file, reason if is_its_own else f"{page.path}: {reason}")


def _share_categories(sets: Sequence[Labels]) -> None:
    """A folder of DOTA or VOC names only the classes that it holds, but is complete for them all."""
    for format_ in (Format.DOTA, Format.VOC):
        kin = [labels.found for labels in sets if labels.source.format == format_]
        names = dict.fromkeys(category.name for found in kin for category in found.categories)
        for found in kin:
            with found.entry(None):
                for name in names:
                    found.category(name)


def _choose_among_rivals(sets: list[Labels], preferred: Sequence[str]) -> None:
    """Data sets ship their boxes in several forms. Only the richest is kept for any image."""

    def richness(labels: Labels) -> tuple[int, ...]:
        counts = labels.found.counts
        is_preferred = str(labels.source.name) in preferred
        return is_preferred, counts["expressions"] > 0, counts["turned"] > 0, len(labels.found.categories)

    sets.sort(key=richness, reverse=True)
    taken: defaultdict[Picture, list[tuple[Labels, Page]]] = defaultdict(list)
    for labels in sets:
        if labels.found.counts["scored"]:
            continue  # Predictions are merged, however many models made them.
        shared = defaultdict(list)
        for page, picture in labels.pictures.items():
            for other, its_page in taken[picture]:
                shared[other].append((page, its_page))
        for other, pairs in shared.items():
            if not labels.found.counts["expressions"] and _repeats(labels.found, other.found, pairs):
                labels.yields_to = other
                for page, _ in pairs:
                    labels.pictures.pop(page, None)
        for page, picture in labels.pictures.items():
            taken[picture].append((labels, page))


def _repeats(first: Collector, second: Collector, pairs: Sequence[tuple[Page, Page]]) -> bool:
    """Whether most boxes of the first are in the second. One file of cars and one of people are no rivals."""
    boxes = matched = 0
    for page, other in islice((pair for pair in pairs if pair[0].regions), _IMAGES_COMPARED):
        ours, theirs = (
            [r.box for r in side.record(p).regions] for side, p in ((first, page), (second, other))
        )
        boxes += len(ours)
        matched += len({i for i, _, _ in overlaps(ours, theirs, SAME_OBJECT)})
    return matched > boxes / 2


def _add_backgrounds(plan: Plan) -> None:
    labelled = {*labels.pictures.values() for labels in plan.labels}
    unlabelled = defaultdict(list)
    for file in plan.pictures:
        if file not in labelled:
            unlabelled[file.name.parent].append(file)
    for labels in plan.labels:
        if labels.found.is_exhaustive and not labels.found.problems and not labels.yields_to:
            for folder in {p.name.parent for p in labels.pictures.values() if isinstance(p, SourceFile)}:
                for file in unlabelled.pop(folder, ()):
                    labels.pictures[labels.found.page(str(file.name), None, is_complete=True)] = file


def _renamed(record: ImageRecord, names: Mapping[str, str]) -> ImageRecord:
    """Without the categories that have no new name, and the sentences about them."""
    spare = next(iter(names.values()), None)
    new = [names.get(r.category, spare if r.is_ignore else None) for r in record.regions]
    renamed = record.with_regions({i: replace(record.regions[i], category=n) for i, n in enumerate(new) if n})
    still_open = {name for old, name in names.items() if old not in record.complete}
    renamed.complete = list(dict.fromkeys(name for name in names.values() if name not in still_open))
    return renamed
