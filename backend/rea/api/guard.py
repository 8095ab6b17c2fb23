"""Stands before every route, so that a new one is private unless it is listed here."""

import re
from urllib.parse import urlsplit

from sqlalchemy.exc import OperationalError
from starlette.concurrency import run_in_threadpool
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from rea import limits
from rea.accounts import service
from rea.accounts.tables import CredentialKind, User
from rea.api.errors import reply
from rea.errors import Forbidden, ReaError, Unauthenticated, Unavailable

COOKIE = "rea_session"
PUBLIC = frozenset(
    {
        *("/api/health", "/api/openapi.json", "/api/sign-in", "/api/setup"),
        *("/api/invitation/preview", "/api/invitation/sign-up"),
        *("/api/password-reset/preview", "/api/password-reset"),
    }
)

_FILE_UPLOAD = re.compile(r"/api/projects/\d+/uploads/[^/]+/files")  # Streams, and has its own limit.


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._limited = RequestBodyLimitMiddleware(app, limits.REQUEST_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        request, path = Request(scope), scope["path"]
        answer: ASGIApp = self._app if _FILE_UPLOAD.fullmatch(path) else self._limited
        try:
            if path.startswith("/api") and path not in PUBLIC:
                request.state.user = await run_in_threadpool(self._identify, request)
            if request.method not in {"GET", "HEAD"} and _is_from_another_site(request):
                raise Forbidden("Requests from other sites' pages are refused.")
        except ReaError as error:
            answer = reply(error)
        return await answer(scope, receive, send)

    def _identify(self, request: Request) -> User:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.casefold() == "bearer":
            kind, secret = CredentialKind.TOKEN, token.strip()
        else:
            kind, secret = CredentialKind.SESSION, request.cookies.get(COOKIE, "")
        try:
            with request.app.state.installation.db.read() as session:
                user = service.holder(session, kind, secret) if secret else None
        except OperationalError as error:
            raise Unavailable("The database did not answer. Try again.") from error
        if user is None:
            raise Unauthenticated(
                "Sign in, or send a token from `rea token create` as `Authorization: Bearer`."
            )
        return user


def _is_from_another_site(request: Request) -> bool:
    """SameSite alone would trust other ports of this host. Scripts send neither header."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in {"same-origin", "none"}
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")
