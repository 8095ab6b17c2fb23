"""Takes images through the pipeline, storing each step as it finishes. Jobs and `rea run` both come here."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from rea.annotations.sheet import Sheet
from rea.db.database import require
from rea.drafts import regions, sentences
from rea.drafts.proposal import DRAWN
from rea.endpoint import connection
from rea.errors import NotFound, Unavailable
from rea.images.tables import Drafting, Image
from rea.installation import Installation
from rea.jobs import service as jobs
from rea.jobs import sharing
from rea.jobs.runner import ClaimLost, Outcome, Run, Task
from rea.jobs.tables import Job, JobKind
from rea.language.windows import windows_of
from rea.storage.crashes import Crashing
from rea.storage.files import Storage, is_disk_full
from rea.text import counted, digest
from rea_worker.models.interfaces import Models
from rea_worker.shelf import Shelf
from rea_worker.workpiece import Workpiece
lazy from rea_worker.pipeline.expand import expand, survey
lazy from rea_worker.pipeline.mosaic import propose_in
lazy from rea_worker.pipeline.propose import propose

log = logging.getLogger(__name__)

_TURN_SECONDS = 30  # Then other projects' jobs get the worker.


def draft_waiting(installation: Installation, shelf: Shelf, run: Run) -> Outcome:
    """The work of a draft job: the project's waiting images, oldest first. Idle workers join in."""
    project_id, deadline = run.job.project_id, time.monotonic() + _TURN_SECONDS
    models = partial(shelf.in_use, project_id)
    waiting = select(Image.id).where(Image.project_id == project_id, Image.drafting == Drafting.WAITING)
    while time.monotonic() < deadline:
        image_id, left = sharing.take(run, waiting.order_by(Image.id))
        if image_id:
            run.report("Drafting")
            try:
                problems = _draft(run, installation.storage, models, image_id, deadline)
            except _TurnOver:
                break
            with run.write() as session:
                jobs.enqueue(session, JobKind.RANK, project_id, soon=False)
                if connection.current(session, installation.settings):
                    jobs.enqueue(session, JobKind.ENRICH, project_id)
                sharing.count(session, run, problems)
        elif left and not run.job.helps:
            time.sleep(0.2)  # The last images are in helpers' hands, and a helper may die.
        else:
            with run.db.read() as session:
                return Outcome(f"Drafted {counted(require(session, Job, run.job.id).done, 'image')}.")
    return Outcome(finished=False)


def draft_images(task: Task, storage: Storage, models: Models, image_ids: Sequence[int]) -> list[str]:
    """Gives a line for each image that failed."""
    problems = []
    for done, image_id in enumerate(image_ids):
        task.report("Drafting", done, len(image_ids))
        problems += _draft(task, storage, lambda: models, image_id)
    return problems


def describe_edited(storage: Storage, run: Run) -> Outcome:
    """The work of the job that follows an edit. It needs no model."""
    image_id = run.job.arguments["image_id"]
    steps = Workpiece(run, storage, image_id)
    with suppress(NotFound):  # It has been put in the trash meanwhile.
        sentences.measure(run, image_id, lambda: steps.pixels)
        sentences.describe(run, image_id, run.job.arguments.get("windows"))
        steps.show_to_scs()
    return Outcome()


def _draft(
    task: Task, storage: Storage, models: Callable[[], Models], image_id: int, deadline: float = inf
) -> list[str]:
    steps = _Steps(task, storage, image_id, deadline)
    try:
        with steps.watched("draft"):
            steps.run(models)
        steps.show_to_scs()
    except _TurnOver, ClaimLost, Unavailable, SQLAlchemyError:
        raise  # These are not the image's fault, and would meet the next too.
    except NotFound:  # It has been put in the trash meanwhile.
        return []
    except Crashing as error:
        return [_fail(task, image_id, str(error))]
    except Exception as error:
        if is_disk_full(error):
            raise
        log.exception("Drafting image %d failed.", image_id)
        return [_fail(task, image_id, f"{type(error).__name__}: {error}")]
    return []


