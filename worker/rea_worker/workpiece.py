"""One image, as the steps that work on it reach it."""

from collections.abc import Collection, Generator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from sqlalchemy import select

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Look, Region
from rea.db.database import require
from rea.drafts.proposal import DRAWN
from rea.grounding import service as grounding
from rea.images import tiles
from rea.images.tables import Image
from rea.jobs.runner import Task
from rea.language.claims import read_claim
from rea.language.colour import Pixels
from rea.projects.tables import BoxKind, Project
from rea.storage.files import Storage
from rea.terms import Status
from rea.text import digest
from rea.training import service as training
from rea.training.variant import ModelKind
from rea_worker.models.interfaces import Models
lazy from rea_worker.pipeline import look
lazy from rea_worker.pipeline.propose import Brief
lazy from rea_worker.pipeline.windows import view_of

_MOST_SUGGESTED = 48  # Boxes an image. Each takes a laptop a fifth of a second.


@dataclass
class Workpiece:
    task: Task
    storage: Storage
    image_id: int

    @cached_property
    def pixels(self) -> Pixels:
        """Of an orthomosaic, only the parts that are indexed come into memory."""
        with self.task.db.read() as session:
            image = require(session, Image, self.image_id)
        return tiles.pixels_of(self.storage, image.sha256, (image.width, image.height))

    def sheet(self) -> Sheet:
        """As it is now, to be read."""
        with self.task.db.read() as session:
            return Sheet.load(session, self.image_id)

    @contextmanager
    def changing(self) -> Generator[Sheet]:
        with self.task.write() as session:
            sheet = Sheet.load(session, self.image_id, lock=True)
            yield sheet
            recheck(sheet)

    def watched(self, step: str) -> AbstractContextManager[None]:
        """Raises `Crashing` if this step keeps killing workers on this image."""
        return self.storage.crashes.watching(f"{step} {self.image_id}")

    def show_to_scs(self) -> None:
        """Call it after work that may have left new sentences. The SCS in use, if any, then judges them."""
        with self.task.db.read() as session:
            project_id = session.scalar(select(Image.project_id).where(Image.id == self.image_id))
            if not (project_id and training.in_use(session, project_id, ModelKind.SCS)):
                return
        with self.task.write() as session:
            grounding.start(session, project_id, soon=False)

    def brief(self, sheet: Sheet) -> Brief:
        with self.task.db.read() as session:
            is_oriented = require(session, Project, sheet.image.project_id).box_kind == BoxKind.ORIENTED
        wanted = () if sheet.image.is_complete else sheet.vocabulary.terms.keys() - sheet.complete
        return Brief(sheet.vocabulary, wanted, sheet.image.is_top_down, is_oriented)

    def take_a_look(self, models: Models, also: Collection[UUID] = ()) -> None:
        """Asks SigLIP about targets: the category of a draft box, and a colour that free text names."""
        sheet, coloured = self.sheet(), set[UUID]()
        if sheet.image.proposed_with == DRAWN:  # The sample downloads nothing.
            return
        sentences = [expression for expression in sheet.standing_expressions if expression.is_refereed]
        for expression in sentences:
            if (
                not expression.meaning
                and (claim := read_claim(expression.text, sheet.vocabulary))
                and claim.colour
            ):
                coloured.update(expression.target_ids)
        targets = {*also, *(target_id for expression in sentences for target_id in expression.target_ids)}
        regions = [r for r in sheet.standing_regions if r.id in targets and r.box.size >= look.SMALLEST]
        # A project's own model knows its categories far better than SigLIP does.
        trained = models.prompter.name if models.prompter else None
        unnamed = [
            r
            for r in regions
            if r.status == Status.PROPOSED and not _look_of(r).categories and r.made_by != trained
        ]
        uncoloured = [
            r for r in regions if r.id in coloured and r.colours and not (r.look and r.look.colours)
        ]
        if not unnamed and not uncoloured:
            return
        opinions = look.kinds(
            view_of(self.pixels), [region.box for region in unnamed], sheet.vocabulary, models.namer
        )
        looks = {
            region.id: replace(_look_of(region), categories=chances)
            for region, chances in zip(unnamed, opinions, strict=True)
        }
        for region in uncoloured:
            colours = look.colours(
                view_of(self.pixels), region.box, sheet.vocabulary.nouns[region.category_id], models.namer
            )
            looks[region.id] = replace(looks.get(region.id) or _look_of(region), colours=colours)
        self._store(looks)

    def suggest_attributes(self, models: Models) -> None:
        """Asks SigLIP about targets and large boxes, once for each set of attributes."""
        sheet, looks = self.sheet(), {}
        if sheet.image.proposed_with == DRAWN:
            return
        targets = {*expression.target_ids for expression in sheet.standing_expressions}
        terms = {key: term for key, term in sheet.vocabulary.terms.items() if term.attributes}
        regions = [r for r in sheet.standing_regions if r.category_id in terms and not r.is_ignore]
        regions = [region for region in regions if region.box.size >= look.SMALLEST_FOR_ATTRIBUTES]
        regions.sort(key=lambda region: (not region.touched and region.id not in targets, -region.box.size))
        for key, term in terms.items():
            question = digest(term.noun, term.attributes)
            due = [
                r for r in regions[:_MOST_SUGGESTED] if r.category_id == key and _look_of(r).asked != question
            ]
            answers = (
                look.attributes(view_of(self.pixels), [r.box for r in due], term, models.namer) if due else []
            )
            for region, chances in zip(due, answers, strict=True):
                looks[region.id] = replace(_look_of(region), attributes=chances, asked=question)
        if looks:
            self._store(looks)

    def _store(self, looks: Mapping[UUID, Look]) -> None:
        with self.changing() as sheet:
            for region_id in looks.keys() & sheet.regions.keys():
                sheet.regions[region_id].last_look = looks[region_id]


def _look_of(region: Region) -> Look:
    return region.look or Look(region.box, {}, {})
