"""Keeps the workers running beside the web server, and takes them down with it."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from rea.installation import Installation
from rea.jobs import service as jobs
from rea.jobs.runner import worker_name
from rea.runtime.roles import Role

log = logging.getLogger(__name__)


class _Child(threading.Thread):
    def __init__(self, installation: Installation, role: Role, stopping: threading.Event) -> None:
        super().__init__(name=role)
        self._db, self._role, self._stopping = installation.db, role, stopping

    def run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            self._run_once()
            pause = 0.2 if time.monotonic() - started > 30 else min(2 * pause + 0.2, 15)

    def _run_once(self) -> None:
        # -P keeps the current folder off the import path. The child leaves when its input closes, so
        # it cannot outlive a killed server; in its own group, Ctrl-C reaches it only through us.
        command = [sys.executable, "-P", "-m", "rea", "worker", self._role, "--supervised"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
            while process.poll() is None and not self._stopping.wait(0.1):
                pass
            crashed = process.poll() is not None
            process.kill()  # Every step of a job is a transaction, so there is nothing to wait for.
        if crashed:
            log.warning(
                "The %s worker stopped with status %d. Starting it again.", self._role, process.returncode
            )
        try:
            with self._db.write() as session:
                jobs.reclaim(session, worker_name(process.pid), crashed=crashed)
        except OperationalError:
            log.warning(
                "The database did not answer. The %s worker's job resumes when its lease ends.", self._role
            )


@contextmanager
def supervising(installation: Installation) -> Generator[None]:
    installation.broker.connect()
    stopping = threading.Event()
    children = [_Child(installation, role, stopping) for role in Role]
    for child in children:
        child.start()
    try:
        yield
    finally:
        stopping.set()
        for child in children:
            child.join()
