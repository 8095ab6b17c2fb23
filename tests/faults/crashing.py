"""A process that gets a real segmentation fault whenever it reads one particular image."""

import ctypes
import faulthandler
import hashlib
import resource
from datetime import timedelta
from unittest.mock import patch

from fastapi.testclient import TestClient
from sqlalchemy import select

from rea.api.app import create_app
from rea.images import pixels, tiles
from rea.installation import Installation
from rea.jobs import runner
from rea.jobs.tables import Job, JobStatus
from rea_worker.shelf import Shelf
from rea_worker.tasks import work_by_kind
from tests.support.stand_ins import StockModels


class BlindScs:
    def encode(self, _pixels, _report):
        return lambda texts: [[] for _ in texts]


def work(settings, poison, kind):
    _plant(poison)
    waiting = select(Job.id).where(Job.status == JobStatus.QUEUED, Job.kind == kind).order_by(Job.id)
    with Installation.open(settings) as installation, patch.object(Shelf, "grounder", lambda *_: BlindScs()):
        task = work_by_kind(installation, StockModels())[kind]
        while True:
            with installation.db.read() as session:
                if (job_id := session.scalar(waiting)) is None:
                    return
            runner.run(installation.db, job_id, task, lease=timedelta(minutes=5))


def serve(settings, poison, address, headers):
    _plant(poison)
    with Installation.open(settings) as installation, TestClient(create_app(installation)) as client:
        client.get(address, headers=headers)


def _plant(poison):
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    open_photo, read_tile = pixels.open_photo, tiles.read_tile

    def crash_on(sha256):
        if sha256 == poison:
            ctypes.string_at(0)

    pixels.open_photo = lambda path, **options: (
        crash_on(hashlib.sha256(path.read_bytes()).hexdigest()) or open_photo(path, **options)
    )
    tiles.read_tile = lambda storage, sha256, *place: crash_on(sha256) or read_tile(storage, sha256, *place)
