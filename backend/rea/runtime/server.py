"""`rea serve`: the web server, with the workers as its children."""

import gc
import os
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress

import uvicorn
from fastapi import FastAPI

from rea.accounts import service as accounts
from rea.api.app import create_app
from rea.config import Settings
from rea.errors import Unavailable
from rea.installation import Installation
from rea.jobs import service as jobs
from rea.runtime.children import Child, keeping
from rea.runtime.supervisor import supervising

_MOST_PROCESSES = 4  # By default. Each may hold 20 of PostgreSQL's usual 100 connections.
_GRACE_SECONDS = 5


def serve(
    installation: Installation, host: str, port: int, *, workers: bool, say: Callable[[str], None]
) -> None:
    app = create_app(installation)
    # First, so that a second server on the same port leaves the first one's set-up link alone.
    with _listen(host, port) as listener, ExitStack() as children:
        with installation.db.write() as session:
            secret = accounts.issue_setup(session)
            jobs.resend(session)
        children.enter_context(keeping(_further_processes(installation, listener)))
        if workers:
            children.enter_context(supervising(installation))

        address = installation.settings.public_url or _address(host, listener.getsockname()[1])
        say(f"REA-Engine keeps its data in {installation.settings.data_dir}")
        # After the #, the secret stays out of logs and Referer headers.
        say(f"Make the first admin at {address}/setup#{secret}" if secret else f"Open {address}")

        _answer(app, listener, installation.settings)


def serve_too(installation: Installation, descriptor: int) -> None:
    """A further web process, on the socket of the one that started it."""
    with socket.socket(fileno=descriptor) as listener:
        _answer(create_app(installation), listener, installation.settings)


def _further_processes(installation: Installation, listener: socket.socket) -> list[Child]:
    """Python runs one thread of a process at a time. With SQLite's one writer, a second would only wait."""
    usual = 1 if installation.db.is_sqlite else min(os.process_cpu_count() or 1, _MOST_PROCESSES)
    descriptor = listener.fileno()
    child = Child("web process", ["web", str(descriptor)], [descriptor], grace=_GRACE_SECONDS + 1)
    return [child] * ((installation.settings.web_processes or usual) - 1)


def _answer(app: FastAPI, listener: socket.socket, settings: Settings) -> None:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=settings.trusted_proxies,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    gc.freeze()  # Else each full collection walks everything that is imported, in the middle of a request.
    # uvicorn raises its signal again once it has stopped, and the children must still be taken down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --host or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, port: int) -> str:
    name = "localhost" if host in {"0.0.0.0", "::"} else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
