"""The registry: starting a round, judging it, and which model is in use."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rea.annotations.tables import Edit
from rea.db.columns import now
from rea.db.database import require
from rea.drafts import service as drafts
from rea.errors import Conflict, NotFound
from rea.images import service as images
from rea.images.tables import Flight, Image
from rea.jobs import service as jobs
from rea.jobs.tables import JobKind
from rea.projects.tables import Project
from rea.terms import Split
from rea.text import counted, digest
from rea.training.schemas import RoundCreate
from rea.training.scores import Scores
from rea.training.tables import ModelKind, Round

STOCK = "the stock models"

_FEWEST_IMAGES, _FEWEST_BOXES = 6, 20
_LEAST_F1 = 0.2  # Below this, drafts cost a referee more than they save.


def shortage(session: Session, project_id: int) -> str | None:
    totals = select(
        func.count().filter(Image.complete_category_ids != []),
        func.coalesce(func.sum(Image.accepted_regions), 0),
    )
    complete, boxes = session.execute(
        totals.join_from(Image, Flight).where(Image.project_id == project_id, Flight.split == Split.TRAIN)
    ).one()
    wanted = [f"mark {counted(_FEWEST_IMAGES - complete, 'more image')} complete"] * (
        complete < _FEWEST_IMAGES
    )
    wanted += [f"accept {counted(_FEWEST_BOXES - boxes, 'more box')}"] * (boxes < _FEWEST_BOXES)
    if not wanted:
        return None
    return (
        f"Too little to learn from: {' and '.join(wanted)}. A round needs {_FEWEST_IMAGES} complete images "
        f"and {_FEWEST_BOXES} accepted boxes, outside val and test flights."
    )


def fingerprint(session: Session, project_id: int) -> str:
    """Changes with every edit, and with every import of accepted work."""
    edits = session.scalar(select(func.count(Edit.id)).join(Image).where(Image.project_id == project_id))
    progress = images.progress(session, project_id)
    return digest(edits, progress.accepted_regions, progress.images_complete)


def start(session: Session, project_id: int, form: RoundCreate, *, soon: bool = True) -> tuple[Round, int]:
    """Gives the round and its job's id. A round that was cancelled makes way for it."""
    require(session, Project, project_id, lock=True)
    if jobs.find_active(session, JobKind.TRAIN, project_id):
        raise Conflict("This project is being trained already. Wait for that round, or cancel it.")
    if missing := shortage(session, project_id):
        raise Conflict(missing)
    if abandoned := unfinished(session, project_id):
        session.delete(abandoned)
        session.flush()
    last = session.scalar(select(func.max(Round.number)).where(Round.project_id == project_id)) or 0
    begun = Round(project_id=project_id, number=last + 1, work=fingerprint(session, project_id), **dict(form))
    session.add(begun)
    session.flush()
    return begun, jobs.enqueue(session, JobKind.TRAIN, project_id, soon=soon)


def unfinished(session: Session, project_id: int) -> Round | None:
    return session.scalar(select(Round).where(Round.project_id == project_id, Round.ended_at.is_(None)))


def newest(session: Session, project_id: int, model: ModelKind) -> Round | None:
    """Of those that have ended, promoted or not."""
    ended = select(Round).where(
        Round.project_id == project_id, Round.model == model, Round.ended_at.is_not(None)
    )
    return session.scalar(ended.order_by(Round.number.desc()).limit(1))


def in_use(session: Session, project_id: int) -> Round | None:
    return session.scalar(select(Round).where(Round.project_id == project_id, Round.is_in_use))


def latest(session: Session, project_id: int) -> Sequence[Round]:
    query = select(Round).where(Round.project_id == project_id).order_by(Round.number.desc())
    rounds, current = list(session.scalars(query.limit(30))), in_use(session, project_id)
    return [*rounds, current] if current and current not in rounds else rounds


def finish(
    session: Session, round_id: int, scores: Scores, rival: Round | None, rival_scores: Scores
) -> Round:
    """Promotes it if it has earned that."""
    done = require(session, Round, round_id)
    require(session, Project, done.project_id, lock=True)
    done.ended_at, done.scores, done.rival_scores = now(), scores, rival_scores
    done.rival, current = rival.name if rival else STOCK, in_use(session, done.project_id)
    figures = f"F1 {scores.f1:.3f}, against {rival_scores.f1:.3f} for {done.rival}"
    figures += f", on {counted(done.val_images, 'held-out image')}."
    if scores.f1 <= rival_scores.f1:
        done.verdict = f"Not promoted: {figures}"
    elif scores.f1 < _LEAST_F1:
        done.verdict = f"Not promoted: it finds too little to help. {figures}"
    elif scores.is_guessing:
        done.verdict = f"Not promoted: its categories are no better than guesses. Check the labels. {figures}"
    elif (current and current.id) != (rival and rival.id):
        done.verdict = f"Not promoted: someone chose another model meanwhile. {figures}"
    else:
        done.verdict = f"Promoted: {figures}"
        use(session, done.project_id, done.id)
    return done


def use(session: Session, project_id: int, round_id: int | None) -> None:
    """Untouched drafts are then made again. None stands for the stock models."""
    require(session, Project, project_id, lock=True)
    current, chosen = in_use(session, project_id), None if round_id is None else ended(session, round_id)
    if chosen and chosen.project_id != project_id:
        raise NotFound(f"This project has no round {round_id}.")
    if chosen is current:
        return
    if current:
        current.is_in_use = False
    if chosen:
        if not (
            current and current.replaced_id == chosen.id
        ):  # A roll-back leaves the way further back open.
            chosen.replaced_id = current.id if current else None
        chosen.is_in_use = True
    if drafts.reopen(session, project_id):
        drafts.start(session, project_id)


def ended(session: Session, round_id: int) -> Round:
    found = require(session, Round, round_id)
    if found.ended_at is None:
        raise Conflict(f"Round {found.number} has not ended.")
    return found
