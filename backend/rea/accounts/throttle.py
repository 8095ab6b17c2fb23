"""Slows password guessing. An attempt is counted before it is checked, so parallel guesses gain nothing."""

from datetime import timedelta
from math import ceil

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from rea.accounts.tables import Throttle
from rea.db.columns import now
from rea.db.database import require, upsert
from rea.errors import TooManyAttempts
from rea.text import fold

_FREE_PER_NAME, _FREE_PER_ADDRESS = 5, 30
_LONGEST_WAIT = 300  # Seconds. Longer would let a stranger lock a colleague out.


def count_attempt(session: Session, *, name: str, address: str) -> None:
    for key, free in ((f"name:{fold(name)}", _FREE_PER_NAME), (f"address:{address}", _FREE_PER_ADDRESS)):
        session.execute(
            upsert(session, Throttle).values(key=key, attempts=0, last_at=now()).on_conflict_do_nothing()
        )
        throttle = require(session, Throttle, key, lock=True)
        if throttle.attempts >= free:
            wait = min(2 ** (throttle.attempts - free + 1), _LONGEST_WAIT)
            if (left := wait - (now() - throttle.last_at).total_seconds()) > 0:
                raise TooManyAttempts(ceil(left))
        throttle.attempts += 1
        throttle.last_at = now()


def forgive(session: Session, *, name: str, address: str) -> None:
    """After a right password. The address gets back only this attempt, not its guesses at other names."""
    forget(session, name)
    session.execute(
        update(Throttle).where(Throttle.key == f"address:{address}").values(attempts=Throttle.attempts - 1)
    )


def forget(session: Session, name: str) -> None:
    session.execute(delete(Throttle).where(Throttle.key == f"name:{fold(name)}"))


def forget_old(session: Session) -> None:
    session.execute(delete(Throttle).where(Throttle.last_at < now() - timedelta(hours=1)))
