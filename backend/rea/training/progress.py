"""Whether the rounds are helping, as referees and the held-out images tell it."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rea.annotations.tables import Edit, Presence, Region
from rea.images.tables import Image
from rea.terms import Origin, Status
from rea.training.schemas import Acceptance
from rea.training.tables import Round

_LEAST_GAIN, _IDLE_ROUNDS = 0.01, 2  # In F1, and rounds in a row.


def acceptance(session: Session, project_id: int) -> list[Acceptance]:
    numbers = {
        row.name: row.number for row in session.scalars(select(Round).where(Round.project_id == project_id))
    }
    is_unchanged = (Region.status == Status.ACCEPTED) & ~Region.is_corrected
    query = (
        select(Region.made_by, func.count(), func.count().filter(is_unchanged))
        .join(Image)
        .where(Image.project_id == project_id, Region.origin == Origin.MODEL)
        .where(Region.presence == Presence.LIVE, Region.status != Status.PROPOSED)
        .where(Region.image_id.in_(select(Edit.image_id)))  # Imported work is no referee's verdict.
    )
    judged, unchanged = Counter[int](), Counter[int]()
    for made_by, count, kept in session.execute(query.group_by(Region.made_by)):
        judged[numbers.get(made_by, 0)] += count
        unchanged[numbers.get(made_by, 0)] += kept
    return [Acceptance(round_number=n, judged=judged[n], unchanged=unchanged[n]) for n in sorted(judged)]


def has_settled(newest_first: Sequence[Round]) -> bool:
    gains = [r.scores.f1 - r.rival_scores.f1 for r in newest_first if r.scores and r.rival_scores]
    is_trained = any(row.is_in_use and row.scores for row in newest_first)
    return is_trained and len(gains) > _IDLE_ROUNDS and max(gains[:_IDLE_ROUNDS]) < _LEAST_GAIN