def _fail(task: Task, image_id: int, reason: str) -> str:
    with task.write() as session:
        image = require(session, Image, image_id, lock=True)
        image.drafting, image.drafting_error = Drafting.FAILED, reason
        return f"{image.name}: {reason}"


class _TurnOver(Exception):
    """An orthomosaic takes many turns. The next goes on from the first window that is not stored."""


@dataclass
class _Steps(Workpiece):
    deadline: float  # On the monotonic clock.

    def run(self, in_use: Callable[[], Models]) -> None:
        """Goes round again if labels arrived, or the categories or the model changed, while it worked."""
        while True:
            inputs, models = self._inputs(self.sheet()), in_use()
            self._expand(models)
            self._propose(models)
            sentences.measure(self.task, self.image_id, lambda: self.pixels)
            self._survey(models)
            plans = sentences.plan(self.sheet())
            self.take_a_look(models, also=[*draft.target_ids for plan in plans for draft in plan.drafts])
            self.suggest_attributes(models)
            with self.task.write() as session:
                sheet = Sheet.load(session, self.image_id, lock=True)
                if self._inputs(sheet) == inputs and in_use().names == models.names:
                    sentences.store(sheet, plans)
                    sheet.image.drafting, sheet.image.drafting_error = Drafting.DONE, None
                    if sheet.image.proposed_with != DRAWN:
                        sheet.image.enriching = Drafting.WAITING
                    return

    def _inputs(self, sheet: Sheet) -> object:
        return sheet.vocabulary.terms, sheet.image.label_keys, self.brief(sheet).is_oriented

    def _expand(self, models: Models) -> None:
        image = self.sheet().image
        if image.drafted_conditions is None:
            conditions, signature = expand(self.pixels, image.pitch, models.namer)
            with self.changing() as sheet:
                sheet.image.drafted_conditions, sheet.image.signature = conditions, signature

    def _propose(self, models: Models) -> None:
        sheet = self.sheet()
        brief, terms = self.brief(sheet), sheet.vocabulary.terms
        words = [(key, term.noun.singular, term.labels) for key, term in terms.items()]
        recipe = digest(models.names, brief.is_oriented, words)
        if sheet.image.proposed_with in {recipe, DRAWN}:
            return
        image, windows = sheet.image, windows_of(sheet.image.width, sheet.image.height)
        for number, window in enumerate(windows if brief.wanted else (), 1):
            attempt = digest(recipe, sorted(brief.wanted), window)
            if attempt not in image.attempts:
                message = f"Drafting {image.name}, window {number} of {len(windows)}"
                proposal = propose_in(window, self.pixels, brief, models, partial(self.task.report, message))
                with self.changing() as sheet:
                    regions.store(sheet, proposal, window)
                    sheet.image.attempts = [*sheet.image.attempts, attempt]
                if time.monotonic() > self.deadline:
                    raise _TurnOver
        message = f"Drafting {image.name}"
        whole = None if windows else propose(self.pixels, brief, models, partial(self.task.report, message))
        with self.changing() as sheet:
            if whole:
                regions.store(sheet, whole)
            done = {digest(recipe, sorted(brief.wanted), window) for window in windows}
            sheet.image.attempts = [attempt for attempt in sheet.image.attempts if attempt not in done]
            # What was complete was not looked for, so it is still to do if the image is reopened.
            sheet.image.proposed_with = recipe if len(brief.wanted) == len(terms) else None

    def _survey(self, models: Models) -> None:
        """Looks at the ground under the likely targets, so that their sentences can name it."""
        sheet = self.sheet()
        if sheet.image.patches is None and (drafts := [*plan.drafts for plan in sentences.plan(sheet)]):
            boxes = [sheet.regions[draft.target_ids[0]].box for draft in drafts if len(draft.target_ids) == 1]
            patches = survey(self.pixels, boxes, models.namer)
            with self.task.write() as session:
                require(session, Image, self.image_id, lock=True).patches = patches
