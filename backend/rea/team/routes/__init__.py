from fastapi import APIRouter

from rea.api.errors import problems
from rea.errors import Conflict
from rea.team.routes import members, trash

router = APIRouter(tags=["team"], responses=problems(Conflict))
for part in (members, trash):
    router.include_router(part.router)
