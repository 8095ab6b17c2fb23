import json
import os
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

import typer

from rea import limits
from rea.errors import Invalid, Unavailable
lazy from rea.cli.terminal import checked, project_named, showing_progress
lazy from rea.db.database import require
lazy from rea.grounding.schemas import Query
lazy from rea.installation import Installation
lazy from rea.jobs import runner
lazy from rea.jobs import service as jobs
lazy from rea.jobs.tables import Job, JobKind, JobStatus
lazy from rea.training import service as training
lazy from rea.training.schemas import RoundCreate
lazy from rea_worker import locating, rounds
lazy from rea_worker.models.stock import StockModels
lazy from rea_worker.shelf import Shelf

commands = typer.Typer()


@commands.command()
def train(
    project: str,
    model: Annotated[
        Literal["generator", "ars-detr", "scs"], typer.Option(case_sensitive=False)
    ] = "generator",
    minutes: Annotated[
        float, typer.Option(max=limits.TRAINING_MINUTES, help="Of training. Scoring comes on top.")
    ] = limits.USUAL_TRAINING_MINUTES,
    preset: Annotated[
        Literal["small", "full"] | None,
        typer.Option(case_sensitive=False, help="Full is the paper's. By default, ARS-DETR's on CUDA only."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="PART", help="Switch a part off. Repeatable.")
    ] = None,
    branches: Annotated[int | None, typer.Option(help="Of SCS's attention. By default 4.")] = None,
) -> None:
    """Train on a project's accepted work, and promote the result if it beats the model in use."""
    if not minutes > 0:
        raise Invalid("--minutes must be above 0.")
    form = checked(
        RoundCreate, model=model, minutes=minutes, preset=preset, without=without or [], branches=branches
    )
    if hasattr(os, "nice"):
        os.nice(19)  # A server may be running beside it.
    with Installation.open() as installation, showing_progress(installation.db) as terminal:
        db, stock = installation.db, StockModels(installation.settings)
        project_id = project_named(installation, project)
        job_id = _job(installation, project_id, form)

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


@commands.command()
def locate(
    project: str,
    image: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Any image file.")],
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...")],
) -> None:
    """Print each sentence's box as a line of JSON, by the project's newest SCS."""
    sentences = [checked(Query, texts=[text]).texts[0] for text in texts]
    with Installation.open() as installation:
        shelf = Shelf(installation, StockModels(installation.settings))
        answers = locating.in_file(
            installation, shelf, project_named(installation, project), image, sentences
        )
    for text, suggestions in zip(texts, answers, strict=True):
        line: dict[str, object] = {"text": text, "bbox": None, "score": 0.0}
        if suggestions:
            left, top, right, bottom = suggestions[0].box.bounds
            bbox = [round(value, 2) for value in (left, top, right - left, bottom - top)]
            line |= {"bbox": bbox, "score": suggestions[0].score}
        print(json.dumps(line))


def _job(installation: Installation, project_id: int, form: RoundCreate) -> int:
    """It runs here as a job like any other. One that no worker has is taken up where it stopped."""
    with installation.db.write() as session:
        jobs.reclaim_silent(session)
        waiting = jobs.find_active(session, JobKind.TRAIN, project_id)
        jobs.enqueued(session).clear()
        is_the_same = [row.model for row in training.unfinished(session, project_id)] == [form.model]
        if waiting and waiting.status == JobStatus.QUEUED and is_the_same:
            print("Resuming the round that was waiting.")
            return waiting.id
        return training.start(session, project_id, form, soon=False)[1]
