"""Lets several workers share one job's images.

Whoever takes an image while others are left calls for one more helper: a hidden job of the same kind, which
an idle worker picks up. Helpers work only while the job itself runs, and their images count towards it.
"""

from collections.abc import Sequence

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from rea.jobs import service
from rea.jobs.runner import Run
from rea.jobs.tables import Job, JobStatus


def take(run: Run, waiting: Select[int]) -> tuple[int | None, int]:
    """The first of the `waiting` ids that no other worker has in hand, and how many are yet to be done."""
    with run.write() as session:
        shared = _shared(session, run)
        if shared is None or shared.status != JobStatus.RUNNING:
            return None, 0
        team = (Job.id == shared.id) | (Job.helps == shared.id)
        others = select(Job.image_id).where(team, Job.status == JobStatus.RUNNING, Job.id != run.job.id)
        in_hand = [key for key in session.scalars(others) if key]
        untaken = waiting.where(waiting.selected_columns[0].not_in(in_hand))
        free = session.scalars(untaken.limit(2)).all()
        left = len(in_hand) + session.scalars(select(func.count()).select_from(untaken.subquery())).one()
        shared.total = shared.done + left
        if free[1:]:
            seat = {"of": shared.id, "seat": run.job.arguments.get("seat", 0) + 1}
            service.enqueue(session, shared.kind, shared.project_id, seat, helps=shared.id)
        job = run.hold(session)
        job.image_id = next(iter(free), None)
        return job.image_id, left


def count(session: Session, run: Run, problems: Sequence[str]) -> None:
    """Notes that the image in hand is done."""
    if shared := _shared(session, run):
        shared.done += 1
        service.add_problems(shared, problems)
    job = run.hold(session)
    job.image_id, job.crashes = None, 0


def _shared(session: Session, run: Run) -> Job | None:
    """Its lock lets one worker choose at a time."""
    return session.get(Job, run.job.helps or run.job.id, with_for_update=True, populate_existing=True)
