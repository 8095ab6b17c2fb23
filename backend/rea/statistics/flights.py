"""The conditions of whole flights, for referees to correct at once."""

from dataclasses import asdict
from typing import Annotated

from pydantic import AfterValidator, Field
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from rea.annotations import backlog
from rea.db.trash import including_deleted
from rea.drafts import service as drafts
from rea.errors import NotFound
from rea.images.conditions import Conditions, View, overlaid
from rea.images.tables import Drafting, Flight, Image
from rea.statistics.tally import UNKNOWN
from rea.terms import Input, Output
from rea.text import Name

type Value = Annotated[Name, AfterValidator(str.lower)]


class Correction(Input):
    """What is left out stays as it is. Null lifts a correction, back to the model's or the camera's value."""

    view: View | None = None
    light: Value | None = None
    weather: Value | None = None
    scene: Value | None = None
    altitude: float | None = Field(None, ge=0, le=1e6, description="Metres.")


class FlightConditions(Output):
    id: int
    name: str
    images: int = 0
    values: dict[str, dict[str, int]] = Field(
        {}, description="By condition: the images that have each value."
    )
    corrected: set[str] = Field(default_factory=set)
    altitudes: list[float] = Field([], description="The lowest and, if it differs, the highest.")


def summaries(session: Session, project_id: int) -> list[FlightConditions]:
    keys = Flight.id, Flight.name, Image.drafted_conditions, Image.corrected_conditions
    is_corrected = Image.altitude.is_distinct_from(Image.camera_altitude)
    query = select(
        *keys,
        func.count(),
        func.count().filter(is_corrected),
        func.min(Image.altitude),
        func.max(Image.altitude),
    )
    groups = query.join(Image.flight).where(Image.project_id == project_id).group_by(*keys)
    found: dict[int, FlightConditions] = {}
    for key, name, drafted, corrected, count, has_altitude, *ends in session.execute(
        groups.order_by(Flight.name)
    ):
        flight = found.setdefault(key, FlightConditions(id=key, name=name))
        flight.images += count
        flight.corrected |= {*corrected, *(["altitude"] if has_altitude else [])}
        altitudes = [*flight.altitudes, *(end for end in ends if end is not None)]
        flight.altitudes = sorted({min(altitudes), max(altitudes)}) if altitudes else []
        for condition, value in asdict(overlaid(drafted, corrected) or Conditions()).items():
            values = flight.values.setdefault(condition, {})
            values[value or UNKNOWN] = values.get(value or UNKNOWN, 0) + count
    return list(found.values())


def correct(session: Session, project_id: int, flight_id: int, form: Correction) -> None:
    """Also for its images in the trash, which may come back."""
    flight = session.get(Flight, flight_id)
    if flight is None or flight.project_id != project_id:
        raise NotFound(f"This project has no flight {flight_id}.")
    said = form.model_dump(mode="json", exclude_unset=True)
    changes: dict[str, object] = {"revision": Image.revision + 1}
    if "altitude" in said:
        changes["altitude"] = Image.camera_altitude if (metres := said.pop("altitude")) is None else metres
    if "view" in said:
        changes["drafting"] = Drafting.WAITING
    here = Image.flight_id == flight_id
    with including_deleted(session):
        session.execute(select(Image.id).where(here).order_by(Image.id).with_for_update(key_share=True))
        # A flight's images have few different corrections between them, so this is a few statements.
        for before in session.scalars(select(Image.corrected_conditions).where(here).distinct()).all():
            after = {
                name: value for name, value in (before | said).items() if said.get(name, True) is not None
            }
            alike = update(Image).where(here, Image.corrected_conditions == before)
            session.execute(alike.values(corrected_conditions=after))
        session.execute(update(Image).where(here).values(changes))
        if "view" in said:  # A sentence may speak of size only where the view is from straight above.
            backlog.add_all(session, project_id, here)
            drafts.start(session, project_id)
