import os
import shutil
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

import pytest

from rea.db.database import Database
from rea.jobs import runner
from rea.jobs.broker import Broker
from rea.jobs.presence import present
from rea.jobs.roles import Role
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.services import free_port


@pytest.fixture
def workers(installation):
    """One of each role is there until its stack is closed. This process is the `files` worker."""
    stacks = {role: ExitStack() for role in Role}
    for role, stack in stacks.items():
        name = runner.worker_name(os.getpid() if role == Role.FILES else 0)
        stack.enter_context(present(installation.settings.data_dir, role, name))
    yield stacks
    for stack in stacks.values():
        stack.close()


@one_stack
def test_strangers_learn_what_is_down_and_admins_why(installation, connect, admin, workers, monkeypatch):
    stranger = connect()

    def health():
        plain, strict = (stranger.get("/api/health", params={"strict": strict}) for strict in (False, True))
        return plain.status_code, strict.status_code, plain.json()

    def swap(**parts):
        stranger.app.state.installation = replace(stranger.app.state.installation, **parts)

    assert health() == (200, 200, {"status": "ok", "down": []})

    workers[Role.BATCH].close()
    assert health() == (200, 503, {"status": "degraded", "down": ["workers"]})

    swap(broker=Broker(f"redis://:hidden@127.0.0.1:{free_port()}"))
    assert health() == (200, 503, {"status": "degraded", "down": ["broker", "workers"]})

    usage = shutil.disk_usage("/")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _folder: usage)
    assert health() == (503, 503, {"status": "down", "down": ["broker", "workers", "disk"]})

    why = {part["part"]: part["fault"] for part in admin.get("/status")["parts"]}
    assert why["database"] is None
    assert ("REA_BROKER_URL" in why["broker"], "hidden" in why["broker"]) == (True, False)
    assert why["workers"].startswith("Not running: batch.")
    assert "1 MB left" in why["disk"]

    swap(db=Database(f"postgresql://rea@127.0.0.1:{free_port()}/rea", after_commit=print))
    assert health()[2]["down"] == ["database", "broker", "workers", "disk"]


def test_the_status_shows_each_workers_job_and_each_queue(installation, admin, workers):
    project = admin.project()
    first, *_ = (admin.upload(project, {"a.png": scenes.street()}) for _ in range(3))
    seen = []

    def fail(run):
        run.report("Reading", 2, 5)
        seen.append(admin.get("/status"))
        raise ValueError

    runner.run(installation.db, first["id"], fail, lease=timedelta(minutes=1))

    def files(status):
        return next(queue for queue in status["queues"] if queue["queue"] == "files")

    counts = {"queue": "files", "workers": 1, "queued": 2, "paused": 0}
    assert files(seen[0]) == counts | {"running": 1, "failed_today": 0}
    assert files(admin.get("/status")) == counts | {"running": 0, "failed_today": 1}
    [(role, job)] = [(worker["role"], worker["job"]) for worker in seen[0]["workers"] if worker["job"]]
    assert (role, job["id"], job["project"], job["done"], job["total"]) == (
        "files",
        first["id"],
        "Streets",
        2,
        5,
    )
