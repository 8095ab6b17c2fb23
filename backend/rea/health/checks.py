"""Each check raises `Unavailable`, saying what is wrong and how to mend it."""

import shutil
import tempfile
from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from rea.db.database import Database
from rea.errors import Unavailable
from rea.installation import Installation
from rea.jobs import presence
from rea.jobs.broker import Broker
from rea.jobs.roles import Role
from rea.projects.tables import Project

_LEAST_FREE_BYTES = 50 * 10**6


class Part(StrEnum):
    DATABASE = auto()
    BROKER = auto()
    WORKERS = auto()
    DISK = auto()


def check_database(db: Database) -> None:
    try:
        with db.read() as session:
            session.execute(select(Project.id).limit(1))
    except SQLAlchemyError as error:
        raise Unavailable("The database does not answer. Start it, or correct REA_DATABASE_URL.") from error


def check_broker(broker: Broker) -> None:
    try:
        broker.ping()
    except Unavailable as error:
        raise Unavailable(f"{str(error).rstrip('.')}. Start it, or correct REA_BROKER_URL.") from error


def check_workers(data_dir: Path) -> None:
    there = {process.role for process in presence.running(data_dir)}
    if missing := [role for role in Role if role not in there]:
        raise Unavailable(
            f"Not running: {', '.join(missing)}. `rea serve` starts them all, "
            f"and `rea worker {missing[0]}` starts one. The log says why one stopped."
        )


def check_disk(data_dir: Path) -> None:
    try:
        free = shutil.disk_usage(data_dir).free
        if free >= _LEAST_FREE_BYTES:
            tempfile.TemporaryFile(dir=data_dir).close()
            return
    except OSError as error:
        raise Unavailable(
            f"{data_dir} cannot be written to: {error.strerror}. Mend that, or change REA_DATA_DIR."
        ) from error
    raise Unavailable(f"The disk of {data_dir} is full, with {free / 1e6:.0f} MB left. Free some space.")


def faults(installation: Installation) -> dict[Part, str]:
    """What is down, and why."""
    data_dir = installation.settings.data_dir
    checks: Mapping[Part, Callable[[], None]] = {
        Part.DATABASE: lambda: check_database(installation.db),
        Part.BROKER: lambda: check_broker(installation.broker),
        Part.WORKERS: lambda: check_workers(data_dir),
        Part.DISK: lambda: check_disk(data_dir),
    }
    found = {}
    for part, check in checks.items():
        try:
            check()
        except (Unavailable, OSError) as error:
            found[part] = str(error)
    return found
