"""Takes an import's labels some images at a time, and inserts in bulk all that allow it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from sqlalchemy import Dialect, bindparam, select, update
from sqlalchemy.orm import Session

from rea.annotations.tables import Expression, Region
from rea.datasets import bulk
from rea.datasets.label_file import LabelFile
from rea.datasets.labels import Arrival, flight_for
from rea.db.wholesale import among
from rea.images.tables import Drafting, Image
from rea.projects import service as projects


class Batch:
    """It is made ready before any lock is taken."""

    def __init__(
        self, dialect: Dialect, project_id: int, file: LabelFile, arrivals: Sequence[Arrival]
    ) -> None:
        self.arrivals, self._project_id = arrivals, project_id
        self._rows = [bulk.rows_of(project_id, one.image, one.record, file) for one in arrivals]
        self._insertions_of = partial(bulk.insertions, dialect, project_id, file)
        self._plain = [rows for rows in self._rows if rows]
        self._insertions = self._insertions_of(self._plain)  # As a rule, all of these are for bare images.

    def insert(self, session: Session) -> list[Arrival]:
        """Gives the rest, which are to be placed one by one. Lock the project first."""
        image_ids = [one.image.id for one in self.arrivals]
        columns = select(Image.id, Image.flight_id, Image.label_keys, Image.complete_category_ids)
        locking = columns.where(among(Image.id, image_ids)).order_by(Image.id).with_for_update(key_share=True)
        locked = {row[0]: row[1:] for row in session.execute(locking)}
        worked_on, vocabulary = _worked_on(session, image_ids), projects.vocabulary(session, self._project_id)
        known_flight_for = cache(partial(flight_for, session))
        rest, fresh, changes = [], [], []
        for arrival, image_id, rows in zip(self.arrivals, image_ids, self._rows, strict=True):
            if image_id not in locked:  # It has been deleted meanwhile.
                continue
            flight_id, keys, complete = locked[image_id]
            if arrival.key in keys:
                continue
            if rows is None or image_id in worked_on or not rows.fit(vocabulary):
                rest.append(arrival)
                continue
            flight = known_flight_for(flight_id, arrival.record.flight, arrival.record.split)
            own = {"key": image_id, "flight_id": flight.id, "label_keys": [*keys, arrival.key]}
            changes.append(own | rows.state(complete, vocabulary))
            fresh.append(rows)
            arrival.outcome = rows.counts
        if fresh:
            for insert in self._insertions if len(fresh) == len(self._plain) else self._insertions_of(fresh):
                insert(session.connection())
            reopening = update(Image).values(drafting=Drafting.WAITING, revision=Image.revision + 1)
            session.connection().execute(reopening.where(Image.id == bindparam("key")), changes)
        return rest


def _worked_on(session: Session, image_ids: Sequence[int]) -> set[int]:
    """Those that have work already, or will have by their second mention."""
    found = {image_id for image_id, uses in Counter(image_ids).items() if uses > 1}
    for table in (Region, Expression):
        found.update(
            session.scalars(select(table.image_id).where(among(table.image_id, image_ids)).distinct())
        )
    return found
