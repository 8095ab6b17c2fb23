import shutil
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from rea.health import checks, service
from rea.health.checks import Part
from rea.health.schemas import Disk, Health, PartRead, StatusRead
from rea.installation import Installation
from rea.jobs import presence

router = APIRouter(tags=["health"])


@router.get("/health", responses={503: {"model": Health}})
def read_health(
    request: Request,
    response: Response,
    strict: Annotated[bool, Query(description="Answer 503 also when only jobs are held up.")] = False,
) -> Health:
    """Names what is down, and no more, since anyone may ask. It is 503 when edits cannot be saved."""
    down = [*checks.faults(request.app.state.installation)]
    cannot_save = Part.DATABASE in down or Part.DISK in down
    if cannot_save or (strict and down):
        response.status_code = 503
    return Health(status="down" if cannot_save else "degraded" if down else "ok", down=down)


@router.get("/status")
def read_status(request: Request) -> StatusRead:
    """Why a part is down, what the workers are doing, and how full the queues and the disk are."""
    installation: Installation = request.app.state.installation
    settings, faults = installation.settings, checks.faults(installation)
    running, usage = presence.running(settings.data_dir), shutil.disk_usage(settings.data_dir)
    with installation.db.read() as session:
        return StatusRead(
            parts=[PartRead(part=part, fault=faults.get(part)) for part in Part],
            database="SQLite" if installation.db.is_sqlite else "PostgreSQL",
            broker="SQLite" if settings.broker.startswith("sqlite") else "Redis",
            workers=service.workers(session, running),
            queues=service.queues(session, running),
            disk=Disk(folder=str(settings.data_dir), free_bytes=usage.free, total_bytes=usage.total),
            client=request.client.host if request.client else "",
            is_https=request.url.scheme == "https",
        )
