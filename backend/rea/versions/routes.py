from fastapi import APIRouter

from rea.api.dependencies import Db
from rea.terms import Id
from rea.versions import purge, splits
from rea.versions.schemas import FlightRow, Leaks, Plan, PurgeCreate, Shares, SplitUpdate

router = APIRouter(prefix="/projects/{project_id}", tags=["versions"])


@router.get("/flights")
def list_flights(project_id: Id, db: Db) -> list[FlightRow]:
    with db.read() as session:
        return splits.flights(session, project_id)


@router.put("/flights/{flight_id}/split", status_code=204)
def set_split(project_id: Id, flight_id: Id, form: SplitUpdate, db: Db) -> None:
    with db.write() as session:
        splits.set_split(session, project_id, flight_id, form.split, is_stated=form.is_split_stated)


@router.post("/splits")
def split_flights(project_id: Id, shares: Shares, db: Db, dry_run: bool = False) -> Plan:
    """Deals out the flights whose split nobody has stated. Those over the same place stay together."""
    with db.read() as session:
        dealing = splits.plan(session, project_id, shares)
    if not dry_run:
        with db.write() as session:
            splits.apply(session, project_id, dealing)
    return dealing.plan


@router.get("/splits/leaks")
def list_leaks(project_id: Id, db: Db) -> Leaks:
    """Images that have a near-identical one in another split."""
    with db.read() as session:
        return splits.leaks(session, project_id)


@router.post("/purge", status_code=202)
def purge_images(project_id: Id, form: PurgeCreate, db: Db) -> None:
    """For good, from versions too. Files go within seconds, or once an import, export or backup ends."""
    with db.write() as session:
        purge.request(session, project_id, form.image_ids)
