from datetime import datetime
from enum import StrEnum, auto
from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from rea import logs
from rea.db.columns import FRESH_IDS, Base, Json, now


class Queue(StrEnum):
    """Each has its own worker, so that nothing quick waits behind something slow."""

    INTERACTIVE = auto()
    FILES = auto()
    BATCH = auto()
    LANGUAGE = auto()  # It mostly waits for the endpoint.
    TRAINING = auto()


class JobKind(StrEnum):
    IMPORT = auto()
    DRAFT = auto()
    DESCRIBE = auto()
    ENRICH = auto()
    CHECK = auto()
    TRIAL = auto()
    CALIBRATE = auto()
    RANK = auto()
    TRAIN = auto()
    SEGMENT = auto()
    SIMILAR = auto()
    LOCATE = auto()
    GROUND = auto()
    RECHECK = auto()
    SEND_BACK = auto()
    FREEZE = auto()
    PREVIEW = auto()
    EXPORT = auto()
    PUBLISH = auto()
    EVALUATE = auto()

    @property
    def queue(self) -> Queue:
        return _QUEUES[self]


_QUEUES = {
    JobKind.IMPORT: Queue.FILES,
    JobKind.CALIBRATE: Queue.FILES,
    JobKind.RANK: Queue.FILES,
    JobKind.TRAIN: Queue.TRAINING,
    JobKind.SEGMENT: Queue.INTERACTIVE,
    JobKind.SIMILAR: Queue.INTERACTIVE,
    JobKind.LOCATE: Queue.INTERACTIVE,
    JobKind.DRAFT: Queue.BATCH,
    JobKind.GROUND: Queue.BATCH,
    JobKind.FREEZE: Queue.FILES,
    JobKind.PREVIEW: Queue.FILES,
    JobKind.EXPORT: Queue.FILES,
    JobKind.PUBLISH: Queue.FILES,
    JobKind.EVALUATE: Queue.FILES,
    JobKind.RECHECK: Queue.FILES,
    JobKind.SEND_BACK: Queue.FILES,
    JobKind.DESCRIBE: Queue.INTERACTIVE,
    JobKind.ENRICH: Queue.LANGUAGE,
    JobKind.CHECK: Queue.LANGUAGE,
    JobKind.TRIAL: Queue.LANGUAGE,
}
# These follow edits.
MINOR_KINDS = (
    JobKind.DESCRIBE,
    JobKind.CHECK,
    JobKind.CALIBRATE,
    JobKind.RANK,
    JobKind.RECHECK,
    JobKind.GROUND,
)
AWAITED_KINDS = (JobKind.SEGMENT, JobKind.SIMILAR, JobKind.LOCATE)  # A request waits for their results.


class JobStatus(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    PAUSED = auto()  # Until a person resumes it. Asking for the same work meanwhile starts nothing.
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = FRESH_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    kind: Mapped[JobKind]
    arguments: Mapped[dict[str, Any]] = mapped_column(Json(dict[str, Any]))
    status: Mapped[JobStatus] = mapped_column(default=JobStatus.QUEUED, index=True)

    request_id: Mapped[str | None] = mapped_column(default=logs.request_id)  # Its cause, for the log.
    helps: Mapped[int | None]  # The job whose images it shares. Only that one is shown.
    image_id: Mapped[int | None]  # The one that it has in hand, while it runs and is shared.

    # Set until the job ends. Asking for the same work meanwhile only sets `again`.
    active_key: Mapped[str | None] = mapped_column(unique=True)
    again: Mapped[bool] = mapped_column(default=False)

    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    message: Mapped[str] = mapped_column(default="")
    problems: Mapped[list[str]] = mapped_column(Json(list[str]), default=list)

    result: Mapped[dict[str, Any] | None] = mapped_column(Json(dict[str, Any]))
    worker: Mapped[str | None]
    claim: Mapped[UUID | None]  # New with each start. A worker whose claim is gone may write nothing.
    crashes: Mapped[int] = mapped_column(default=0)  # Attempts lost since the job last made progress.
    due_at: Mapped[datetime] = mapped_column(default=now)  # When the sweeper steps in, unless it hears more.
    created_at: Mapped[datetime] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]
