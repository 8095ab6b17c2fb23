"""A job's life: queued, running, and then done, failed or cancelled."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, or_, select
from sqlalchemy.orm import Session

from rea.db.columns import now
from rea.db.database import require, upsert
from rea.errors import Conflict
from rea.jobs.tables import AWAITED_KINDS, MINOR_KINDS, Job, JobKind, JobStatus
from rea.storage import crashes
from rea.text import digest

MOST_CRASHES = 10  # More than an image may cause, since a job goes on without that image.
_MOST_PROBLEMS = 1000
_LATER = timedelta(seconds=10)
_STOPPED = "Stopped by a user."
_ACTIVE = select(Job).where(Job.active_key == bindparam("key"))  # Built once: every verdict asks.
_ENDED = (JobStatus.DONE, JobStatus.FAILED, JobStatus.CANCELLED)


def enqueue(
    session: Session,
    kind: JobKind,
    project_id: int,
    arguments: Mapping[str, Any] = frozendict(),
    *,
    soon: bool = True,
    helps: int | None = None,
) -> int:
    """Asks for work once, however often it is called.

    The broker hears of it after the commit; or, if it need not start `soon`, from the sweeper.
    """
    key, due_at = _key(kind, project_id, arguments), _resend_time() if soon else now() + _LATER
    job_id, was_active, status = session.execute(
        upsert(session, Job)
        .values(kind=kind, project_id=project_id, arguments=dict(arguments), helps=helps)
        .values(active_key=key, due_at=due_at)
        .on_conflict_do_update(index_elements=[Job.active_key], set_={"again": True})
        .returning(Job.id, Job.again, Job.status)
    ).one()
    is_held_back = kind == JobKind.CHECK and status == JobStatus.QUEUED
    if soon and (not was_active or is_held_back):
        enqueued(session).append((kind, job_id))
    return job_id


def find_active(session: Session, kind: JobKind, project_id: int) -> Job | None:
    """Of a kind that takes no arguments."""
    return session.scalar(_ACTIVE, {"key": _key(kind, project_id, {})})


def enqueued(session: Session) -> list[tuple[JobKind, int]]:
    """The jobs that the broker must hear of once this transaction has committed."""
    return session.info.setdefault("enqueued", [])  # type: ignore[no-any-return]


def requeue(session: Session, job: Job) -> None:
    job.status, job.claim, job.worker, job.due_at = JobStatus.QUEUED, None, None, _resend_time()
    job.image_id = None
    enqueued(session).append((job.kind, job.id))


def wait_for_space(job: Job) -> None:
    """The sweeper starts it again, later each time: the job may itself be what fills the disk."""
    job.crashes += 1
    if job.crashes >= MOST_CRASHES:
        end(job, JobStatus.FAILED, "The disk is full. Free some space, then retry.")
    else:
        job.status, job.claim, job.worker, job.image_id = JobStatus.QUEUED, None, None, None
        job.message = "Waiting for space: the disk is full"
        job.due_at = now() + timedelta(seconds=5 * 2**job.crashes)


def end(job: Job, status: JobStatus, message: str) -> None:
    job.status, job.message, job.ended_at = status, message, now()
    job.active_key = job.claim = None


def add_problems(job: Job, problems: Iterable[str]) -> None:
    job.problems = list(dict.fromkeys([*job.problems, *problems]))[:_MOST_PROBLEMS]


def pause(job: Job, message: str) -> None:
    job.status, job.message, job.claim, job.worker = JobStatus.PAUSED, message, None, None


def resume(session: Session, project_id: int | None = None, *, unless_stopped: bool = False) -> None:
    """The paused jobs of one project, or of all. Each pauses again if its reason still holds."""
    paused = select(Job).where(Job.status == JobStatus.PAUSED).with_for_update()
    for job in session.scalars(paused.where(Job.project_id == project_id) if project_id else paused).all():
        if not (unless_stopped and job.message == _STOPPED):
            requeue(session, job)


def cancel(session: Session, job_id: int) -> Job:
    """What the job has stored stays. Its worker stops at its next write."""
    job = require(session, Job, job_id, lock=True)
    if job.status not in _ENDED and job.kind == JobKind.ENRICH:
        pause(job, _STOPPED)  # If it ended, the next image to be drafted would start another.
    elif job.status not in _ENDED:
        end(job, JobStatus.CANCELLED, "Cancelled.")
    return job


def retry(session: Session, job_id: int) -> Job:
    """A paused job resumes. Otherwise a new one takes its place, and skips what it had done."""
    job = require(session, Job, job_id, lock=True)
    if job.status == JobStatus.PAUSED:
        requeue(session, job)
        return job
    if job.status not in {JobStatus.FAILED, JobStatus.CANCELLED}:
        raise Conflict(
            f"Job {job_id} is {job.status}. Only a paused, failed or cancelled job can be retried."
        )
    session.delete(job)
    return require(session, Job, enqueue(session, job.kind, job.project_id, job.arguments))


def recent(session: Session, project_id: int) -> Sequence[Job]:
    """Newest first. The small jobs that follow edits are left out unless they failed."""
    shown = or_(Job.kind.not_in(MINOR_KINDS), Job.status == JobStatus.FAILED)
    shown &= Job.kind.not_in([JobKind.TRIAL, JobKind.PREVIEW, *AWAITED_KINDS])
    query = select(Job).where(Job.project_id == project_id, Job.helps.is_(None), shown)
    latest = session.scalars(query.order_by(Job.active_key.is_(None), Job.id.desc()).limit(20))
    return sorted(latest, key=lambda job: -job.id)


def reclaim(session: Session, worker: str, *, crashed: bool) -> None:
    """Frees the jobs of a worker that is known to be gone, without waiting for their leases."""
    _recover(session, (Job.status == JobStatus.RUNNING) & (Job.worker == worker), crashed=crashed)


def resend(session: Session) -> None:
    """Tells the broker of every waiting job. A message that arrives twice does nothing."""
    _recover(session, Job.status == JobStatus.QUEUED, crashed=False)


def reclaim_silent(session: Session) -> None:
    _recover(session, (Job.status == JobStatus.RUNNING) & (Job.due_at < now()), crashed=True)


def sweep(session: Session) -> None:
    """Requeues jobs whose worker fell silent or whose message was lost, and forgets old ones."""
    reclaim_silent(session)
    _recover(session, (Job.status == JobStatus.QUEUED) & (Job.due_at < now()), crashed=False)
    minor = Job.kind.in_(MINOR_KINDS) & (Job.status == JobStatus.DONE)
    minor |= Job.helps.is_not(None) & Job.status.in_(_ENDED)
    minor |= Job.kind.in_(AWAITED_KINDS) & (Job.ended_at < now() - timedelta(minutes=1))
    session.execute(delete(Job).where(or_(minor, Job.ended_at < now() - timedelta(days=30))))


def _recover(session: Session, which: ColumnElement[bool], *, crashed: bool) -> None:
    for job in session.scalars(select(Job).where(which).with_for_update(skip_locked=True)).all():
        job.crashes += crashed
        if job.crashes >= (crashes.MOST_CRASHES if "image_id" in job.arguments else MOST_CRASHES):
            end(
                job, JobStatus.FAILED, f"Its worker died {job.crashes} times. Is the machine short of memory?"
            )
        else:
            requeue(session, job)


def _resend_time() -> datetime:
    return now() + timedelta(seconds=30)


def _key(kind: JobKind, project_id: int, arguments: Mapping[str, Any]) -> str:
    return digest(kind, project_id, sorted(arguments.items()))
