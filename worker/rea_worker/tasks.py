"""Celery's view of the jobs: a message is an id, and the work runs without Celery."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from celery import Celery
from sqlalchemy.exc import OperationalError

from rea.annotations import backlog
from rea.datasets import downloads, uploads
from rea.installation import Installation
from rea.jobs import runner
from rea.jobs.tables import JobKind
from rea.review import calibration, ranking
from rea.runtime import upkeep
from rea.team import send_back
from rea.versions import publishing
from rea.versions import service as versions
from rea_worker import assisting, drafting, endpoint_jobs, evaluating, locating, rounds
from rea_worker.models.stock import StockModels
from rea_worker.shelf import Shelf

SWEEP, TIDY = "sweep", "tidy"


type Work = Callable[[runner.Run], runner.Outcome]


def work_by_kind(installation: Installation, models: StockModels) -> dict[JobKind, Work]:
    storage, shelf = installation.storage, Shelf(installation, models)

    return {
        JobKind.IMPORT: partial(uploads.import_upload, storage),
        JobKind.PREVIEW: partial(uploads.preview_upload, storage),
        JobKind.EXPORT: partial(downloads.export_project, storage),
        JobKind.FREEZE: partial(versions.freeze_job, storage),
        JobKind.PUBLISH: partial(publishing.export_job, storage),
        JobKind.EVALUATE: partial(evaluating.evaluate_upload, storage),
        JobKind.RECHECK: backlog.take_turn,
        JobKind.SEND_BACK: send_back.send_back,
        JobKind.DRAFT: partial(drafting.draft_waiting, installation, shelf),
        JobKind.DESCRIBE: partial(drafting.describe_edited, storage),
        JobKind.ENRICH: partial(endpoint_jobs.enrich_waiting, installation, models),
        JobKind.CHECK: partial(endpoint_jobs.check_edited, installation, models),
        JobKind.TRIAL: partial(endpoint_jobs.try_prompts, installation, models),
        JobKind.CALIBRATE: calibration.calibrate,
        JobKind.RANK: ranking.rank,
        JobKind.TRAIN: partial(rounds.train_waiting, installation, shelf),
        JobKind.LOCATE: partial(locating.answer, storage, shelf),
        JobKind.GROUND: partial(locating.ground_waiting, storage, shelf),
        JobKind.SEGMENT: partial(assisting.segment, storage, shelf),
        JobKind.SIMILAR: partial(assisting.add_similar, storage, shelf),
    }


def register(app: Celery, installation: Installation) -> None:
    lease = timedelta(seconds=installation.settings.job_lease_seconds)

    models = StockModels(installation.settings)

    def telling(work: Work, run: runner.Run) -> runner.Outcome:
        models.tell = run.report
        return work(run)

    def add(kind: JobKind, work: Work) -> None:
        @app.task(name=kind.value, shared=False)
        def run(job_id: int) -> None:
            runner.run(installation.db, job_id, partial(telling, work), lease=lease)

    for kind, work in work_by_kind(installation, models).items():
        add(kind, work)

    @app.task(name=SWEEP, shared=False, throws=(OperationalError,))
    def sweep() -> None:
        upkeep.sweep(installation)

    @app.task(name=TIDY, shared=False, throws=(OperationalError,))
    def tidy() -> None:
        upkeep.tidy(installation)
