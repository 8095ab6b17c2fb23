"""Several workers on one drafting job."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from rea.db.columns import now
from rea.jobs import runner
from rea.jobs.tables import Job, JobKind
from rea.runtime.upkeep import sweep
from rea_worker.tasks import work_by_kind
from tests.support import scenes
from tests.support.services import wait_for
from tests.support.stand_ins import StockModels

IMAGES = 5


class Worker:
    """Stops at its first detection, until it is let go."""

    def __init__(self, installation):
        self.installation, self.models = installation, StockModels()
        self.has_begun, self.may_go_on, self.dies = threading.Event(), threading.Event(), False
        detect = self.models.detector.detect

        def held_up(*arguments):
            self.has_begun.set()
            assert self.may_go_on.wait(100)
            if self.dies:
                raise SystemExit
            return detect(*arguments)

        self.models.detector.detect = held_up

    def take_a_job(self):
        with self.installation.db.read() as session:
            job_id = session.scalars(select(Job.id).filter_by(kind="draft", status="queued")).one()
        work = work_by_kind(self.installation, self.models)[JobKind.DRAFT]
        runner.run(self.installation.db, job_id, work, lease=timedelta(minutes=5))


@pytest.fixture
def both(installation, ana, project, work):
    """Two workers, each with an image in hand, and what they will come to."""
    ana.upload(project, {f"{number}.png": scenes.street(number) for number in range(IMAGES)})
    work("import")
    workers = Worker(installation), Worker(installation)
    with ThreadPoolExecutor(2) as pool:
        for worker in workers:
            worker.outcome = pool.submit(worker.take_a_job)
            assert worker.has_begun.wait(100)
        yield workers
        for worker in workers:
            worker.may_go_on.set()


def drafting_job(ana, project):
    [job] = [job for job in ana.get(f"/projects/{project['id']}/jobs") if job["kind"] == "draft"]
    return job


def test_two_workers_draft_each_image_once_under_one_progress_bar(ana, project, both):
    first, second = both
    first.may_go_on.set()
    wait_for(lambda: drafting_job(ana, project)["done"] == IMAGES - 1)
    assert drafting_job(ana, project)["status"] == "running"
    second.may_go_on.set()
    for worker in both:
        worker.outcome.result()

    job = drafting_job(ana, project)
    assert (job["status"], job["done"], job["total"], job["message"]) == ("done", 5, 5, "Drafted 5 images.")
    assert first.models.detector.calls == (IMAGES - 1) * second.models.detector.calls
    assert [image["open_regions"] for image in ana.images(project)] == [4] * IMAGES


def test_the_image_of_a_helper_that_dies_is_drafted_by_the_other(installation, ana, project, both):
    first, second = both
    second.dies = True
    second.may_go_on.set()
    assert isinstance(second.outcome.exception(), SystemExit)
    with installation.db.write() as session:
        session.execute(update(Job).where(Job.helps.is_not(None)).values(due_at=now()))
    sweep(installation)
    first.may_go_on.set()
    first.outcome.result()

    assert [image["open_regions"] for image in ana.images(project)] == [4] * IMAGES


def test_cancelling_stops_the_helpers_too(ana, project, both):
    ana.post(f"/jobs/{drafting_job(ana, project)['id']}/cancel")
    for worker in both:
        worker.may_go_on.set()
        worker.outcome.result()
    assert [image["drafting"] for image in ana.images(project)].count("done") == 1
