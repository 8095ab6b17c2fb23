"""How fast the referees go, and how long the rest will take them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import pairwise
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.annotations.tables import PairEntry
from rea.statistics.charts import PAIRS, Bar
from rea.statistics.tally import Tally

_LATEST = 2000  # Verdicts.
_BREAK = timedelta(minutes=3)  # A referee who judges nothing for longer is not at work.
_FEWEST = 10  # Verdicts, below which a pace would be noise.
_DAYS = 30


def pairs_an_hour(session: Session, project_id: int) -> float | None:
    query = select(PairEntry.judged_by, PairEntry.judged_at).where(
        PairEntry.project_id == project_id, PairEntry.judged_at.is_not(None)
    )
    rows = session.execute(query.order_by(PairEntry.judged_at.desc()).limit(_LATEST))
    return pace((by, at) for by, at in rows if by and at)


def pace(verdicts: Iterable[tuple[UUID, datetime]]) -> float | None:
    """Verdicts in an hour of one referee's work. The first after a break took an unknown time."""
    moments = defaultdict[UUID, list[datetime]](list)
    for referee, moment in verdicts:
        moments[referee].append(moment)
    gaps = [*(b - a for a, b in pairwise(sorted(own)) if b - a <= _BREAK) for own in moments.values()]
    worked = sum(gaps, timedelta())
    # Many verdicts in one edit share a moment, and alone they say nothing of the time that they took.
    is_known = sum(gap > timedelta(seconds=0.1) for gap in gaps) >= _FEWEST
    return len(gaps) / (worked / timedelta(hours=1)) if is_known else None


def days(total: Tally, today: date, zone: ZoneInfo) -> Iterator[Bar]:
    """The pairs that referees accepted on each of the last days."""
    counts = Counter[date]()
    for key, count in total.items():
        if key.startswith("quarter:"):
            counts[datetime.fromtimestamp(900 * int(key.removeprefix("quarter:")), zone).date()] += count
    for day in (today - timedelta(ago) for ago in reversed(range(_DAYS))):
        since, until = (datetime(d.year, d.month, d.day, tzinfo=zone) for d in (day, day + timedelta(1)))
        search = PAIRS | {"since": since.isoformat(), "until": until.isoformat()}
        yield Bar(label=day.isoformat(), count=counts[day], described=None, search=search)
