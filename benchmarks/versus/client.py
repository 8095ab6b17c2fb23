"""The thinnest HTTP client, since it shares its cores with the servers that it times."""

import time
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPConnection
from subprocess import Popen
from typing import Any

from pydantic_core import from_json, to_json


class Client:
    def __init__(self, port: int, authorization: str, *, keeps_alive: bool = True) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)
        self._headers: Mapping[str, str] = {
            "Authorization": authorization,
            "Content-Type": "application/json",
            "Connection": "keep-alive" if keeps_alive else "close",
        }
        self._used_at = 0.0

    def __call__(self, method: str, path: str, body: object = None) -> Any:
        return from_json(self.raw(method, path, None if body is None else to_json(body)) or "null")

    def raw(self, method: str, path: str, body: bytes | None = None) -> bytes:
        if time.monotonic() - self._used_at > 2:  # The server may be about to drop an idle connection.
            self._connection.close()
        self._connection.request(method, f"/api{path}", body, self._headers)
        with self._connection.getresponse() as response:
            content = response.read()
        self._used_at = time.monotonic()
        if self._headers["Connection"] == "close":
            self._connection.close()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {response.status} {content[:500]!r}")
        return content

    def wait_for(self, server: Popen[bytes], path: str) -> None:
        while server.poll() is None:
            with suppress(ConnectionError):
                self.raw("GET", path)
                return
            time.sleep(0.2)
        raise SystemExit("The server stopped.")
