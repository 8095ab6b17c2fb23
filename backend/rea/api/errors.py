"""Every error reply is `{"detail": "<a sentence>"}`, with more fields where the error has them."""

import errno
import logging
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from sqlalchemy.exc import IntegrityError, OperationalError

from rea.errors import Conflict, Invalid, ReaError, Unavailable, explain

log = logging.getLogger(__name__)


class Problem(BaseModel):
    detail: str


def problems(*errors: type[ReaError]) -> dict[int | str, dict[str, Any]]:
    """Lists a route's errors in the OpenAPI document."""
    return {error.status: {"model": Problem} for error in errors}


def reply(error: ReaError) -> JSONResponse:
    return JSONResponse(
        {"detail": str(error), **to_jsonable_python(error.extras)}, error.status, error.headers
    )


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(ReaError)
    async def ours(_request: Request, error: ReaError) -> JSONResponse:
        return reply(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_request: Request, error: RequestValidationError) -> JSONResponse:
        return reply(Invalid(explain(error.errors())))

    @app.exception_handler(IntegrityError)
    async def raced(_request: Request, error: IntegrityError) -> JSONResponse:
        log.warning("Two requests collided: %s", error.orig)
        return reply(Conflict("Someone made the same change at the same moment. Reload and try again."))

    @app.exception_handler(OperationalError)
    async def database_down(_request: Request, error: OperationalError) -> JSONResponse:
        log.error("The database failed: %s", error.orig)
        return reply(Unavailable("The database did not answer, and nothing was changed. Try again."))

    @app.exception_handler(OSError)
    async def disk_full(_request: Request, error: OSError) -> JSONResponse:
        if error.errno != errno.ENOSPC:
            raise error
        return reply(Unavailable("The server's disk is full. Free some space and try again."))
