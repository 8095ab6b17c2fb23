"""Takes back one referee's verdicts between two times, so that the queues serve that work again."""

from collections.abc import Iterator
from uuid import UUID, uuid7

from sqlalchemy import ColumnElement, Select, delete, func, select, update
from sqlalchemy.orm import Session

from rea.accounts.tables import User
from rea.annotations import edits
from rea.annotations.schemas import Change, ExpressionChange, ImageChange, RegionChange
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Edit, Expression, Presence, Region
from rea.db.database import require
from rea.drafts import service as drafts
from rea.images.tables import Image
from rea.jobs.runner import Outcome, Run
from rea.team.schemas import Stint, StintSize
from rea.team.tables import SecondLook
from rea.terms import Status
from rea.text import counted


def size(session: Session, project_id: int, stint: Stint) -> StintSize:
    images = _images(project_id, stint)

    def count(table: type[Region | Expression]) -> int:
        query = select(func.count(table.id)).where(table.image_id.in_(images), _is_verdict(table, stint))
        return session.scalar(query) or 0

    touched = session.scalar(images.with_only_columns(func.count(Image.id))) or 0
    return StintSize(images=touched, pairs=count(Expression), regions=count(Region))


def send_back(run: Run) -> Outcome:
    """The work of the job. Each image gets one edit in the owner's name, which its history shows."""
    stint, project_id = Stint.model_validate(run.job.arguments["stint"]), run.job.project_id
    stint.until = min(stint.until, run.job.created_at)  # What they judge from then on is not meant.
    with run.db.read() as session:
        owner = require(session, User, UUID(run.job.arguments["owner_id"]))
        referee = require(session, User, stint.referee_id)
        image_ids = session.scalars(_images(project_id, stint).order_by(Image.id)).all()
    for done, image_id in enumerate(image_ids):
        run.report(f"Sending back the work of {referee.name}", done, len(image_ids))
        with run.write() as session:
            _forget_second_looks(session, image_id, stint)
            if session.get(Image, image_id):  # It may have gone to the trash meanwhile.
                sheet = Sheet.load(session, image_id, lock=True)
                if changes := [*_verdicts(sheet, stint), *_completion(sheet, stint)]:
                    drafts.follow_edit(sheet, edits.apply(sheet, uuid7(), changes, by=owner))
    return Outcome(f"Sent back the work of {referee.name} on {counted(len(image_ids), 'image')}.")


def _is_edit(stint: Stint) -> ColumnElement[bool]:
    is_within = (Edit.created_at >= stint.since) & (Edit.created_at < stint.until)
    return (Edit.author_id == stint.referee_id) & is_within


def _is_judged(table: type[Region | Expression | SecondLook], stint: Stint) -> ColumnElement[bool]:
    is_within = (table.judged_at >= stint.since) & (table.judged_at < stint.until)
    return (table.judged_by == stint.referee_id) & is_within


def _is_verdict(table: type[Region | Expression], stint: Stint) -> ColumnElement[bool]:
    """Only the latest verdict is on a row, so what a colleague has judged since is left alone."""
    is_verdict = (table.presence == Presence.LIVE) & (table.status != Status.PROPOSED)
    if table is Region:
        is_verdict &= ~Region.is_ignore  # No queue serves those.
    return is_verdict & _is_judged(table, stint)


def _images(project_id: int, stint: Stint) -> Select[int]:
    edited = select(Edit.image_id).where(_is_edit(stint))
    return select(Image.id).where(Image.project_id == project_id, Image.id.in_(edited))


def _verdicts(sheet: Sheet, stint: Stint) -> Iterator[Change]:
    def rows[Row: (Region, Expression)](table: type[Row]) -> list[Row]:
        query = select(table).where(table.image_id == sheet.image.id, _is_verdict(table, stint))
        return list(sheet.session.scalars(query))

    for region in rows(Region):
        yield RegionChange(
            kind="region",
            id=region.id,
            before={"status": region.status, "merged_into": region.merged_into},
            after={"status": Status.PROPOSED, "merged_into": None},
        )
    for pair in rows(Expression):
        yield ExpressionChange(
            kind="expression",
            id=pair.id,
            before={"status": pair.status, "confirmed": pair.confirmed},
            after={"status": Status.PROPOSED, "confirmed": []},
        )


def _completion(sheet: Sheet, stint: Stint) -> Iterator[Change]:
    """Their word that nothing is left unboxed goes too, unless someone has given theirs since."""
    is_theirs: dict[int, bool] = {}
    history = select(Edit.changes, _is_edit(stint)).where(Edit.image_id == sheet.image.id)
    for changes, is_in_stint in sheet.session.execute(history.order_by(Edit.revision)):
        for change in changes:
            if isinstance(change, ImageChange) and (after := change.after.get("complete_category_ids")):
                is_theirs |= dict.fromkeys({*after} - {*change.before["complete_category_ids"]}, is_in_stint)
    complete = sheet.image.complete_category_ids
    if (left := [category_id for category_id in complete if not is_theirs.get(category_id)]) != complete:
        yield ImageChange(
            kind="image", before={"complete_category_ids": complete}, after={"complete_category_ids": left}
        )


def _forget_second_looks(session: Session, image_id: int, stint: Stint) -> None:
    """They measured verdicts that no longer stand. They stay in the referee's record, not the data set's."""
    theirs = (SecondLook.image_id == image_id) & _is_judged(SecondLook, stint)
    session.execute(delete(SecondLook).where(theirs, SecondLook.answered_at.is_(None)))
    session.execute(update(SecondLook).where(theirs).values(expression_id=None))
