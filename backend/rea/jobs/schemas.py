from datetime import datetime

from rea.jobs.tables import JobKind, JobStatus
from rea.terms import Output


class JobRead(Output):
    id: int
    project_id: int
    kind: JobKind
    status: JobStatus
    done: int
    total: int
    message: str
    problems: list[str]
    created_at: datetime
    ended_at: datetime | None
