"""Each project's night: when it is, and starting its round."""

from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.db.database import require
from rea.errors import Conflict
from rea.projects.tables import BoxKind, Project
from rea.training import service
from rea.training.schemas import Nightly, RoundCreate
from rea.training.tables import Schedule
from rea.training.variant import ModelKind


def schedule(session: Session, project: Project) -> Schedule:
    """A project that has none stored has the default, from the day that it was made."""
    return session.get(Schedule, project.id) or _planned(project.id, Nightly(), project.created_at)


def change(session: Session, project_id: int, form: Nightly, now: datetime) -> Schedule:
    require(session, Project, project_id, lock=True)
    return session.merge(_planned(project_id, form, now))


def start_due(session: Session, now: datetime) -> None:
    """However many nights have passed, a model gets one round, and only if there are new verdicts."""
    unplanned_or_due = Schedule.project_id.is_(None) | (Schedule.due_at <= now)
    for project_id in session.scalars(select(Project.id).outerjoin(Schedule).where(unplanned_or_due)).all():
        project = require(session, Project, project_id, lock=True)
        night = session.merge(schedule(session, project))
        if night.due_at > now:
            continue
        night.due_at = _next(night.time, night.zone, now)
        if night.is_on and (models := _worth_training(session, project)):
            with suppress(Conflict):  # It is being trained.
                service.start(
                    session, project_id, *(RoundCreate(model=m, minutes=night.minutes) for m in models)
                )


def _worth_training(session: Session, project: Project) -> list[ModelKind]:
    """The generator comes first, since SCS takes its proposals from it."""
    work = service.fingerprint(session, project.id)
    return [
        model
        for model in ModelKind
        if (model != ModelKind.ARS_DETR or project.box_kind == BoxKind.ORIENTED)
        and not service.shortage(session, project.id, model)
        and not ((last := service.newest(session, project.id, model)) and last.work == work)
    ]


def _planned(project_id: int, form: Nightly, since: datetime) -> Schedule:
    return Schedule(project_id=project_id, due_at=_next(form.time, form.zone, since), **dict(form))


def _next(clock: str, zone_name: str | None, after: datetime) -> datetime:
    """By the wall clock, so it follows daylight saving. A time that the change skips comes an hour late."""
    zone = ZoneInfo(zone_name) if zone_name else None
    today = after.astimezone(zone).date()
    days = (datetime.combine(today + timedelta(n), time.fromisoformat(clock), zone) for n in range(3))
    return next(moment for day in days if (moment := day.astimezone(UTC)) > after)
