"""The registry: starting rounds, judging them, and which models are in use."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rea.annotations.tables import Edit
from rea.db.columns import now
from rea.db.database import require
from rea.drafts import service as drafts
from rea.errors import Conflict, NotFound
from rea.grounding import service as grounding
from rea.images import service as images
from rea.images.tables import Flight, Image
from rea.jobs import service as jobs
from rea.jobs.tables import JobKind
from rea.projects.tables import Project
from rea.terms import Split
from rea.text import counted, digest
from rea.training.schemas import RoundCreate
from rea.training.scores import Locating, Scores
from rea.training.snapshot import is_fit_to_score
from rea.training.tables import Round
from rea.training.variant import ModelKind, Variant

STOCK = "the stock models"

_FEWEST_IMAGES, _FEWEST_BOXES = 6, 20
_LEAST = 0.2  # F1, or P@0.5. Below this, a model costs a referee more than it saves.


def shortage(session: Session, project_id: int, model: ModelKind) -> str | None:
    accepted = (
        select(Image.accepted_regions)
        .join(Flight)
        .where(Image.project_id == project_id, Flight.split == Split.TRAIN)
    )
    fit = len(session.scalars(accepted.where(is_fit_to_score(model)).limit(_FEWEST_IMAGES)).all())
    boxes = sum(session.scalars(accepted.where(Image.accepted_regions > 0).limit(_FEWEST_BOXES)))
    or_pairs = " (or accept a pair on each)" * (model == ModelKind.SCS)
    wanted = []
    if fit < _FEWEST_IMAGES:
        wanted.append(f"mark {counted(_FEWEST_IMAGES - fit, 'more image')} complete{or_pairs}")
    if boxes < _FEWEST_BOXES:
        wanted.append(f"accept {counted(_FEWEST_BOXES - boxes, 'more box')}")
    if not wanted:
        return None
    return (
        f"Too little to learn from: {' and '.join(wanted)}. A round needs {_FEWEST_IMAGES} such images "
        f"and {_FEWEST_BOXES} accepted boxes, outside val and test flights."
    )


def fingerprint(session: Session, project_id: int) -> str:
    """Changes with every edit, and with every import of accepted work."""
    edits = session.scalar(select(func.count(Edit.id)).join(Image).where(Image.project_id == project_id))
    progress = images.progress(session, project_id)
    return digest(edits, progress.accepted_regions, progress.accepted_pairs, progress.images_complete)


def start(
    session: Session, project_id: int, *forms: RoundCreate, soon: bool = True
) -> tuple[list[Round], int]:
    """Gives the rounds, and the id of the job that takes them in turn. Cancelled ones make way for them."""
    require(session, Project, project_id, lock=True)
    if jobs.find_active(session, JobKind.TRAIN, project_id):
        raise Conflict("This project is being trained already. Wait for that round, or cancel it.")
    for form in forms:
        if missing := shortage(session, project_id, form.model):
            raise Conflict(missing)
    for abandoned in unfinished(session, project_id):
        session.delete(abandoned)
    session.flush()
    last = session.scalar(select(func.max(Round.number)).where(Round.project_id == project_id)) or 0
    work = fingerprint(session, project_id)
    begun = [
        Round(
            project_id=project_id,
            number=number,
            work=work,
            model=form.model,
            minutes=form.minutes,
            variant=Variant(**form.model_dump(exclude={"minutes"})),
        )
        for number, form in enumerate(forms, last + 1)
    ]
    session.add_all(begun)
    session.flush()
    return begun, jobs.enqueue(session, JobKind.TRAIN, project_id, soon=soon)


def unfinished(session: Session, project_id: int) -> Sequence[Round]:
    query = select(Round).where(Round.project_id == project_id, Round.ended_at.is_(None))
    return session.scalars(query.order_by(Round.number)).all()


def newest(session: Session, project_id: int, model: ModelKind) -> Round | None:
    """Of those that have ended, promoted or not."""
    ended = select(Round).where(
        Round.project_id == project_id, Round.model == model, Round.ended_at.is_not(None)
    )
    return session.scalar(ended.order_by(Round.number.desc()).limit(1))


def in_use(session: Session, project_id: int, like: ModelKind = ModelKind.GENERATOR) -> Round | None:
    """For the job that this kind of model does: by default, drafting."""
    return session.scalar(
        select(Round).where(Round.project_id == project_id, Round.is_in_use, Round.model.in_(like.rivals))
    )


def scs_to_ask(session: Session, project_id: int, *, newest_first: bool = False) -> Round:
    """Asking changes nothing, so one that was not promoted will do."""
    promoted = None if newest_first else in_use(session, project_id, ModelKind.SCS)
    if found := promoted or newest(session, project_id, ModelKind.SCS):
        return found
    advice = (
        shortage(session, project_id, ModelKind.SCS) or "Train it on the Training page, or with `rea train`."
    )
    raise Conflict(f"Finding a sentence's box takes SCS, which this project has not trained yet. {advice}")


def latest(session: Session, project_id: int) -> Sequence[Round]:
    query = select(Round).where(Round.project_id == project_id).order_by(Round.number.desc())
    return list(
        dict.fromkeys([*session.scalars(query.limit(30)), *session.scalars(query.where(Round.is_in_use))])
    )


def finish_detector(
    session: Session, round_id: int, scores: Scores, rival: Round | None, theirs: Scores
) -> Round:
    done = require(session, Round, round_id)
    done.scores, done.rival_scores, done.rival = scores, theirs, rival.name if rival else STOCK
    measure = "F1" if scores.ap50 is None else "F1 by rotated IoU"
    figures = f"{measure} {scores.f1:.3f}, against {theirs.f1:.3f} for {done.rival}"
    objection = None
    if scores.f1 <= theirs.f1:
        objection = ""
    elif scores.f1 < _LEAST:
        objection = "it finds too little to help. "
    elif scores.is_guessing:
        objection = "its categories are no better than guesses. Check the labels. "
    return _finish(
        session, done, rival, objection, f"{figures}, on {counted(done.val_images, 'held-out image')}."
    )


def finish_scs(
    session: Session, round_id: int, scores: Locating, rival: Round | None, theirs: Locating | None
) -> Round:
    done = require(session, Round, round_id)
    done.locating, done.rival_locating, done.rival = scores, theirs, rival.name if rival else None
    figures = f"P@0.5 {scores.precision_at['0.5']:.1%} and mP {scores.mean_precision:.1%}"
    figures += f", against mP {theirs.mean_precision:.1%} for {done.rival}" if theirs else ""
    kind = "composed" if scores.are_composed else "accepted"
    objection = None
    if theirs and scores.mean_precision <= theirs.mean_precision:
        objection = ""
    elif scores.precision_at["0.5"] < _LEAST:
        objection = "it finds too little to help. "
    sentences = counted(scores.sentences, f"{kind} sentence")
    return _finish(session, done, rival, objection, f"{figures}, on {sentences} of held-out images.")


def _finish(session: Session, done: Round, rival: Round | None, objection: str | None, figures: str) -> Round:
    """Promotes it unless there is an objection. An empty one lets the figures speak."""
    require(session, Project, done.project_id, lock=True)
    done.ended_at, current = now(), in_use(session, done.project_id, done.model)
    if objection is None and (current and current.id) != (rival and rival.id):
        objection = "someone chose another model meanwhile. "
    if objection is None:
        use(session, done.project_id, done.id)
    done.verdict = f"Promoted: {figures}" if objection is None else f"Not promoted: {objection}{figures}"
    return done


def use(
    session: Session, project_id: int, round_id: int | None, like: ModelKind = ModelKind.GENERATOR
) -> None:
    """Work that no person has touched is then done again. None leaves the job of `like` to no round."""
    require(session, Project, project_id, lock=True)
    chosen = None if round_id is None else ended(session, project_id, round_id)
    like = chosen.model if chosen else like
    if chosen is (current := in_use(session, project_id, like)):
        return
    if current:
        current.is_in_use = False
    if chosen:
        # A roll-back leaves the way further back open.
        if not (current and current.replaced_id == chosen.id):
            chosen.replaced_id = current.id if current else None
        chosen.is_in_use = True
    if like == ModelKind.SCS:
        grounding.start(session, project_id)
    elif drafts.reopen(session, project_id):
        drafts.start(session, project_id)


def ended(session: Session, project_id: int, round_id: int) -> Round:
    found = session.get(Round, round_id)
    if found is None or found.project_id != project_id:
        raise NotFound(f"This project has no round {round_id}.")
    if found.ended_at is None:
        raise Conflict(f"Round {found.number} has not ended.")
    return found
