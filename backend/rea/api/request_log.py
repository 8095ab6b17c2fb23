"""Gives each request an id and a line in the log, and answers for a handler that crashes."""

import logging
import secrets
import time

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rea import logs
from rea.api.errors import reply
from rea.errors import ReaError

log = logging.getLogger(__name__)

# These come with every key press, click or file. Like reads, they are logged only at the debug level.
ROUTINE = frozenset(
    {
        *("save_edit", "answer_second_look", "offer_wordings", "segment", "find_similar", "locate"),
        "upload_file",
        *("lease_next", "lease_queue", "lease_image", "lease_writing", "lease_second_looks"),
    }
)
_CLIENT_LEFT = 499  # As nginx logs it.


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, started = secrets.token_hex(6), time.perf_counter()
        status: int | None = None

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
            await send(message)

        with logs.belonging_to(request_id=request_id):
            try:
                await self._app(scope, receive, send_with_id)
            except ClientDisconnect:
                pass
            except Exception:
                log.exception("A request crashed")
                if status is None:  # Else the server cuts the reply short, which the client notices.
                    error = ReaError(f"The server failed. Its log has the details, under {request_id}.")
                    await reply(error)(scope, receive, send_with_id)
            finally:
                _write_line(scope, status or _CLIENT_LEFT, time.perf_counter() - started)
        return None


def _write_line(scope: Scope, status: int, seconds: float) -> None:
    """Never the query, headers or body: those hold users' words and secrets."""
    if status >= 500:
        level = logging.WARNING
    elif scope["method"] in {"GET", "HEAD"} or getattr(scope.get("route"), "name", None) in ROUTINE:
        level = logging.DEBUG
    else:
        level = logging.INFO
    if log.isEnabledFor(level):
        user, client = scope.get("state", {}).get("user"), scope.get("client")
        fields = logs.fields(
            method=scope["method"],
            path=scope["path"][:300],
            status=status,
            ms=round(1000 * seconds, 1),
            user=user and user.name,
            address=client and client[0],
        )
        log.log(level, "Request", extra=fields)
