"""Which background processes are running. Each locks a file, and the system unlocks it however it ends."""

import fcntl
import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from rea.jobs.roles import Role

_FOLDER = "workers"


@dataclass(frozen=True, order=True)
class Process:
    role: Role
    name: str
    started_at: datetime


@contextmanager
def present(data_dir: Path, role: Role, name: str) -> Generator[None]:
    path = data_dir / _FOLDER / f"{role}@{name}@{uuid4().hex}"  # A restarted container has its old name.
    path.parent.mkdir(exist_ok=True)
    unlisted = path.with_name(uuid4().hex)  # Until it is locked, it would be taken for a dead one's.
    with unlisted.open("wb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        unlisted.replace(path)
        yield


def running(data_dir: Path) -> list[Process]:
    """It clears away what the others left."""
    found = []
    for path in (data_dir / _FOLDER).glob("*@*@*"):
        with suppress(FileNotFoundError), path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                role, name, _ = path.name.split("@")
                since = datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC)
                found.append(Process(Role(role), name, since))
            else:
                path.unlink()
    return sorted(found)
