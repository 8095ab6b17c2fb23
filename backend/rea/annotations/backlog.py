"""Rechecks the sheets that were changed too many at a time to be rechecked there and then."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

from sqlalchemy import ColumnElement, delete, or_, select
from sqlalchemy.orm import Session

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Overdue, Region
from rea.db.database import Database, upsert
from rea.db.trash import including_deleted
from rea.images.tables import Image
from rea.jobs import service as jobs
from rea.jobs.runner import Outcome, Run
from rea.jobs.tables import JobKind
from rea.language.wording import word

_TURN_SECONDS = 10  # Then other jobs get the worker.
_WRITE_SECONDS = 0.05  # Then edits get the database.


def add_all(session: Session, project_id: int, *only: ColumnElement[bool]) -> None:
    has_work = or_(
        Image.complete_category_ids != [],
        *(select(table.id).where(table.image_id == Image.id).exists() for table in (Region, Expression)),
    )
    images = select(Image.id).where(Image.project_id == project_id, has_work, *only)
    session.execute(upsert(session, Overdue).from_select(["image_id"], images).on_conflict_do_nothing())
    jobs.enqueue(session, JobKind.RECHECK, project_id)


def work_off(db: Database, project_id: int) -> None:
    """Returns once every flag of the project is current. Call it outside any transaction."""
    while _recheck_some(db, db.write, project_id):
        pass


def take_turn(run: Run) -> Outcome:
    """The work of a recheck job."""
    deadline = time.monotonic() + _TURN_SECONDS
    while _recheck_some(run.db, run.write, run.job.project_id):
        if time.monotonic() > deadline:
            return Outcome(finished=False)
    return Outcome()


def _recheck_some(
    db: Database, write: Callable[[], AbstractContextManager[Session]], project_id: int
) -> bool:
    """False if there were none."""
    with db.read() as session, including_deleted(session):
        waiting = (
            select(Overdue.image_id)
            .join(Image)
            .where(Image.project_id == project_id)
            .order_by(Overdue.image_id)
        )
        image_ids = session.scalars(waiting.limit(20)).all()
    if not image_ids:
        return False
    with write() as session, including_deleted(session):
        deadline = time.monotonic() + _WRITE_SECONDS
        for image_id in image_ids:
            sheet = Sheet.load(session, image_id, lock=True)
            _reword(sheet)
            recheck(sheet)
            session.execute(delete(Overdue).where(Overdue.image_id == image_id))
            if time.monotonic() > deadline:
                break
    return True


def _reword(sheet: Sheet) -> None:
    """Gives composed drafts the categories' present names, without waiting for the composer's search."""
    vocabulary = sheet.vocabulary
    for draft in [row for row in sheet.standing_expressions if row.is_draft]:
        if sheet.is_written:
            sheet.replace([draft])
        elif draft.meaning:
            meaning = draft.meaning.repointed(sheet.keeper_of, vocabulary.current)
            wording = word(meaning, vocabulary.nouns) if vocabulary.can_say(meaning) else None
            if wording and wording.text != draft.text:
                source = replace(
                    draft.source, text=wording.text, target_span=wording.target_span, meaning=meaning
                )
                sheet.replace([draft])
                sheet.add(Expression.composed(source, draft.target_ids, draft.window))
