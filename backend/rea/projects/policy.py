"""What every check of a sheet needs to know of its project."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from rea.language.confidence import UNCALIBRATED, Calibration
from rea.language.vocabulary import Vocabulary
from rea.projects.tables import Category, Project
from rea.terms import Split

_COLUMNS = Project.__table__.c  # Not the class's, so that a project in the trash is found too.
_POLICY = select(_COLUMNS.categories_stamp, _COLUMNS.calibration, _COLUMNS.written_splits).where(
    _COLUMNS.id == bindparam("id")
)
_vocabularies: dict[int, tuple[UUID, Vocabulary]] = {}  # Each project's, with the stamp that it is good for.


@dataclass(frozen=True, slots=True)
class Policy:
    vocabulary: Vocabulary
    calibration: Calibration
    written_splits: list[Split]


def policy_of(session: Session, project_id: int) -> Policy:
    session.flush()
    stamp, calibration, written_splits = session.connection().execute(_POLICY, {"id": project_id}).one()
    known = _vocabularies.get(project_id)
    if known is None or known[0] != stamp:
        known = _vocabularies[project_id] = stamp, _vocabulary(session, project_id)
    return Policy(known[1], calibration or UNCALIBRATED, written_splits)


def _vocabulary(session: Session, project_id: int) -> Vocabulary:
    query = select(Category).where(Category.project_id == project_id).order_by(Category.id)
    categories = session.scalars(query.execution_options(populate_existing=True)).all()
    former = frozendict({c.id: c.merged_into or c.id for c in categories if c.is_removed})
    return Vocabulary((category.term for category in categories if not category.is_removed), former)
