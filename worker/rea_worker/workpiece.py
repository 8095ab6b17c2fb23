"""One image, as the steps that work on it reach it."""

from collections.abc import Collection, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Look
from rea.db.database import require
from rea.drafts.proposal import DRAWN
from rea.images import pixels
from rea.jobs.runner import Task
from rea.language.claims import read_claim
from rea.language.colour import Pixels
from rea.projects.tables import BoxKind, Project
from rea.storage.files import Storage
from rea.terms import Status
from rea_worker.models.interfaces import Models
lazy from rea_worker.pipeline import look
lazy from rea_worker.pipeline.propose import Brief
lazy from rea_worker.pipeline.windows import view_of


@dataclass
class Workpiece:
    task: Task
    storage: Storage
    image_id: int

    @cached_property
    def pixels(self) -> Pixels:
        return pixels.read(self.storage.original(self.sheet().image.sha256))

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
        unnamed = [r for r in regions if r.status == Status.PROPOSED and not r.look and r.made_by != trained]
        uncoloured = [
            r for r in regions if r.id in coloured and r.colours and not (r.look and r.look.colours)
        ]
        if not unnamed and not uncoloured:
            return
        opinions = look.kinds(
            view_of(self.pixels), [region.box for region in unnamed], sheet.vocabulary, models.namer
        )
        looks = {
            region.id: Look(region.box, chances, {})
            for region, chances in zip(unnamed, opinions, strict=True)
        }
        for region in uncoloured:
            colours = look.colours(
                view_of(self.pixels), region.box, sheet.vocabulary.nouns[region.category_id], models.namer
            )
            earlier = looks.get(region.id) or region.look
            looks[region.id] = Look(region.box, earlier.categories if earlier else {}, colours)
        with self.changing() as sheet:
            for region_id in looks.keys() & sheet.regions.keys():
                sheet.regions[region_id].last_look = looks[region_id]
