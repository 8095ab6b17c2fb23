"""The work that calls the endpoint: a project's waiting images, a check after an edit, and a trial."""

import logging
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from rea.annotations.sheet import Sheet
from rea.db.database import require
from rea.drafts import sentences
from rea.endpoint import connection, ledger, prompts
from rea.endpoint.client import Client
from rea.endpoint.question import Halted
from rea.endpoint.schemas import Endpoint, TrialCreate
from rea.errors import Conflict, Unavailable
from rea.images.tables import Drafting, Image
from rea.installation import Installation
from rea.jobs import service as jobs
from rea.jobs.runner import ClaimLost, Outcome, Run, Task
from rea.jobs.tables import Job, JobKind, JobStatus
from rea.projects.tables import Project
from rea.storage.crashes import Crashing
from rea.storage.files import is_disk_full
from rea.text import counted
from rea_worker.enriching import Enrichment, Voice
from rea_worker.models.interfaces import Models
from rea_worker.workpiece import Workpiece

log = logging.getLogger(__name__)

LARGE_RUN = 100  # Images. More than this wait for a person who has seen the estimate.
_TURN_SECONDS = 15  # Then checks of typed text, and other projects, get the worker.


def enrich_waiting(installation: Installation, models: Models, run: Run) -> Outcome:
    project_id, done = run.job.project_id, run.job.done
    with run.write() as session:
        endpoint, project = (
            connection.current(session, installation.settings),
            require(session, Project, project_id, lock=True),
        )
        waiting = ledger.images_waiting(session, project_id)
        expected = f"about {waiting * ledger.tokens_per_image(session, project_id):,} tokens"
        ready = select(Image.id).where(
            Image.project_id == project_id,
            Image.enriching == Drafting.WAITING,
            Image.drafting == Drafting.DONE,
        )
        image_ids = session.scalars(ready.order_by(Image.id).limit(1000)).all()
        project.has_go_ahead &= waiting > LARGE_RUN
    if endpoint is None:
        return Outcome("No endpoint is set.")
    if waiting > LARGE_RUN and not project.has_go_ahead:
        return Outcome(
            f"{counted(waiting, 'image')} would take {expected}. Resume to go ahead.", is_paused=True
        )

    deadline, problems = time.monotonic() + _TURN_SECONDS, list[str]()
    in_turn = takewhile(lambda _: time.monotonic() < deadline, image_ids)
    message = f"With {endpoint.model}, {expected} to go"
    run.report(message, done, done + waiting)
    try:
        for failures in _enriching(installation, models, run, endpoint, project_id, in_turn):
            done, problems = done + 1, problems + failures
            run.report(message, done)
    except Halted as halt:
        return Outcome(str(halt), problems, is_paused=True)
    return Outcome(f"Described {counted(done, 'image')}.", problems, finished=not image_ids)


def enrich_images(
    installation: Installation, models: Models, task: Task, project_id: int, image_ids: Sequence[int]
) -> list[str]:
    """Gives a line for each call that failed. Without an endpoint it does nothing."""
    with task.db.read() as session:
        endpoint = connection.current(session, installation.settings)
    problems: list[str] = []
    if endpoint:
        task.report(f"Describing with {endpoint.model}", 0, len(image_ids))
        try:
            for done, failures in enumerate(
                _enriching(installation, models, task, endpoint, project_id, image_ids), 1
            ):
                problems += failures
                task.report(f"Describing with {endpoint.model}", done)
        except (Halted, Unavailable) as halt:
            problems.append(str(halt))
    return problems


