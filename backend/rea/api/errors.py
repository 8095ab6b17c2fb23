"""Every error reply is `{"detail": "<a sentence>"}`, with more fields where the error has them."""

import logging
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException

from rea.errors import Conflict, Invalid, ReaError, Unavailable, explain
from rea.storage.files import is_disk_full

log = logging.getLogger(__name__)


class Problem(BaseModel):
    detail: str


def problems(*errors: type[ReaError]) -> dict[int | str, dict[str, Any]]:
    """Lists a route's errors in the OpenAPI document."""
    return {error.status: {"model": Problem} for error in errors}


def file_of_type(media_type: str) -> dict[str, Any]:
    """Options for a route that sends a file. A response class with a type would give it to the errors too."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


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

    @app.exception_handler(HTTPException)
    async def unreadable(request: Request, error: HTTPException) -> Response:
        if error.status_code == 400:  # FastAPI's, for bytes that are not text or JSON that nests too deep.
            return reply(Invalid("The body cannot be read as JSON in UTF-8."))
        return await http_exception_handler(request, error)

    @app.exception_handler(IntegrityError)
    async def raced(_request: Request, error: IntegrityError) -> JSONResponse:
        log.warning("Two requests collided: %s", error.orig)
        return reply(Conflict("Someone made the same change at the same moment. Reload and try again."))

    @app.exception_handler(OperationalError)
    async def database_down(_request: Request, error: OperationalError) -> JSONResponse:
        log.error("The database failed: %s", error.orig)
        return reply(Unavailable("The database did not answer, or its disk is full. Try again."))

    @app.exception_handler(PoolTimeout)
    async def database_busy(_request: Request, _error: PoolTimeout) -> JSONResponse:
        return reply(Unavailable("The database is too busy to answer. Try again."))

    @app.exception_handler(OSError)
    async def disk_full(_request: Request, error: OSError) -> JSONResponse:
        if not is_disk_full(error):
            raise error
        return reply(Unavailable("The server's disk is full. Free some space and try again."))
