import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rea import logs
from rea.jobs.roles import Role
lazy from rea.config import load_settings
lazy from rea.installation import Installation
lazy from rea.runtime import secrets, server
lazy from rea.runtime.children import when_orphaned
lazy from rea_worker import app as worker_app

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    workers: Annotated[bool, typer.Option(help="Turn off where workers run as services.")] = True,
) -> None:
    """Start the web application and its workers. Ctrl-C stops them all."""
    _start_logging()
    with Installation.open() as installation:
        server.serve(installation, host, port, workers=workers, say=partial(print, flush=True))


@commands.command(hidden=True)
def web(descriptor: int) -> None:
    """A further web process, which `rea serve` starts."""
    when_orphaned(partial(os._exit, 0))  # Before the slow imports: until it leaves, it holds the port.
    _start_logging()
    with Installation.open() as installation:
        server.serve_too(installation, descriptor)


@commands.command()
def worker(role: Role, supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run one background process by itself. `rea serve` starts one of each."""
    _start_logging()
    worker_app.run(role, supervised=supervised)


@commands.command("secrets")
def make_secrets(folder: Path, postgres: str = "postgres:5432", redis: str = "redis:6379") -> None:
    """Write passwords and URLs for PostgreSQL and Redis into a folder, for REA_SECRETS_DIR."""
    secrets.write_secrets(folder, postgres=postgres, redis=redis)


def _start_logging() -> None:
    settings = load_settings()
    logs.configure(settings.log_format, settings.log_level)
