"""What the workers are doing, and what waits for them."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from rea.db.columns import now
from rea.health.schemas import QueueRead, RunningJob, WorkerRead
from rea.jobs.presence import Process
from rea.jobs.tables import Job, JobStatus, Queue
from rea.projects.tables import Project


def workers(session: Session, running: Sequence[Process]) -> list[WorkerRead]:
    shown = aliased(Job)  # A worker that helps with a job has a hidden one of its own.
    job = shown.id, shown.kind, shown.project_id, shown.done, shown.total, Project.name.label("project")
    rows = session.execute(
        select(Job.worker, *job)
        .join_from(Job, shown, shown.id == func.coalesce(Job.helps, Job.id))
        .join(Project, Project.id == shown.project_id)
        .where(Job.status == JobStatus.RUNNING)
    )
    in_hand = {row.worker: RunningJob.model_validate(row) for row in rows}
    return [
        WorkerRead(role=one.role, name=one.name, started_at=one.started_at, job=in_hand.get(one.name))
        for one in running
    ]


def queues(session: Session, running: Sequence[Process]) -> list[QueueRead]:
    is_open = Job.status.in_([JobStatus.QUEUED, JobStatus.RUNNING, JobStatus.PAUSED])
    has_failed = (Job.status == JobStatus.FAILED) & (Job.ended_at > now() - timedelta(days=1))
    counts = Counter[tuple[Queue, JobStatus]]()
    counted = select(Job.kind, Job.status, func.count()).where(is_open | has_failed, Job.helps.is_(None))
    for kind, status, count in session.execute(counted.group_by(Job.kind, Job.status)):
        counts[kind.queue, status] += count
    return [
        QueueRead(
            queue=queue,
            workers=sum(one.role == queue.value for one in running),
            running=counts[queue, JobStatus.RUNNING],
            queued=counts[queue, JobStatus.QUEUED],
            paused=counts[queue, JobStatus.PAUSED],
            failed_today=counts[queue, JobStatus.FAILED],
        )
        for queue in Queue
    ]
