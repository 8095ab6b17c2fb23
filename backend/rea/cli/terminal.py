"""What commands share: checked options, and a progress bar in place of a job."""

from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager

from pydantic import BaseModel, TypeAdapter, ValidationError
from sqlalchemy.orm import Session
lazy from rich.console import Console
lazy from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

from rea.db.database import Database
from rea.errors import Invalid, explain
from rea.installation import Installation
from rea.text import Name
lazy from rea.projects import service as projects


def checked[Form: BaseModel](form: type[Form], **values: object) -> Form:
    try:
        return form.model_validate(values)
    except ValidationError as error:
        raise Invalid(f"{explain(error.errors())}.") from error


def checked_name(text: str, what: str) -> str:
    try:
        return TypeAdapter[str](Name).validate_python(text)
    except ValidationError as error:
        raise Invalid(f"The {what}'s name will not do: {explain(error.errors())}.") from error


def project_named(installation: Installation, name: str) -> int:
    with installation.db.read() as session:
        return projects.named(session, checked_name(name, "project")).id


class TerminalTask:
    def __init__(self, db: Database, bar: Progress) -> None:
        self.db, self._bar, self._row = db, bar, bar.add_task("Starting", total=None)

    def write(self) -> AbstractContextManager[Session]:
        return self.db.write()

    def report(self, message: str, done: int | None = None, total: int | None = None) -> None:
        self._bar.update(self._row, description=message, completed=done, total=total)


@contextmanager
def showing_progress(db: Database) -> Generator[TerminalTask]:
    """On standard error, and only where that is a terminal."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        yield TerminalTask(db, bar)
