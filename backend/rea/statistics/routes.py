from zoneinfo import ZoneInfo

from fastapi import APIRouter
from pydantic import Field

from rea.api.dependencies import Db
from rea.db.columns import now
from rea.db.database import require
from rea.images import service as images
from rea.projects.tables import Project
from rea.statistics import flights, pace, service
from rea.statistics.charts import Bar, Charts, charts
from rea.terms import Id, Output

router = APIRouter(prefix="/projects/{project_id}", tags=["statistics"])

_UTC = ZoneInfo("UTC")


class Statistics(Output):
    charts: Charts
    images_uncounted: int = Field(description="Changed images that the charts do not show yet. Ask again.")
    days: list[Bar] = Field(description="Pairs that referees accepted on each of the last 30 days.")
    pairs_an_hour: float | None = Field(description="Of one referee at work, over the latest verdicts.")
    hours_left: float | None = Field(description="Of one referee's work, on the pairs that are open now.")


@router.get("/statistics")
def read_statistics(project_id: Id, db: Db, zone: ZoneInfo = _UTC) -> Statistics:
    uncounted = service.catch_up(db, project_id, seconds=1)
    with db.read() as session:
        names = {category.id: category.name for category in require(session, Project, project_id).categories}
        total, speed = service.total(session, project_id), pace.pairs_an_hour(session, project_id)
        uncounted = max(uncounted, service.count_overdue(session, project_id))
        open_pairs = images.progress(session, project_id).open_pairs
    return Statistics(
        charts=charts(total, names),
        images_uncounted=uncounted,
        days=list(pace.days(total, now().astimezone(zone).date(), zone)),
        pairs_an_hour=speed,
        hours_left=open_pairs / speed if speed else None,
    )


@router.get("/conditions")
def list_conditions(project_id: Id, db: Db) -> list[flights.FlightConditions]:
    """By flight."""
    with db.read() as session:
        return flights.summaries(session, project_id)


@router.patch("/conditions/{flight_id}", status_code=204)
def correct_conditions(project_id: Id, flight_id: Id, form: flights.Correction, db: Db) -> None:
    """For every image of the flight. No later drafting changes a correction."""
    with db.write() as session:
        flights.correct(session, project_id, flight_id, form)
