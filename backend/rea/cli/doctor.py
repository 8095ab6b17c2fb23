"""Commands that make sure of a set-up before anyone relies on it."""

from itertools import chain

import typer
lazy from rich.console import Console
lazy from rich.text import Text

from rea.health.finding import Severity
lazy from rea.config import load_settings
lazy from rea.runtime import doctor as installation
lazy from rea_worker import doctor as models
lazy from rea_worker.models.hub import Pretrained

commands = typer.Typer()

_COLOURS = frozendict({Severity.OK: "green", Severity.NOTE: "yellow", Severity.FAULT: "red"})


@commands.command()
def doctor() -> None:
    """Check the set-up, and say how to mend each fault. The status is 1 if there is one."""
    settings, severities = load_settings(), set()
    for finding in chain(installation.examine(settings), models.examine(settings)):
        severity = typer.style(f"{finding.severity:<5}", fg=_COLOURS[finding.severity])
        typer.echo(f"{severity}  {finding.subject:<17}  {finding.text}")
        severities.add(finding.severity)
    if Severity.FAULT in severities:
        raise typer.Exit(1)


@commands.command()
def fetch() -> None:
    """Download every pretrained model that the settings name. After that, nothing needs the internet."""
    for model in Pretrained.all(load_settings()):
        with Console(stderr=True).status("") as status:
            folder = model.fetch(lambda message: status.update(Text(message)))
        print(f"{model.variable}: {folder}")