def check_edited(installation: Installation, models: Models, run: Run) -> Outcome:
    """Reads an image's free text blind, or without an endpoint, has SigLIP look at its colours."""
    project_id, piece = (
        run.job.project_id,
        Workpiece(run, installation.storage, run.job.arguments["image_id"]),
    )
    sentences.measure(run, piece.image_id, lambda: piece.pixels)
    piece.suggest_attributes(models)
    with run.db.read() as session:
        endpoint = connection.current(session, installation.settings)
        enriching = jobs.find_active(session, JobKind.ENRICH, project_id)
    if endpoint is None:
        piece.take_a_look(models)
        piece.show_to_scs()
        return Outcome()
    reason = enriching.message if enriching and enriching.status == JobStatus.PAUSED else None
    if reason is None:
        try:
            with _speaking(run, endpoint, project_id) as (voice, _):
                (enrichment := Enrichment(piece, voice, models)).referee(describing=False)
        except Halted as halt:
            reason = str(halt)
        else:
            piece.show_to_scs()
            if enrichment.failures:
                raise Unavailable(f"{piece.sheet().image.name}: {enrichment.failures[0]}")
            return Outcome()
    # The project's one paused job says why, and reads this image once it is resumed.
    with run.write() as session:
        require(session, Image, piece.image_id, lock=True).enriching = Drafting.WAITING
        jobs.pause(
            require(session, Job, jobs.enqueue(session, JobKind.ENRICH, project_id), lock=True), reason
        )
    return Outcome()


def try_prompts(installation: Installation, models: Models, run: Run) -> Outcome:
    trial = TrialCreate.model_validate(run.job.arguments["form"])
    with run.db.read() as session:
        endpoint = connection.current(session, installation.settings)
    if endpoint is None:
        raise Conflict("No endpoint is set.")
    with _speaking(run, endpoint, run.job.project_id) as (voice, _):
        piece = Workpiece(run, installation.storage, run.job.arguments["image_id"])
        enrichment = Enrichment(piece, replace(voice, prompts=trial.prompts), models)
        result = enrichment.trial().model_dump(mode="json")
    return Outcome(problems=enrichment.failures, result=result)


@contextmanager
def _speaking(task: Task, endpoint: Endpoint, project_id: int) -> Generator[tuple[Voice, Client]]:
    with task.write() as session:
        newest = prompts.history(session, project_id)[0]
        corrections = prompts.recent_corrections(session, project_id)
    with Client(endpoint) as client:
        ask = ledger.Ledger(task.db, client, project_id).ask
        yield Voice(ask, endpoint.model, newest.prompts, newest.version, corrections), client


def _enriching(
    installation: Installation,
    models: Models,
    task: Task,
    endpoint: Endpoint,
    project_id: int,
    image_ids: Iterable[int],
) -> Iterator[list[str]]:
    """Each image's failures, as it is done. An image makes one call at a time, so threads set the limit."""
    with (
        _speaking(task, endpoint, project_id) as (voice, client),
        ThreadPoolExecutor(endpoint.concurrency) as pool,
    ):
        pieces = (Workpiece(task, installation.storage, image_id) for image_id in image_ids)
        try:
            yield from pool.map(partial(_enrich, voice, models), pieces, buffersize=endpoint.concurrency)
        finally:
            client.stop("Stopped.")


def _enrich(voice: Voice, models: Models, piece: Workpiece) -> list[str]:
    enrichment = Enrichment(piece, voice, models)
    try:
        with piece.watched("enrich"):
            enrichment.run()
    except Halted, ClaimLost, Unavailable, SQLAlchemyError:
        raise  # These are not the image's fault, and would meet the next too.
    except Crashing as error:
        enrichment.failures.append(str(error))
    except Exception as error:
        if is_disk_full(error):
            raise
        log.exception("Describing image %d failed.", piece.image_id)
        enrichment.failures.append(f"{type(error).__name__}: {error}")
    piece.show_to_scs()
    with piece.task.write() as session:
        sheet = Sheet.load(session, piece.image_id, lock=True)
        if enrichment.failures:
            sheet.image.enriching = Drafting.FAILED
        elif enrichment.is_finished(sheet):
            sheet.image.enriching = Drafting.DONE
        return [f"{sheet.image.name}: {failure}" for failure in dict.fromkeys(enrichment.failures)]
