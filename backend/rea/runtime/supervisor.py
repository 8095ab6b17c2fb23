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
from rea.jobs.roles import Role
from rea.jobs.runner import worker_name

log = logging.getLogger(__name__)


class _Child(threading.Thread):
    def __init__(self, installation: Installation, role: Role, stopping: threading.Event) -> None:
        super().__init__(name=role)
        self._installation, self._role, self._stopping = installation, role, stopping

    def run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            try:
                self._run_once()
            except (OperationalError, OSError) as error:  # Its job then resumes when its lease ends.
                log.warning("Could not look after the %s worker: %s", self._role, error)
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
        release(self._installation, process.pid, crashed=crashed)


def release(installation: Installation, pid: int, *, crashed: bool) -> None:
    """Frees the job of a worker that has ended or is about to. A stop on purpose counts against nothing."""
    if not crashed:
        installation.storage.crashes.excuse(pid)
    with installation.db.write() as session:
        jobs.reclaim(session, worker_name(pid), crashed=crashed)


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
