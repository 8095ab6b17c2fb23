"""Errors that a user can act on. Each message says what happened and what to do next."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any


class ReaError(Exception):
    status = 500

    @property
    def headers(self) -> Mapping[str, str]:
        return {}

    @property
    def extras(self) -> Mapping[str, object]:
        """Fields that an API reply holds beside the message."""
        return {}


class Unauthenticated(ReaError):
    status = 401

    @property
    def headers(self) -> Mapping[str, str]:
        return {"WWW-Authenticate": "Bearer"}


class Forbidden(ReaError):
    status = 403


class NotFound(ReaError):
    status = 404


class Conflict(ReaError):
    status = 409


class TooLarge(ReaError):
    status = 413


class Invalid(ReaError):
    status = 422


class TooManyAttempts(ReaError):
    status = 429

    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many wrong passwords. Try again in {seconds} s.")
        self.seconds = seconds

    @property
    def headers(self) -> Mapping[str, str]:
        return {"Retry-After": str(self.seconds)}


class Unavailable(ReaError):
    status = 503


def explain(faults: Iterable[Mapping[str, Any]]) -> str:
    """The first few of pydantic's faults, as one line."""
    return "; ".join(
        f"{'.'.join(str(part) for part in fault['loc'] if part != 'body')}: ".removeprefix(": ")
        + fault["msg"].removeprefix("Value error, ")
        for fault in islice(faults, 5)
    )
