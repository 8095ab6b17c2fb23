"""Assembles the features' routes and the front end."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware

from rea.accounts import routes as accounts
from rea.annotations import routes as annotations
from rea.api.access import PUBLIC, authorize
from rea.api.errors import handle_errors, problems
from rea.api.frontend import Frontend
from rea.api.guard import Guard
from rea.api.headers import SecurityHeaders
from rea.api.request_log import RequestLog
from rea.assist import routes as assist
from rea.backup import routes as backup
from rea.config import bundled
from rea.datasets import routes as datasets
from rea.drafts import routes as drafts
from rea.endpoint import routes as endpoint
from rea.errors import Forbidden, Invalid, NotFound, Unauthenticated, Unavailable
from rea.health import routes as health
from rea.images import routes as images
from rea.installation import Installation
from rea.jobs import routes as jobs
from rea.projects import routes as projects
from rea.review import routes as review
from rea.search import routes as search
from rea.statistics import routes as statistics
from rea.team import routes as team
from rea.training import routes as training
from rea.versions import routes as versions


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds what the guard enforces. A dependency that only documented it would run on every request."""
        document = super().openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
        for path in PUBLIC & document["paths"].keys():
            for operation in document["paths"][path].values():
                operation["security"] = []
        return document


def create_api() -> FastAPI:
    """The routes alone, which is enough for the OpenAPI document."""
    api = APIRouter(
        prefix="/api",
        dependencies=[Depends(authorize)],
        responses=problems(Unauthenticated, Forbidden, NotFound, Invalid, Unavailable),
    )
    features = (
        annotations,  # Routes are tried in order, and these two come with every key press.
        review,
        health,
        accounts,
        projects,
        team,
        search,
        versions,
        backup,
        statistics,
        images,
        assist,
        drafts,
        endpoint,
        training,
        datasets,
        jobs,
    )
    for feature in features:
        api.include_router(feature.router)
    app = _Api(
        title="REA-Engine",
        version=version("rea-engine"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # Those pages load scripts from other hosts.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.include_router(api)
    handle_errors(app)
    return app


def create_app(installation: Installation) -> FastAPI:
    app = create_api()
    app.state.installation = installation
    app.router.default = Frontend(bundled("frontend/dist"))
    # Downloads go as they are: with a length, they show their progress and can be resumed.
    unpacked = (*DEFAULT_EXCLUDED_CONTENT_TYPES, "application/octet-stream")
    # From the innermost out.
    app.add_middleware(GZipMiddleware, minimum_size=4096, compresslevel=1, exclude_content_types=unpacked)
    app.add_middleware(Guard)
    app.add_middleware(RequestLog)
    app.add_middleware(SecurityHeaders)
    return app
