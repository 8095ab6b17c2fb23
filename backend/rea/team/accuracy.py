"""What the second looks say of the data set, and of each referee."""

from math import sqrt
from statistics import NormalDist
from typing import Any, Self
from uuid import UUID

from pydantic import Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from rea.accounts.tables import User
from rea.images.tables import Image
from rea.team.tables import Member, Ruling, SecondLook
from rea.terms import Output

_Z = NormalDist().inv_cdf(0.975)
_IS_ERROR = SecondLook.agrees.is_(False) & SecondLook.ruling.is_distinct_from(Ruling.RIGHT)


class Share(Output):
    """A measured proportion, with its 95% interval."""

    count: int
    of: int
    rate: float
    low: float
    high: float

    @classmethod
    def measured(cls, count: int, of: int) -> Self | None:
        """Wilson's interval, which stays honest near zero, where error rates lie."""
        if not of:
            return None
        middle = (count + _Z**2 / 2) / (of + _Z**2)
        reach = _Z * sqrt(count * (of - count) / of + _Z**2 / 4) / (of + _Z**2)
        low, high = (middle - reach if count else 0), (middle + reach if count < of else 1)
        return cls(count=count, of=of, rate=count / of, low=low, high=high)


class Agreement(Output):
    user_id: UUID
    name: str
    agreed: Share | None = Field(description="Of the pairs that they accepted, by a second referee.")
    wrong: int = Field(description="Pairs that they accepted, and an owner ruled wrong.")
    agreeing: Share | None = Field(description="Of their second looks, with the first referee.")
    overruled: int = Field(description="Second looks in which they objected to a pair that was ruled right.")


def error_rate(session: Session, project_id: int) -> Share | None:
    """The share of accepted pairs that are wrong. None until a second referee has answered.

    A disagreement counts as an error until an owner rules otherwise. An error still counts once it is
    mended, since it stands for others like it among the pairs that were not sampled.
    """
    counts = select(func.count().filter(_IS_ERROR), func.count())
    query = _answered(counts, project_id).where(SecondLook.expression_id.is_not(None))
    return Share.measured(*session.execute(query).one())


def by_referee(session: Session, project_id: int) -> list[Agreement]:
    """For the members, and for whoever else has had a part in a second look."""

    def grouped(who: Any, ruling: Ruling) -> dict[UUID, tuple[Share | None, int]]:
        ruled = func.count().filter(SecondLook.ruling == ruling)
        counts = select(who, func.count().filter(SecondLook.agrees.is_(True)), func.count(), ruled).group_by(
            who
        )
        rows = session.execute(_answered(counts, project_id).where(who.is_not(None)))
        return {user_id: (Share.measured(agreed, total), count) for user_id, agreed, total, count in rows}

    first, second = grouped(SecondLook.judged_by, Ruling.WRONG), grouped(SecondLook.referee_id, Ruling.RIGHT)
    is_member = User.id.in_(select(Member.user_id).where(Member.project_id == project_id))
    users = select(User).where(is_member | User.id.in_([*first, *second])).order_by(User.name_key)
    found = []
    for user in session.scalars(users):
        (agreed, wrong), (agreeing, overruled) = (part.get(user.id, (None, 0)) for part in (first, second))
        found.append(
            Agreement(
                user_id=user.id,
                name=user.name,
                agreed=agreed,
                wrong=wrong,
                agreeing=agreeing,
                overruled=overruled,
            )
        )
    return found


def _answered[*Columns](query: Select[*Columns], project_id: int) -> Select[*Columns]:
    return (
        query.select_from(SecondLook)
        .join(Image)
        .where(SecondLook.project_id == project_id, SecondLook.answered_at.is_not(None))
    )
