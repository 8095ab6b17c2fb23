"""Fits a project's confidences to its referees' verdicts, so that of the pairs at 0.9, nine in ten pass."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session
lazy from sklearn.feature_extraction import DictVectorizer
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.preprocessing import StandardScaler

from rea.annotations.tables import Expression, PairEntry, Presence
from rea.db.database import require
from rea.images.tables import Flight, Image
from rea.jobs.runner import Outcome, Run, Task
from rea.language.confidence import Calibration, Evidence
from rea.projects.tables import Project
from rea.terms import Split, Status

FEWEST_VERDICTS = 100
_FEWEST_EACH_WAY = 5
_GROWTH = 1.1  # A new fit waits for this many times the verdicts of the last.
_LATEST = 20_000


def fit(evidence: Sequence[Evidence], accepted: Sequence[bool]) -> Calibration | None:
    """None where the verdicts are too few, or all but all one way."""
    passes = sum(accepted)
    if len(accepted) < FEWEST_VERDICTS or min(passes, len(accepted) - passes) < _FEWEST_EACH_WAY:
        return None
    names, scaler = DictVectorizer(sparse=False), StandardScaler()
    table = scaler.fit_transform(names.fit_transform([dict(row) for row in evidence]))
    model = LogisticRegression(alpha=1, max_iter=500).fit(table, accepted)
    weights = model.coef_[0] / scaler.scale_
    bias = float(model.intercept_[0] - weights @ scaler.mean_)
    return Calibration(dict(zip(names.feature_names_, weights.tolist(), strict=True)), bias, len(accepted))


def calibrate(run: Run) -> Outcome:
    """The work of the job that follows verdicts."""
    refit(run, run.job.project_id, growth=_GROWTH)
    return Outcome()


def refit(run: Task, project_id: int, *, growth: float = 0) -> None:
    with run.db.read() as session:
        count = session.scalar(_judged(select(func.count(Expression.id)), project_id)) or 0
        if count < max(FEWEST_VERDICTS, growth * require(session, Project, project_id).calibrated_on):
            return
        columns = select(Expression.evidence, Expression.status, Expression.text, Expression.source)
        rows = session.execute(
            _judged(columns, project_id).order_by(Expression.id.desc()).limit(_LATEST)
        ).all()
        with_open_pairs = select(Image.id).where(Image.project_id == project_id, Image.open_pairs > 0)
        image_ids = session.scalars(with_open_pairs.order_by(Image.id)).all()
    accepted = [row.status == Status.ACCEPTED and row.text == row.source.text for row in rows]
    if found := fit([row.evidence for row in rows], accepted):
        for batch in batched(image_ids, 25, strict=False):
            with run.write() as session:
                _rescore(session, batch, found)
        # Last, so that a job that is cut short is done again.
        with run.write() as session:
            project = require(session, Project, project_id, lock=True)
            project.calibration = Calibration(found.weights, found.bias, count)


def _judged(query: Select[*tuple[Any, ...]], project_id: int) -> Select[*tuple[Any, ...]]:
    return (
        query.select_from(Expression)
        .join(Image)
        .join(Flight)
        .where(Image.project_id == project_id, Flight.split != Split.TEST)
        .where(Expression.touched, Expression.status != Status.PROPOSED, Expression.evidence.is_not(None))
    )


def _rescore(session: Session, image_ids: Sequence[int], calibration: Calibration) -> None:
    """From the stored evidence: checking every sheet again would take fifty times as long."""
    entries = []
    for image_id in image_ids:
        image = require(session, Image, image_id, lock=True)
        is_open = Expression.presence == Presence.LIVE, Expression.status == Status.PROPOSED
        chances = [0.0] * bool(image.flagged_pairs)
        for expression in session.scalars(
            select(Expression).where(Expression.image_id == image_id, *is_open)
        ):
            expression.confidence = calibration.confidence(expression.evidence or {})
            chances.append(expression.confidence)
            entry = {"project_id": image.project_id, "image_id": image_id, "id": expression.id}
            entries.append(entry | {"confidence": expression.confidence})
        image.most_confident, image.least_confident = max(chances, default=None), min(chances, default=None)
        image.revision += 1
    if entries:
        session.execute(update(PairEntry), entries)
