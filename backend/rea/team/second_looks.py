"""A random share of the accepted pairs goes, blind, to a second referee. An owner settles disagreements."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID, uuid7

from shapely import Point, Polygon
from sqlalchemy import ColumnElement, Select, delete, func, select, true
from sqlalchemy.orm import Session

from rea.accounts.tables import User
from rea.annotations import edits
from rea.annotations.schemas import ExpressionChange
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, PairEntry, Presence, Region
from rea.db.columns import now
from rea.db.database import require, upsert
from rea.drafts import service as drafts
from rea.errors import Conflict, NotFound
from rea.geometry.box import Box
from rea.images.tables import Image
from rea.team.schemas import Answer
from rea.team.tables import Finding, Ruling, Sampling, SecondLook, Spot
from rea.terms import Status

DEFAULT_SHARE = 0.1
MOST_COUNTED = 1000
_LEASE = timedelta(minutes=10)
_SLACK = 3  # Pixels. On a person ten pixels wide, a fair click may land just outside a tight box.


def share(session: Session, project_id: int) -> float:
    sampling = session.get(Sampling, project_id)
    return sampling.share if sampling else DEFAULT_SHARE


def count_waiting(session: Session, project_id: int, user_id: UUID | None = None) -> int:
    """The sampled pairs that have had no second look: all, or those that this referee may give one."""
    answered = SecondLook.answered_at.is_not(None)
    waiting = _sampled(session, project_id, unless=answered)
    if user_id:
        waiting = waiting.where(PairEntry.judged_by.is_distinct_from(user_id))
    return session.scalar(select(func.count()).select_from(waiting.limit(MOST_COUNTED).subquery())) or 0


def lease(session: Session, project_id: int, user_id: UUID, *, limit: int) -> list[SecondLook]:
    """Pairs that someone else accepted: those that the referee has already, then new ones.

    They come by lot, so those that are done so far are a fair sample too.
    """
    is_open = (SecondLook.project_id == project_id) & SecondLook.answered_at.is_(None)
    session.execute(delete(SecondLook).where(is_open, SecondLook.expires_at <= now()))
    mine = select(SecondLook).join(Image).where(is_open, SecondLook.referee_id == user_id)
    looks = list(session.scalars(mine.order_by(SecondLook.id).with_for_update(of=SecondLook)))
    while len(looks) > limit:
        session.delete(looks.pop())
    for look in looks:
        look.expires_at = now() + _LEASE
    free = _sampled(session, project_id, unless=true()).where(PairEntry.judged_by.is_distinct_from(user_id))
    # More than once only where a colleague who asked at the same moment got some first.
    while found := session.scalars(free.order_by(PairEntry.lot).limit(limit - len(looks))).all():
        pairs = (require(session, Expression, expression_id) for expression_id in found)
        looks += filter(None, (_hand_out(session, project_id, pair, user_id) for pair in pairs))
    return looks


def answer(session: Session, project_id: int, look_id: UUID, user_id: UUID, form: Answer) -> SecondLook:
    """The first answer stands, so sending it again is safe, and trying again gains nothing."""
    look = _find(session, project_id, look_id)
    if look.referee_id != user_id:
        raise Conflict("This pair is with another referee.")
    if look.answered_at is None:
        look.answered_at, look.clicks = now(), form.clicks
        look.finding, look.comment = form.finding, form.comment
        look.agrees = form.finding == Finding.TRUE and picks_out(form.clicks, look.targets)
    return look


def picks_out(clicks: Sequence[Spot], targets: Sequence[Box]) -> bool:
    """Whether every target has a click, and every click is on a target."""
    shapes = [Polygon(box.corners) for box in targets]
    hits = [
        {place for place, shape in enumerate(shapes) if shape.dwithin(Point(click.x, click.y), _SLACK)}
        for click in clicks
    ]
    return all(hits) and len(hits) >= len(targets) == len({*hit for hit in hits})


def disagreements(project_id: int, *, settled: bool) -> Select[SecondLook]:
    return (
        select(SecondLook)
        .join(Image)
        .where(SecondLook.project_id == project_id, SecondLook.agrees.is_(False))
        .where(SecondLook.expression_id.is_not(None))
        .where(SecondLook.ruling.is_not(None) if settled else SecondLook.ruling.is_(None))
    )


def rule(session: Session, project_id: int, look_id: UUID, ruling: Ruling, comment: str, *, by: User) -> None:
    """A wrong pair is rejected, unless it has been mended meanwhile. Changing the ruling undoes that."""
    look = _find(session, project_id, look_id)
    if look.agrees is not False:
        raise Conflict("There is no disagreement about this pair.")
    was_wrong, is_wrong = look.ruling == Ruling.WRONG, ruling == Ruling.WRONG
    look.ruling, look.ruling_comment = ruling, comment
    if was_wrong == is_wrong or look.expression_id is None:
        return
    sheet = Sheet.load(session, look.image_id, lock=True)
    pair = sheet.expressions[look.expression_id]
    before, after = (Status.ACCEPTED, Status.REJECTED) if is_wrong else (Status.REJECTED, Status.ACCEPTED)
    is_as_shown = (pair.text, _boxes(session, pair)) == (look.text, look.targets)
    if is_as_shown and pair.presence == Presence.LIVE and pair.status == before:
        change = ExpressionChange(
            kind="expression", id=pair.id, before={"status": before}, after={"status": after}
        )
        drafts.follow_edit(sheet, edits.apply(sheet, uuid7(), [change], by=by))


def _sampled(session: Session, project_id: int, *, unless: ColumnElement[bool]) -> Select[UUID]:
    return (
        select(PairEntry.id)
        .join(Image, Image.id == PairEntry.image_id)
        .where(PairEntry.project_id == project_id, PairEntry.lot < share(session, project_id))
        .where(PairEntry.status == Status.ACCEPTED, ~PairEntry.is_flagged)
        .where(~select(SecondLook.id).where(SecondLook.expression_id == PairEntry.id, unless).exists())
    )


def _hand_out(session: Session, project_id: int, pair: Expression, user_id: UUID) -> SecondLook | None:
    """None where a colleague was first."""
    return session.scalar(
        upsert(session, SecondLook)
        .values(
            id=uuid7(),
            project_id=project_id,
            image_id=pair.image_id,
            expression_id=pair.id,
            referee_id=user_id,
            expires_at=now() + _LEASE,
            text=pair.text,
            targets=_boxes(session, pair),
            window=pair.window,
            judged_by=pair.judged_by,
            judged_at=pair.judged_at,
        )
        .on_conflict_do_nothing()
        .returning(SecondLook)
    )


def _boxes(session: Session, pair: Expression) -> list[Box]:
    return [require(session, Region, target_id).box for target_id in pair.target_ids]


def _find(session: Session, project_id: int, look_id: UUID) -> SecondLook:
    query = select(SecondLook).where(SecondLook.id == look_id, SecondLook.project_id == project_id)
    if look := session.scalar(query.with_for_update()):
        return look
    raise NotFound("This project has no such second look. If it was left idle, it has gone to a colleague.")
