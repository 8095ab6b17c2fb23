import sys
from pathlib import Path
from typing import Annotated

import typer

from rea.errors import Conflict, Invalid
lazy from rea.backup import restoring, saving
lazy from rea.backup.contents import Contents, read_contents
lazy from rea.cli.terminal import showing_progress
lazy from rea.installation import Installation
lazy from rea.storage.files import replacing

commands = typer.Typer()


@commands.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Save the whole installation in one zip. People can go on working."""
    if file.exists():
        try:
            read_contents(file)
        except Invalid:
            raise Conflict(f"{file} exists and is no earlier backup. Name another file.") from None
    with Installation.open() as installation, showing_progress(installation.db) as terminal:
        with installation.db.read() as session:
            if not restoring.has_data(session):
                raise Conflict(
                    f"There is nothing to back up in {installation.storage.root}. Check REA_DATA_DIR."
                )
        with replacing(file) as partial:
            partial.touch(0o600)
            with partial.open("wb") as stream:
                contents = saving.save(installation.db, installation.storage, stream, terminal.report)
    print(f"Saved {contents} in {file}.")
    _exit_if_missing(contents)


@commands.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Check a backup, and fill an empty installation from it, on either database."""
    with Installation.open() as installation, showing_progress(installation.db) as terminal:
        contents = restoring.restore(installation.db, installation.storage, file, terminal.report)
    print(f"Restored {contents}, as of {contents.made_at:%Y-%m-%d %H:%M} UTC.")
    if contents.files is not None and contents.rows.get("endpoint"):
        print("A backup holds no endpoint key. If yours needs one, enter it again.")
    _exit_if_missing(contents)


def _exit_if_missing(contents: Contents) -> None:
    if contents.missing:
        heading = "The data folder lacked these files. Importing their images again brings them back."
        sys.exit("\n".join([heading, *contents.missing]))
