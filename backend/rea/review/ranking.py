"""Puts first the images that a model would learn most from: doubtful ones, unlike those that are done."""

import numpy as np
from sqlalchemy import select, update
lazy from scipy.spatial.distance import cdist

from rea.geometry.overlap import Floats
from rea.images.tables import Image
from rea.jobs.runner import Outcome, Run

_RANKED, _CONSIDERED, _REMEMBERED = 200, 4000, 2000  # Images. The rest follow in the order that they came in.


def order(doubts: Floats, signatures: Floats, done: Floats, count: int) -> list[int]:
    """Places in `doubts`, best first. Each pick counts as done for the next, so that they differ too."""
    nearest = cdist(signatures, done if len(done) else signatures.mean(axis=0, keepdims=True)).min(axis=1)
    worth, picks = np.log1p(doubts) + 0.1, list[int]()
    for _ in range(min(count, len(doubts))):
        gains = worth * (nearest + 1e-6)
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        nearest = np.minimum(nearest, cdist(signatures, signatures[picks[-1:]])[:, 0])
    return picks


def rank(run: Run) -> Outcome:
    """The work of the job that follows drafting, and verdicts."""
    here = Image.project_id == run.job.project_id
    known = select(Image.id, Image.doubt, Image.signature).where(here, Image.signature.is_not(None))
    is_done = Image.is_complete | ((Image.open_pairs == 0) & (Image.accepted_regions > 0))
    with run.db.read() as session:
        waiting = session.execute(
            known.where(~is_done, Image.duplicate_of.is_(None))
            .order_by(Image.doubt.desc(), Image.id)
            .limit(_CONSIDERED)
        ).all()
        done = session.execute(known.where(is_done).order_by(Image.sha256).limit(_REMEMBERED)).all()
        ranks: dict[int, int | None] = dict.fromkeys(
            session.scalars(select(Image.id).where(here, Image.rank >= 0))
        )
    if waiting:
        signatures, seen = (np.array([row.signature for row in rows]) for rows in (waiting, done))
        picks = order(np.array([row.doubt for row in waiting]), signatures, seen, _RANKED)
        ranks |= {waiting[pick].id: place for place, pick in enumerate(picks)}
    if ranks:
        with run.write() as session:
            session.execute(update(Image), [{"id": key, "rank": ranks[key]} for key in sorted(ranks)])
    return Outcome()
