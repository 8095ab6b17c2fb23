"""Serves the built front end: its files, and its one page at every address that is no file's or route's."""

import secrets
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from rea.errors import Unavailable

_NONCE = "NONCE"  # vite.config.ts puts it into the page.
_POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{_NONCE}'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Frontend(StaticFiles):
    def __init__(self, folder: Path) -> None:
        self._page = folder / "index.html"
        if not self._page.exists():
            raise Unavailable("The front end is not built. Run `make setup` in the checkout.")
        super().__init__(directory=folder)

    async def get_response(self, path: str, scope: Scope) -> Response:
        top = path.partition("/")[0]
        if top == "api" or scope["method"] not in {"GET", "HEAD"}:
            raise HTTPException(404)
        if path == self._page.name or not Path(path).suffix:
            return self._page_with_nonce()
        response = await super().get_response(path, scope)
        if top == "assets":
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"  # Named by content.
        return response

    def _page_with_nonce(self) -> Response:
        """The component kit writes style elements, which only the nonce lets in."""
        nonce = secrets.token_urlsafe()
        return HTMLResponse(
            self._page.read_text().replace(_NONCE, nonce),
            headers={"Content-Security-Policy": _POLICY.replace(_NONCE, nonce)},
        )
