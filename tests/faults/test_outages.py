"""What the soak cannot be sure to meet: a fault at just the wrong moment, and a server that hangs."""

import os
import socket
import time
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest
import pyvips

from rea.config import Settings
from rea.errors import Unavailable
from rea.images import intake, strips
from rea.installation import Installation
from rea.jobs import runner
from rea.jobs import service as jobs
from rea.jobs.tables import JobKind
from rea.projects import service as projects
from rea.storage.files import Storage
from rea_worker.tasks import work_by_kind
from tests.conftest import one_stack
from tests.support import scenes

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="Missing: /dev/full.")


@one_stack
@needs_full_device
def test_an_import_waits_out_a_full_disk(installation, monkeypatch, ana, project, models, work):
    job = ana.upload(project, {"a.png": scenes.street()})
    with monkeypatch.context() as patch:
        patch.setattr(intake.shutil, "copyfile", lambda *_: Path("/dev/full").write_text("pixels"))
        task = work_by_kind(installation, models)[JobKind.IMPORT]
        runner.run(installation.db, job["id"], task, lease=timedelta(minutes=5))
    waiting = ana.get(f"/jobs/{job['id']}")
    assert (waiting["status"], waiting["message"]) == ("queued", "Waiting for space: the disk is full")

    work("import")
    assert ana.get(f"/jobs/{job['id']}")["message"] == "Added 1 image."


@needs_full_device
def test_a_full_disk_under_libvips_is_not_taken_for_a_damaged_image():
    with pytest.raises(OSError, match="No space"), strips.minding_the_disk():
        pyvips.Image.black(2000, 2000).write_to_target(pyvips.Target.new_to_file("/dev/full"), ".png")


def test_a_broker_that_hangs_holds_up_no_one_and_is_reported(caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = Settings(broker_url=f"redis://127.0.0.1:{silent.getsockname()[1]}")
        with Installation.open(settings) as installation:
            with installation.db.write() as session:
                jobs.enqueue(session, JobKind.RANK, projects.create(session, "Streets", categories=[]).id)
            assert "sent again" not in caplog.text
            with pytest.raises(Unavailable, match="broker did not answer"):
                installation.broker.ping()
    assert "sent again" in caplog.text


def test_what_a_killed_process_left_is_cleared_and_what_is_in_use_is_not(tmp_path):
    storage = Storage(tmp_path)
    (left := storage.scratch / "work-of-a-dead-import").mkdir(parents=True)
    (upload := storage.upload(1, uuid4())).mkdir()
    with storage.workspace() as in_use:
        for folder in (left, upload, in_use):
            os.utime(folder, (0, time.time() - 3600))
        storage.clear_abandoned()
        assert [folder.exists() for folder in (left, upload, in_use)] == [False, True, True]
