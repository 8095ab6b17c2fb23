"""An image that kills whoever opens it fails alone, and is not tried for ever."""

import hashlib
import io
import multiprocessing
import signal
from zipfile import ZipFile

import pytest
from sqlalchemy import select

from rea.jobs import service as jobs
from rea.jobs.tables import Job, JobKind
from rea.runtime.supervisor import release
from rea.storage.crashes import MOST_CRASHES
from rea.training.tables import Round
from rea.training.variant import ModelKind, Variant
from tests.conftest import one_stack
from tests.faults import crashing
from tests.support import scenes
from tests.support.endpoint import StandInEndpoint
from tests.support.referee import Referee, box, change
from tests.support.services import wait_for

pytestmark = one_stack

FILES = {"a.png": scenes.street(1), "bad.png": scenes.street(2), "c.png": scenes.street(3)}
GIVEN_UP = f"crashed the program {MOST_CRASHES} times"

# So that each new process costs milliseconds, and not seconds of imports.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        crashing.__name__,
        "openai",
        "rea_worker.beginning",
        "rea_worker.training.trainer",
        "torch._dynamo",
        "transformers.models.sam2.modeling_sam2",
    ]
)


@pytest.fixture
def crashes(installation):
    """Starts a process again after each crash, as the supervisor does. Gives how many there were."""

    def crashes(target, *arguments, poison=FILES["bad.png"]):
        arguments = installation.settings, hashlib.sha256(poison).hexdigest(), *arguments
        for count in range(2 * jobs.MOST_CRASHES):
            (process := FORKS.Process(target=target, args=arguments)).start()
            process.join()
            if process.exitcode == 0:
                return count
            assert process.exitcode == -signal.SIGSEGV
            release(installation, process.pid, crashed=True)
        pytest.fail("It is tried for ever.")

    return crashes


@pytest.fixture
def job(installation):
    def latest(kind):
        with installation.db.read() as session:
            return session.scalar(select(Job).filter_by(kind=kind, helps=None).order_by(Job.id.desc()))

    return latest


@pytest.fixture
def bad(ana, project, work):
    """The image, drafted among the others before it began to crash."""
    ana.upload(project, FILES)
    work()
    return ana.images(project)[1]


def test_import(ana, project, crashes, job):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in FILES.items():
            archive.writestr(name, content)
    ana.upload(project, {"flight.zip": packed.getvalue()})

    assert crashes(crashing.work, JobKind.IMPORT) == MOST_CRASHES
    assert [image["name"].rpartition("/")[2] for image in ana.images(project)] == ["a.png", "c.png"]
    [problem] = job("import").problems
    assert f"bad.png: It {GIVEN_UP}" in problem


def test_labels_and_their_preview(ana, project, crashes, job, installation):
    started = ana.upload(project, FILES | {"labels.json": scenes.street_labels("bad.png")})
    with installation.db.write() as session:
        jobs.enqueue(session, JobKind.PREVIEW, project["id"], session.get(Job, started["id"]).arguments)

    assert (
        crashes(crashing.work, JobKind.PREVIEW) + crashes(crashing.work, JobKind.IMPORT) <= 2 * MOST_CRASHES
    )
    assert job("preview").status == job("import").status == "done"
    assert [image["name"] for image in ana.images(project)] == ["a.png", "c.png"]


def test_drafting(ana, project, work, crashes, job):
    ana.upload(project, FILES)
    work("import")

    assert crashes(crashing.work, JobKind.DRAFT) == MOST_CRASHES
    assert [image["drafting"] for image in ana.images(project)] == ["done", "failed", "done"]
    assert job("draft").status == "done"


def test_describing_with_an_endpoint(connect, ana, project, bad, crashes, job):
    with StandInEndpoint() as endpoint:
        Referee(connect("root", is_admin=True)).put("/endpoint", {"base_url": endpoint.url, "model": "seer"})
        ana.post(f"/projects/{project['id']}/enrich")
        assert crashes(crashing.work, JobKind.ENRICH) == MOST_CRASHES
    assert job("enrich").status == "done"
    assert [problem.partition(":")[0] for problem in job("enrich").problems if GIVEN_UP in problem] == [
        "bad.png"
    ]


def test_the_jobs_that_follow_an_edit_or_a_click(installation, ana, project, bad, crashes, job):
    sheet = ana.sheet(bad)
    ana.edit(
        bad, change(sheet.regions[0], box=box(130, 380)), change(sheet.expressions[0], text="the red car")
    )
    with installation.db.write() as session:
        arguments = {"image_id": bad["id"], "form": {"clicks": [{"x": 120, "y": 380}]}}
        jobs.enqueue(session, JobKind.SEGMENT, project["id"], arguments)

    kinds = JobKind.DESCRIBE, JobKind.CHECK, JobKind.SEGMENT
    assert [crashes(crashing.work, kind) for kind in kinds] == [MOST_CRASHES, 0, MOST_CRASHES]
    assert [job(kind).status for kind in kinds] == ["failed"] * 3


def test_grounding(installation, project, bad, crashes, job):
    with installation.db.write() as session:
        facts = {"number": 1, "model": ModelKind.SCS, "variant": Variant(), "minutes": 1, "work": ""}
        session.add(Round(project_id=project["id"], is_in_use=True, **facts))
        jobs.enqueue(session, JobKind.GROUND, project["id"])

    assert crashes(crashing.work, JobKind.GROUND) == MOST_CRASHES
    assert (job("ground").status, len(job("ground").problems)) == ("done", 1)


def test_training(ana, project, work, crashes, job):
    files = scenes.yards(8)
    ana.upload(project, files)
    work("import", "recheck")
    ana.post(f"/projects/{project['id']}/rounds", {"minutes": 0.01})

    assert crashes(crashing.work, JobKind.TRAIN, poison=files["yard/003.png"]) == MOST_CRASHES
    [trained] = ana.get(f"/projects/{project['id']}/training")["rounds"]
    assert (job("train").status, trained["train_images"] + trained["val_images"]) == ("done", 7)


def test_a_round_goes_on_from_its_checkpoint_after_its_worker_is_killed(
    installation, ana, project, work, crashes
):
    ana.upload(project, scenes.yards(8))
    work("import", "recheck")
    ana.post(f"/projects/{project['id']}/rounds", {"minutes": 0.25})

    def current():
        [only] = ana.get(f"/projects/{project['id']}/training")["rounds"]
        return only

    (worker := FORKS.Process(target=crashing.work, args=(installation.settings, None, JobKind.TRAIN))).start()
    before = wait_for(lambda: (losses := current()["losses"])[1:] and losses)
    worker.kill()
    worker.join()
    release(installation, worker.pid, crashed=True)

    assert crashes(crashing.work, JobKind.TRAIN) == 0
    assert current()["ended_at"]
    assert current()["losses"][0] == before[0]
    assert len(current()["losses"]) > len(before)


def test_an_export_names_the_image_whether_the_server_or_a_worker_writes_it(ana, project, bad, crashes, job):
    address = f"/api/projects/{project['id']}/export?with_images=true&include_proposed=true"
    assert crashes(crashing.serve, address, dict(ana.client.headers)) == MOST_CRASHES
    assert f"bad.png {GIVEN_UP}" in ana.client.get(address).json()["detail"]

    ana.post(f"/projects/{project['id']}/exports", {"with_images": True, "include_proposed": True})
    assert crashes(crashing.work, JobKind.EXPORT) == 0
    assert f"bad.png {GIVEN_UP}" in job("export").message
