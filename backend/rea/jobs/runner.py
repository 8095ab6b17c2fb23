"""Runs one job in a worker: claim, heartbeat, fenced writes and the outcome."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol
from uuid import uuid4

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from rea.db.columns import now
from rea.db.database import Database
from rea.errors import ReaError
from rea.jobs import service
from rea.jobs.tables import Job, JobStatus

log = logging.getLogger(__name__)

_MOST_PROBLEMS = 1000


class ClaimLost(Exception):
    """The job was cancelled, or given to another worker."""


@dataclass(frozen=True)
class Outcome:
    message: str = ""
    problems: Sequence[str] = ()
    finished: bool = True  # False sends the job to the back of its queue, to let others have a turn.
    tidy: Callable[[], object] | None = None  # Runs once the job's end is recorded, and no rerun can follow.
    is_paused: bool = False
    result: dict[str, Any] | None = None


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()}:{pid}"


class Task(Protocol):
    """Where long work writes and shows its progress: a job in a worker, or a command in a terminal."""

    @property
    def db(self) -> Database: ...

    def write(self) -> AbstractContextManager[Session]: ...

    def report(self, message: str, done: int | None = None, total: int | None = None) -> None: ...


@dataclass(frozen=True)
class Run:
    """A claimed job, as its work sees it."""

    db: Database
    job: Job  # As it was when claimed.
    lease: timedelta
    echo: Callable[[str, int | None, int | None], None] | None = None  # Also hears of its progress.

    @contextmanager
    def write(self) -> Generator[Session]:
        """A transaction that commits only if the claim still holds."""
        with self.db.write() as session:
            yield session
            # Last, because edits lock an image and then a job: the other order would deadlock.
            self.hold(session)

    def report(self, message: str, done: int | None = None, total: int | None = None) -> None:
        """Shows progress. Raises `ClaimLost`, so it is also where a cancelled job stops."""
        with self.db.write() as session:
            job = self.hold(session)
            job.message = message
            if done is not None and done > job.done:
                job.done, job.crashes = done, 0
            if total is not None:
                job.total = total
        if self.echo:
            self.echo(message, done, total)

    def hold(self, session: Session) -> Job:
        job = session.get(Job, self.job.id, with_for_update=True, populate_existing=True)
        if job is None or job.claim != self.job.claim:
            raise ClaimLost
        job.due_at = now() + self.lease
        return job


def run(db: Database, job_id: int, work: Callable[[Run], Outcome], *, lease: timedelta) -> None:
    """Does nothing unless the job is waiting, so a repeated message is harmless."""
    with db.write() as session:
        job = session.get(Job, job_id, with_for_update=True)
        if job is None or job.status != JobStatus.QUEUED:
            return
        job.status, job.again, job.due_at = JobStatus.RUNNING, False, now() + lease
        job.claim, job.worker = uuid4(), worker_name(os.getpid())
    claimed = Run(db, job, lease)
    try:
        with _heartbeat(claimed):
            status, outcome = _attempt(claimed, work)
        with db.write() as session:
            job = claimed.hold(session)
            job.problems = list(dict.fromkeys([*job.problems, *outcome.problems]))[:_MOST_PROBLEMS]
            job.result = outcome.result
            if outcome.is_paused:
                service.pause(job, outcome.message)
            elif status == JobStatus.DONE and (job.again or not outcome.finished):
                service.requeue(session, job)
            else:
                service.end(job, status, outcome.message)
        if outcome.tidy and job.status == JobStatus.DONE:
            outcome.tidy()
    except ClaimLost:
        log.info("Job %d was cancelled or taken over.", job_id)


def _attempt(claimed: Run, work: Callable[[Run], Outcome]) -> tuple[JobStatus, Outcome]:
    try:
        return JobStatus.DONE, work(claimed)
    except ClaimLost, OperationalError:  # Without its database, the lease runs out and the job resumes.
        raise
    except ReaError as error:
        return JobStatus.FAILED, Outcome(str(error))
    except Exception as error:
        log.exception("Job %d failed.", claimed.job.id)
        return JobStatus.FAILED, Outcome(
            f"{type(error).__name__}: {error}. The server's log has the details."
        )


@contextmanager
def _heartbeat(claimed: Run) -> Generator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(claimed.lease.total_seconds() / 4):
            try:
                with claimed.db.write() as session:
                    claimed.hold(session)
            except ClaimLost:
                return
            except OperationalError:
                log.warning("Job %d missed a heartbeat: the database did not answer.", claimed.job.id)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
