from datetime import datetime
from typing import Literal

from pydantic import Field

from rea.health.checks import Part
from rea.jobs.roles import Role
from rea.jobs.tables import JobKind, Queue
from rea.terms import Output


class Health(Output):
    status: Literal["ok", "degraded", "down"] = Field(
        description="While it is `degraded`, edits are saved but jobs wait."
    )
    down: list[Part]


class PartRead(Output):
    part: Part
    fault: str | None


class RunningJob(Output):
    id: int
    kind: JobKind
    project_id: int
    project: str
    done: int
    total: int


class WorkerRead(Output):
    role: Role
    name: str = Field(description="Its host and process id.")
    started_at: datetime
    job: RunningJob | None


class QueueRead(Output):
    queue: Queue
    workers: int
    running: int
    queued: int
    paused: int
    failed_today: int = Field(description="In the last 24 hours.")


class Disk(Output):
    folder: str
    free_bytes: int
    total_bytes: int


class StatusRead(Output):
    parts: list[PartRead]
    database: str = Field(description="Its kind.")
    broker: str = Field(description="Its kind.")
    workers: list[WorkerRead]
    queues: list[QueueRead]
    disk: Disk
    client: str = Field(description="The caller's address, as the sign-in throttle sees it.")
    is_https: bool
