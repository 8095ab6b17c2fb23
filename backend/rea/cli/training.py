import os
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Literal

import typer

from rea import limits
from rea.errors import Invalid, Unavailable
lazy from rea.cli.terminal import project_named, showing_progress
lazy from rea.db.database import require
lazy from rea.installation import Installation
lazy from rea.jobs import runner
lazy from rea.jobs import service as jobs
lazy from rea.jobs.tables import Job, JobKind, JobStatus
lazy from rea.training import service as training
lazy from rea.training.schemas import RoundCreate
lazy from rea.training.tables import ModelKind
lazy from rea_worker import rounds
lazy from rea_worker.models.stock import StockModels
lazy from rea_worker.shelf import Shelf

commands = typer.Typer()


@commands.command()
def train(
    project: str,
    model: Annotated[Literal["generator"], typer.Option(case_sensitive=False)] = "generator",
    minutes: Annotated[
        float, typer.Option(max=limits.TRAINING_MINUTES, help="Of training. Scoring comes on top.")
    ] = limits.USUAL_TRAINING_MINUTES,
) -> None:
    """Train on a project's accepted work, and promote the result if it beats the model in use."""
    if not minutes > 0:
        raise Invalid("--minutes must be above 0.")
    if hasattr(os, "nice"):
        os.nice(19)  # A server may be running beside it.
    with Installation.open() as installation, showing_progress(installation.db) as terminal:
        db, stock = installation.db, StockModels(installation.settings)
        project_id = project_named(installation, project)
        job_id = _job(installation, project_id, RoundCreate(model=ModelKind(model), minutes=minutes))

        def work(run: runner.Run) -> runner.Outcome:
            shown = replace(run, echo=terminal.report)
            stock.tell = shown.report
            return rounds.train_waiting(installation, Shelf(installation, stock), shown)

        try:
            runner.run(db, job_id, work, lease=timedelta(seconds=installation.settings.job_lease_seconds))
        except KeyboardInterrupt:
            with db.write() as session:
                jobs.cancel(session, job_id)
            raise
        with db.read() as session:
            job = require(session, Job, job_id)
    if job.status != JobStatus.DONE:
        raise Unavailable(job.message if job.ended_at else "A worker has taken the round over, and goes on.")
    print(job.message)


def _job(installation: Installation, project_id: int, form: RoundCreate) -> int:
    """It runs here as a job like any other. One that no worker has is taken up where it stopped."""
    with installation.db.write() as session:
        jobs.reclaim_silent(session)
        waiting = jobs.find_active(session, JobKind.TRAIN, project_id)
        jobs.enqueued(session).clear()
        if waiting and waiting.status == JobStatus.QUEUED:
            print("Resuming the round that was waiting.")
            return waiting.id
        return training.start(session, project_id, form, soon=False)[1]
