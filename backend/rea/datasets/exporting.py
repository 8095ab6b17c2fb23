"""Gathers a project's work into the neutral record, from one unchanging view of the database."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from rea.annotations.tables import Annotation, Expression, Presence, Region
from rea.db.database import Database, require
from rea.errors import Invalid
from rea.formats import coco
from rea.formats.record import CategoryRecord, Dataset, ExpressionRecord, ImageRecord, RegionRecord
from rea.images import pixels
from rea.images.tables import Image
from rea.language.wording import find_target
from rea.projects.tables import Category, Project
from rea.storage.files import Storage, replacing
from rea.terms import Output, Status
from rea.text import counted

LABELS_NAME = "annotations.json"


@dataclass(frozen=True)
class Options:
    include_proposed: bool = False
    complete_only: bool = False
    with_images: bool = False
    image_ids: Collection[int] | None = None


class Summary(Output):
    """What an export holds, and what it leaves out."""

    images: int = 0
    regions: int = 0
    expressions: int = 0
    incomplete_images: int = 0
    images_left_out: int = 0
    proposed_regions_left_out: int = 0
    proposed_expressions_left_out: int = 0
    flagged_expressions_left_out: int = 0

    def __str__(self) -> str:
        held = {"image": self.images, "region": self.regions, "expression": self.expressions}
        lines = [f"{', '.join(counted(n, noun) for noun, n in held.items())}."]
        if self.incomplete_images:
            lines.append(
                f"Not complete, so objects may lack a box: {counted(self.incomplete_images, 'image')}."
            )
        left_out = {
            "image": self.images_left_out,
            "proposed region": self.proposed_regions_left_out,
            "proposed expression": self.proposed_expressions_left_out,
            "flagged expression": self.flagged_expressions_left_out,
        }
        if any(left_out.values()):
            lines.append(f"Left out: {', '.join(counted(n, noun) for noun, n in left_out.items() if n)}.")
        return "\n".join(lines)


def export(db: Database, storage: Storage, project_id: int, target: Path, options: Options) -> Summary:
    """One JSON file; with images a folder; and either in a zip if the target is named so."""
    is_zip = target.suffix.lower() == ".zip"
    is_folder = options.with_images and not is_zip
    if target.exists() and target.is_dir() != is_folder:
        raise Invalid(
            f"{target} is {'a file, but this export is a folder' if is_folder else 'a folder. Name a file'}."
        )
    with storage.workspace() as workspace:
        labels = workspace / LABELS_NAME if is_zip else target / LABELS_NAME if is_folder else target
        with db.read() as session, replacing(labels) as partial, partial.open("wb") as file:
            selection = _Selection(session, require(session, Project, project_id), options)
            coco.write(selection.dataset(), file)
        originals = {
            name: storage.original(sha256) for name, sha256 in selection.files.items() if options.with_images
        }
        if is_zip:
            _write_zip(target, labels, originals)
        else:
            for name, original in originals.items():
                with replacing(target / name) as partial:
                    pixels.write_without_tags(original, partial)
    return selection.summary


def preview(db: Database, project_id: int, options: Options) -> Summary:
    with db.read() as session:
        selection = _Selection(session, require(session, Project, project_id), options)
        selection.images()
        return selection.summary


def _write_zip(target: Path, labels: Path, originals: Mapping[str, Path]) -> None:
    with replacing(target) as partial, ZipFile(partial, "w") as archive:
        archive.write(labels, LABELS_NAME, ZIP_DEFLATED)
        for name, original in originals.items():
            picture = labels.with_name(f"picture{Path(name).suffix}")
            pixels.write_without_tags(original, picture)
            archive.write(picture, name)


@dataclass
class _Selection:
    session: Session
    project: Project
    options: Options
    summary: Summary = field(default_factory=Summary)
    files: dict[str, str] = field(default_factory=dict)  # Each chosen image's hash, by its name.

    def dataset(self) -> Dataset:
        categories = {category.id: category for category in self.project.categories}
        records = (*self._records(batch, categories) for batch in batched(self.images(), 200, strict=False))
        return Dataset([CategoryRecord(c.name, c.is_landmark) for c in categories.values()], records)

    def images(self) -> list[int]:
        """Chooses the images and fills in the summary, from the counts that every image keeps."""
        options, summary, chosen = self.options, self.summary, []
        columns = select(
            *(Image.id, Image.name, Image.sha256, Image.is_complete),
            *(Image.open_regions, Image.accepted_regions),
            *(Image.open_pairs, Image.accepted_pairs, Image.flagged_pairs),
        )
        for image in self.session.execute(
            columns.where(Image.project_id == self.project.id).order_by(Image.id)
        ):
            if options.image_ids is not None and image.id not in options.image_ids:
                continue
            drafts = image.open_pairs - image.flagged_pairs
            has_work = options.include_proposed or image.accepted_regions or image.accepted_pairs
            is_chosen = image.is_complete or (has_work and not options.complete_only)
            summary.flagged_expressions_left_out += image.flagged_pairs
            if is_chosen:
                chosen.append(image.id)
                self.files[image.name] = image.sha256
                summary.incomplete_images += not image.is_complete
                summary.regions += image.accepted_regions + image.open_regions * options.include_proposed
                summary.expressions += image.accepted_pairs + drafts * options.include_proposed
            else:
                summary.images_left_out += 1
            if not (is_chosen and options.include_proposed):
                summary.proposed_regions_left_out += image.open_regions
                summary.proposed_expressions_left_out += drafts
        summary.images = len(chosen)
        return chosen

    def _records(self, image_ids: Sequence[int], categories: Mapping[int, Category]) -> Iterator[ImageRecord]:
        regions, expressions = self._rows(Region, image_ids), self._rows(Expression, image_ids)
        wanted = {Status.ACCEPTED, Status.PROPOSED} if self.options.include_proposed else {Status.ACCEPTED}
        for image in self.session.scalars(select(Image).where(Image.id.in_(image_ids)).order_by(Image.id)):
            undecided = {row.category_id for row in regions[image.id] if row.status == Status.PROPOSED}
            complete = [
                categories[key].name
                for key in image.complete_category_ids
                if key in categories and key not in undecided
            ]
            record = ImageRecord(
                image.name, (image.width, image.height), complete, image.flight.name, image.flight.split
            )
            places: dict[UUID, int] = {}
            category_at = []
            for row in regions[image.id]:
                if row.status in wanted:
                    places[row.id] = len(places)
                    category_at.append(categories[row.category_id])
                    record.regions.append(_region(row, category_at[-1]))
            for expression in expressions[image.id]:
                if expression.status not in wanted:
                    continue
                if expression.flag:
                    if expression.status == Status.PROPOSED:  # The images' counts know only of accepted ones.
                        self.summary.expressions -= 1
                        self.summary.flagged_expressions_left_out += 1
                    continue
                targets = [places[target_id] for target_id in expression.target_ids]
                span = expression.target_span
                if span is None and targets:
                    span = find_target(expression.text, category_at[targets[0]].term.noun)
                record.expressions.append(ExpressionRecord(expression.text, targets, expression.status, span))
            yield record

    def _rows[Row: Annotation](self, table: type[Row], image_ids: Sequence[int]) -> Mapping[int, list[Row]]:
        standing = (
            table.image_id.in_(image_ids),
            table.presence == Presence.LIVE,
            table.status != Status.REJECTED,
        )
        rows = defaultdict(list)
        query = select(table).where(*standing).order_by(table.created_at, table.id).options(undefer("*"))
        for row in self.session.scalars(query):
            rows[row.image_id].append(row)
        return rows


def _region(region: Region, category: Category) -> RegionRecord:
    score = region.score if region.status == Status.PROPOSED else None
    return RegionRecord(category.name, region.box, region.outline, region.is_ignore, region.status, score)
