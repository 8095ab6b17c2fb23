import atexit
import gc
import sys

import typer

from rea import logs
from rea.cli import accounts, backup, data, doctor, processes, training, versions
from rea.errors import ReaError

app = typer.Typer(
    help="Turns drone and satellite images into boxes, each with a sentence that picks it out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(processes.commands)
app.add_typer(data.commands)
app.add_typer(training.commands)
app.add_typer(versions.commands)
app.add_typer(backup.commands)
app.add_typer(doctor.commands)
app.add_typer(accounts.users, name="user")
app.add_typer(accounts.tokens, name="token")


def main() -> None:
    gc.set_threshold(50_000)  # At the usual 2,000, looking for cycles takes a tenth of an import or export.
    atexit.register(_skip_the_last_collection)
    logs.configure("text", "warning")
    try:
        app(prog_name="rea")
    except (ReaError, OSError) as error:
        sys.exit(f"Error: {error}")


def _skip_the_last_collection() -> None:
    """It takes a fifth of a short command. But without it, torch's compiler prints pages about leaks."""
    if "torch" not in sys.modules:
        gc.freeze()
