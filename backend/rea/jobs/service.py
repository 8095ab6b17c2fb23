"""A job's life: queued, running, and then done, failed or cancelled."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, or_, select
from sqlalchemy.orm import Session

from rea.db.columns import now
from rea.db.database import require, upsert
from rea.errors import Conflict
from rea.jobs.tables import Job, JobKind, JobStatus

MOST_CRASHES = 5
_ENDED = (JobStatus.DONE, JobStatus.FAILED, JobStatus.CANCELLED)


def enqueue(
    session: Session, kind: JobKind, project_id: int, arguments: Mapping[str, Any] = frozendict()
) -> int:
    """Asks for work once, however often it is called. The broker hears of it after the commit."""
    key = json.dumps([kind, project_id, dict(arguments)], sort_keys=True)
    job_id, was_active = session.execute(
        upsert(session, Job)
        .values(
            kind=kind, project_id=project_id, arguments=dict(arguments), active_key=key, due_at=_resend_time()
        )
        .on_conflict_do_update(index_elements=[Job.active_key], set_={"again": True})
        .returning(Job.id, Job.again)
    ).one()
    if not was_active:
        enqueued(session).append((kind, job_id))
    return job_id


def enqueued(session: Session) -> list[tuple[JobKind, int]]:
    """The jobs that the broker must hear of once this transaction has committed."""
    return session.info.setdefault("enqueued", [])  # type: ignore[no-any-return]


def requeue(session: Session, job: Job) -> None:
    job.status, job.claim, job.worker, job.due_at = JobStatus.QUEUED, None, None, _resend_time()
    enqueued(session).append((job.kind, job.id))


def end(job: Job, status: JobStatus, message: str) -> None:
    job.status, job.message, job.ended_at = status, message, now()
    job.active_key = job.claim = None


def cancel(session: Session, job_id: int) -> Job:
    """What the job has stored stays. Its worker stops at its next write."""
    job = require(session, Job, job_id, lock=True)
    if job.status not in _ENDED:
        end(job, JobStatus.CANCELLED, "Cancelled.")
    return job


def retry(session: Session, job_id: int) -> Job:
    """A new job takes the old one's place, and skips what that one had done."""
    job = require(session, Job, job_id, lock=True)
    if job.status not in {JobStatus.FAILED, JobStatus.CANCELLED}:
        raise Conflict(f"Job {job_id} is {job.status}. Only a failed or cancelled job can be retried.")
    session.delete(job)
    return require(session, Job, enqueue(session, job.kind, job.project_id, job.arguments))


def recent(session: Session, project_id: int) -> Sequence[Job]:
    """Newest first. The small jobs that follow edits are left out unless they failed."""
    shown = or_(Job.kind != JobKind.DESCRIBE, Job.status == JobStatus.FAILED)
    query = select(Job).where(Job.project_id == project_id, shown).order_by(Job.id.desc()).limit(20)
    return session.scalars(query).all()


def reclaim(session: Session, worker: str, *, crashed: bool) -> None:
    """Frees the jobs of a worker that is known to be gone, without waiting for their leases."""
    _recover(session, (Job.status == JobStatus.RUNNING) & (Job.worker == worker), crashed=crashed)


def resend(session: Session) -> None:
    """Tells the broker of every waiting job. A message that arrives twice does nothing."""
    _recover(session, Job.status == JobStatus.QUEUED, crashed=False)


def sweep(session: Session) -> None:
    """Requeues jobs whose worker fell silent or whose message was lost, and forgets old ones."""
    _recover(session, (Job.status == JobStatus.RUNNING) & (Job.due_at < now()), crashed=True)
    _recover(session, (Job.status == JobStatus.QUEUED) & (Job.due_at < now()), crashed=False)
    minor = (Job.kind == JobKind.DESCRIBE) & (Job.status == JobStatus.DONE)
    session.execute(delete(Job).where(or_(minor, Job.ended_at < now() - timedelta(days=30))))


def _recover(session: Session, which: ColumnElement[bool], *, crashed: bool) -> None:
    for job in session.scalars(select(Job).where(which).with_for_update(skip_locked=True)).all():
        job.crashes += crashed
        if job.crashes >= MOST_CRASHES:
            end(
                job, JobStatus.FAILED, f"Its worker died {job.crashes} times. Is the machine short of memory?"
            )
        else:
            requeue(session, job)


def _resend_time() -> datetime:
    return now() + timedelta(seconds=30)
