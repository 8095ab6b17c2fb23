"""Celery's view of the jobs: a message is an id, and the work runs without Celery."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from celery import Celery

from rea.datasets.uploads import import_upload
from rea.installation import Installation
from rea.jobs import runner
from rea.jobs.tables import JobKind
from rea.review import calibration
from rea.runtime import upkeep
from rea_worker import drafting, endpoint_jobs
from rea_worker.models.stock import StockModels

SWEEP = "sweep"


type Work = Callable[[runner.Run], runner.Outcome]


def work_by_kind(installation: Installation, models: StockModels) -> dict[JobKind, Work]:
    storage = installation.storage
    return {
        JobKind.IMPORT: partial(import_upload, storage),
        JobKind.DRAFT: partial(drafting.draft_waiting, installation, models),
        JobKind.DESCRIBE: partial(drafting.describe_edited, storage),
        JobKind.ENRICH: partial(endpoint_jobs.enrich_waiting, installation, models),
        JobKind.CHECK: partial(endpoint_jobs.check_edited, installation, models),
        JobKind.TRIAL: partial(endpoint_jobs.try_prompts, installation, models),
        JobKind.CALIBRATE: calibration.calibrate,
    }


def register(app: Celery, installation: Installation) -> None:
    lease = timedelta(seconds=installation.settings.job_lease_seconds)

    def add(kind: JobKind, work: Work) -> None:
        @app.task(name=kind.value, shared=False)
        def run(job_id: int) -> None:
            runner.run(installation.db, job_id, work, lease=lease)

    for kind, work in work_by_kind(installation, StockModels(installation.settings)).items():
        add(kind, work)

    @app.task(name=SWEEP, shared=False)
    def sweep() -> None:
        upkeep.sweep(installation)
