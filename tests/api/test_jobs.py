from datetime import timedelta

import pytest
from sqlalchemy import update

from rea.db.columns import now
from rea.jobs import runner, service
from rea.jobs.tables import Job, JobKind
from rea.projects.tables import Project
from rea.runtime.upkeep import sweep
from tests.support import scenes

LEASE = timedelta(seconds=20)


@pytest.fixture
def job(ana, project, work):
    """A draft job that waits, with two images to do."""
    ana.upload(project, {"a.png": scenes.street(1), "b.png": scenes.street(2)})
    work(JobKind.IMPORT)
    return ana.get(f"/projects/{project['id']}/jobs")[0]


def lose_worker(installation, job):
    """Claims the job and dies, as far as the database can tell."""

    def die(_run):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runner.run(installation.db, job["id"], die, lease=LEASE)
    with installation.db.write() as session:
        session.execute(update(Job).values(due_at=now() - timedelta(seconds=1)))
    sweep(installation)


def test_a_cancelled_job_stops_midway_and_a_retry_does_the_rest(ana, project, job, models, work, monkeypatch):
    detect = models.detector.detect

    def cancel_on_the_second_image(*arguments):
        if ana.get(f"/jobs/{job['id']}")["done"] == 1:
            ana.post(f"/jobs/{job['id']}/cancel")
        return detect(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(models.detector, "detect", cancel_on_the_second_image)
        work()
    assert [image["open_regions"] for image in ana.images(project)] == [4, 0]
    assert {"status": "cancelled", "done": 1, "total": 2}.items() <= ana.get(f"/jobs/{job['id']}").items()

    ana.post(f"/jobs/{job['id']}/retry")
    work()
    assert [image["open_regions"] for image in ana.images(project)] == [4, 4]


def test_a_worker_that_lost_its_claim_writes_nothing(installation, ana, project, job):
    def work(run):
        with installation.db.write() as session:
            service.requeue(session, session.get(Job, job["id"]))
        with run.write() as session:
            session.get(Project, project["id"]).name = "overwritten"

    runner.run(installation.db, job["id"], work, lease=LEASE)

    assert ana.get(f"/projects/{project['id']}")["name"] == "Streets"
    assert ana.get(f"/jobs/{job['id']}")["status"] == "queued"


def test_work_asked_for_while_its_job_runs_is_not_lost_or_doubled(installation, ana, project, job):
    def work(_run):
        assert ana.post(f"/projects/{project['id']}/drafts")["id"] == job["id"]
        runner.run(installation.db, job["id"], lambda _: pytest.fail("a repeated message ran"), lease=LEASE)
        return runner.Outcome()

    runner.run(installation.db, job["id"], work, lease=LEASE)
    assert ana.get(f"/jobs/{job['id']}")["status"] == "queued"


def test_a_job_that_keeps_killing_workers_is_not_retried_for_ever(installation, ana, job):
    for _ in range(service.MOST_CRASHES):
        lose_worker(installation, job)
    assert ana.get(f"/jobs/{job['id']}")["status"] == "failed"
