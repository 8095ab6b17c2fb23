"""Keeps the workers running beside the web server, and takes them down with it."""

from collections.abc import Generator
from contextlib import contextmanager

from rea.installation import Installation
from rea.jobs import service as jobs
from rea.jobs.roles import Role
from rea.jobs.runner import worker_name
from rea.runtime.children import Child, keeping


def release(installation: Installation, pid: int, *, crashed: bool) -> None:
    """Frees the job of a worker that has ended or is about to. A stop on purpose counts against nothing."""
    if not crashed:
        installation.storage.crashes.excuse(pid)
    with installation.db.write() as session:
        jobs.reclaim(session, worker_name(pid), crashed=crashed)


@contextmanager
def supervising(installation: Installation) -> Generator[None]:
    def ended(pid: int, crashed: bool) -> None:
        release(installation, pid, crashed=crashed)

    installation.broker.connect()
    # They get no grace: every step of a job is a transaction, so there is nothing to wait for.
    with keeping(Child(f"{role} worker", ["worker", role, "--supervised"], ended=ended) for role in Role):
        yield
