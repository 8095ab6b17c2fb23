"""Starts one background process."""

import os
import sys
import threading
import warnings
from typing import Any

from celery.exceptions import SecurityWarning

from rea.installation import Installation
from rea.jobs.broker import celery_app
from rea.jobs.tables import Queue
from rea.runtime.roles import Role
from rea.runtime.upkeep import SWEEP_SECONDS, TIDY_SECONDS
from rea_worker import tasks


def run(role: Role, *, supervised: bool) -> None:
    if supervised:
        threading.Thread(target=_leave_with_parent, daemon=True).start()
    with Installation.open() as installation:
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
        if role in {Role.BATCH, Role.LANGUAGE, Role.TRAINING} and hasattr(os, "nice"):
            os.nice(
                19 if role == Role.TRAINING else 10
            )  # Models take every core, and a referee must not feel it.
        # Celery scolds root for the sake of pickled messages. Ours are JSON.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        tasks.register(app, installation)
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


def _leave_with_parent() -> None:
    """Our input is a pipe from `rea serve`, which closes however that ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
