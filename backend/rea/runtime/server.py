"""`rea serve`: the web server, with the workers as its children."""

import gc
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress

import uvicorn

from rea.accounts import service as accounts
from rea.api.app import create_app
from rea.errors import Unavailable
from rea.installation import Installation
from rea.jobs import service as jobs
from rea.runtime.supervisor import supervising


def serve(
    installation: Installation, host: str, port: int, *, workers: bool, say: Callable[[str], None]
) -> None:
    app = create_app(installation)
    # First, so that a second server on the same port leaves the first one's set-up link alone.
    with _listen(host, port) as listener, ExitStack() as children:
        with installation.db.write() as session:
            secret = accounts.issue_setup(session)
            jobs.resend(session)
        if workers:
            children.enter_context(supervising(installation))

        address = installation.settings.public_url or _address(host, listener.getsockname()[1])
        say(f"REA-Engine keeps its data in {installation.settings.data_dir}")
        # After the #, the secret stays out of logs and Referer headers.
        say(f"Make the first admin at {address}/setup#{secret}" if secret else f"Open {address}")

        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=installation.settings.trusted_proxies,
            timeout_graceful_shutdown=5,
        )
        gc.freeze()  # Else each full collection walks everything that is imported, in the middle of a request.
        # uvicorn raises its signal again once it has stopped, and the workers must still be taken down.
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
