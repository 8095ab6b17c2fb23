"""Celery's view of the jobs: a message is an id, and the work runs without Celery."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from celery import Celery

from rea.datasets.uploads import import_upload
from rea.installation import Installation
from rea.jobs import runner
from rea.jobs.tables import JobKind
from rea.runtime import upkeep
from rea_worker import drafting
from rea_worker.models.stock import StockModels

SWEEP = "sweep"


def register(app: Celery, installation: Installation) -> None:
    settings, storage = installation.settings, installation.storage
    lease = timedelta(seconds=settings.job_lease_seconds)

    def job(kind: JobKind, work: Callable[[runner.Run], runner.Outcome]) -> None:
        @app.task(name=kind.value, shared=False)
        def run(job_id: int) -> None:
            runner.run(installation.db, job_id, work, lease=lease)

    job(JobKind.IMPORT, partial(import_upload, storage))
    job(JobKind.DRAFT, partial(drafting.draft_waiting, storage, StockModels(settings)))
    job(JobKind.DESCRIBE, partial(drafting.describe_edited, storage))

    @app.task(name=SWEEP, shared=False)
    def sweep() -> None:
        upkeep.sweep(installation)
