from fastapi import APIRouter

from rea.api.errors import problems
from rea.errors import Conflict
from rea.team.routes import members, quality, trash

router = APIRouter(tags=["team"], responses=problems(Conflict))
for part in (members, quality, trash):
    router.include_router(part.router)
