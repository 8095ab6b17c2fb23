"""Runs one job in a worker: claim, heartbeat, fenced writes and the outcome."""

import contextvars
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

from rea import logs
from rea.db.columns import now
from rea.db.database import Database
from rea.errors import ReaError
from rea.jobs import service
from rea.jobs.tables import AWAITED_KINDS, MINOR_KINDS, Job, JobStatus
from rea.storage.files import is_disk_full

log = logging.getLogger(__name__)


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
    with logs.belonging_to(job_id=job_id):
        try:
            if job := _claim(db, job_id, lease):
                with logs.belonging_to(request_id=job.request_id):
                    _take_turn(Run(db, job, lease), work)
        except ClaimLost:
            log.info("Job cancelled or taken over")
        except OperationalError as error:
            log.warning("Job interrupted, until the sweeper starts it again: %s", error.orig)


def _claim(db: Database, job_id: int, lease: timedelta) -> Job | None:
    with db.write() as session:
        job = session.get(Job, job_id, with_for_update=True)
        if job is None or job.status != JobStatus.QUEUED:
            return None
        job.status, job.again, job.due_at = JobStatus.RUNNING, False, now() + lease
        job.claim, job.worker = uuid4(), worker_name(os.getpid())
        return job


def _take_turn(claimed: Run, work: Callable[[Run], Outcome]) -> None:
    job = claimed.job
    level = logging.DEBUG if job.helps or job.kind in (*MINOR_KINDS, *AWAITED_KINDS) else logging.INFO
    about = logs.fields(kind=job.kind, project_id=job.project_id)
    log.log(logging.DEBUG if job.done else level, "Job started", extra=about)
    with _heartbeat(claimed):
        status, outcome = _attempt(claimed, work)
    with claimed.db.write() as session:
        job = claimed.hold(session)
        service.add_problems(job, outcome.problems)
        job.result = outcome.result
        if status == JobStatus.QUEUED:
            service.wait_for_space(job)
        elif outcome.is_paused:
            service.pause(job, outcome.message)
        elif status == JobStatus.DONE and (job.again or not outcome.finished):
            service.requeue(session, job)
            level = logging.DEBUG
        else:
            service.end(job, status, outcome.message)
    about = logs.fields(
        kind=job.kind, seconds=round((now() - job.created_at).total_seconds(), 1), outcome=job.message or None
    )
    log.log(level if status == JobStatus.DONE else logging.WARNING, "Job %s", job.status, extra=about)
    if outcome.tidy and job.status == JobStatus.DONE:
        outcome.tidy()


def _attempt(claimed: Run, work: Callable[[Run], Outcome]) -> tuple[JobStatus, Outcome]:
    """The status is `QUEUED` where the disk is full."""
    try:
        return JobStatus.DONE, work(claimed)
    except ClaimLost, OperationalError:
        raise
    except Exception as error:
        if is_disk_full(error):
            return JobStatus.QUEUED, Outcome()
        if isinstance(error, ReaError):
            return JobStatus.FAILED, Outcome(str(error))
        log.exception("Job raised an error")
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
                log.warning("Job missed a heartbeat: the database did not answer")

    thread = threading.Thread(target=beat, daemon=True, context=contextvars.copy_context())
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
