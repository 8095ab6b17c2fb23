"""What every reply tells the browser, unless its handler says otherwise."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = frozendict(
    {
        b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'",  # The page has its own.
        b"x-content-type-options": b"nosniff",
        b"x-frame-options": b"DENY",
        b"referrer-policy": b"same-origin",
        b"cross-origin-resource-policy": b"same-origin",
        b"permissions-policy": b"camera=(), geolocation=(), microphone=()",
        b"cache-control": b"private, no-cache",
    }
)
_OVER_HTTPS = _HEADERS | {
    b"strict-transport-security": b"max-age=31536000",
    b"cross-origin-opener-policy": b"same-origin",  # Over plain HTTP, browsers only complain of it.
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                missing = dict(_OVER_HTTPS if scope["scheme"] == "https" else _HEADERS)
                for name, _ in message["headers"]:
                    missing.pop(name, None)
                message["headers"] = [*message["headers"], *missing.items()]
            await send(message)

        await self._app(scope, receive, send_with_headers)
