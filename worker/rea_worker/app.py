"""Starts one background process."""

import os
import threading
import warnings
from functools import partial
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import worker_shutting_down

from rea.installation import Installation
from rea.jobs.broker import celery_app
from rea.jobs.presence import present
from rea.jobs.roles import Role
from rea.jobs.runner import worker_name
from rea.jobs.tables import Queue
from rea.runtime.children import when_orphaned
from rea.runtime.supervisor import release
from rea.runtime.upkeep import SWEEP_SECONDS, TIDY_SECONDS
from rea_worker import tasks


def run(role: Role, *, supervised: bool) -> None:
    with (
        Installation.open() as installation,
        present(installation.settings.data_dir, role, worker_name(os.getpid())),
    ):
        if supervised:
            when_orphaned(partial(_leave, installation))
        installation.broker.connect()
        app = celery_app(installation.settings.broker, patient=role != Role.INTERACTIVE)
        app.set_current()
        if role == Role.BEAT:
            app.add_periodic_task(SWEEP_SECONDS, app.signature(tasks.SWEEP), expires=SWEEP_SECONDS)
            app.add_periodic_task(
                TIDY_SECONDS, app.signature(tasks.TIDY), expires=TIDY_SECONDS, queue=Queue.FILES.value
            )
            # The schedule is in code, so beat needs no file, which a kill could corrupt.
            app.Beat(scheduler="celery.beat:Scheduler", quiet=True, redirect_stdouts=False).run()
            return
        if role in {Role.BATCH, Role.LANGUAGE, Role.TRAINING}:
            # Models take every core, and a referee must not feel it.
            os.nice(19 if role == Role.TRAINING else 10)
        # Celery scolds root for the sake of pickled messages. Ours are JSON.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        tasks.register(app, installation)
        # Celery would finish the job first, which takes longer than Docker waits. In a thread, since
        # the signal may have come in the middle of a transaction.
        worker_shutting_down.connect(
            lambda **_: threading.Thread(target=_leave, args=[installation]).start(), weak=False
        )
        # `solo` runs one job at a time in this process: models load once, and CUDA is never forked.
        options: dict[str, Any] = {
            "pool": "solo",
            "quiet": True,
            "redirect_stdouts": False,
            "hostname": f"{role}@%h",
        }
        app.Worker(
            queues=[role.value], without_mingle=True, without_gossip=True, without_heartbeat=True, **options
        ).start()


def _leave(installation: Installation) -> None:
    """At once: every step of a job is a transaction, and the next worker goes on from the last."""
    try:
        release(installation, os.getpid(), crashed=False)
    finally:
        os._exit(0)
