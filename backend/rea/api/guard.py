"""Stands before every route, so that a new one is private unless `access.PUBLIC` lists it."""

import re
from functools import partial
from urllib.parse import urlsplit

from sqlalchemy.exc import OperationalError
from starlette.concurrency import run_in_threadpool
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from rea import limits
from rea.accounts.tables import CredentialKind, User
from rea.api.access import PUBLIC, Standings, identify
from rea.api.errors import reply
from rea.db.database import Database
from rea.errors import Forbidden, ReaError, TooLarge, Unauthenticated, Unavailable

COOKIE = "rea_session"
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
                request.state.user, request.state.standings = await run_in_threadpool(self._identify, request)
            if request.method not in {"GET", "HEAD"} and _is_from_another_site(request):
                raise Forbidden("Requests from other sites' pages are refused.")
            if (
                answer is self._limited
                and int(request.headers.get("content-length", 0)) > limits.REQUEST_BYTES
            ):
                raise TooLarge(f"This request is over the limit of {limits.REQUEST_BYTES // 10**6} MB.")
        except ReaError as error:
            answer = reply(error)
        return await answer(scope, receive, send)

    def _identify(self, request: Request) -> tuple[User, Standings]:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.casefold() == "bearer":
            kind, secret = CredentialKind.TOKEN, token.strip()
        else:
            kind, secret = CredentialKind.SESSION, request.cookies.get(COOKIE, "")
        try:
            db: Database = request.app.state.installation.db
            asking = partial(identify, kind=kind, secret=secret, path=request.scope["path"])
            caller = db.glance(asking) if secret else None
        except OperationalError as error:
            raise Unavailable("The database did not answer. Try again.") from error
        if caller is None:
            raise Unauthenticated(
                "Sign in, or send a token from `rea token create` as `Authorization: Bearer`."
            )
        return caller


def _is_from_another_site(request: Request) -> bool:
    """SameSite alone would trust other ports of this host. Scripts send neither header."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in {"same-origin", "none"}
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")
