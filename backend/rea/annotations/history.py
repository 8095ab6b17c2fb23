"""Reads past edits, in terms that an edit made today can use."""

from uuid import UUID

from sqlalchemy import Select, Text, select, type_coerce
from sqlalchemy.orm import Session

from rea.annotations.edits import in_todays_terms
from rea.annotations.schemas import EditRead, FirstState, RegionChange, RegionHistory
from rea.annotations.tables import Edit, Region
from rea.errors import NotFound
from rea.images.tables import Image
from rea.language.vocabulary import Vocabulary
from rea.projects import service as projects


def of_image(session: Session, image: Image, *, offset: int, limit: int) -> list[EditRead]:
    vocabulary = projects.vocabulary(session, image.project_id)
    edits = session.scalars(_newest_first(image).offset(offset).limit(limit))
    return [_read(edit, vocabulary) for edit in edits]


def of_region(session: Session, image: Image, region_id: UUID) -> RegionHistory:
    region = session.get(Region, region_id)
    if region is None or region.image_id != image.id:
        raise NotFound(f"This image has no region {region_id}.")
    vocabulary = projects.vocabulary(session, image.project_id)
    mentioning = _newest_first(image).where(type_coerce(Edit.changes, Text).contains(str(region_id)))
    edits = [_read(edit, vocabulary) for edit in session.scalars(mentioning)]
    for edit in edits:
        edit.changes = [c for c in edit.changes if isinstance(c, RegionChange) and c.id == region_id]
    return RegionHistory(
        origin=region.origin,
        made_by=region.made_by,
        created_at=region.created_at,
        first=FirstState(category_id=vocabulary.current(region.source_category_id), box=region.source_box),
        edits=[edit for edit in edits if edit.changes],
    )


def _newest_first(image: Image) -> Select[Edit]:
    return select(Edit).where(Edit.image_id == image.id).order_by(Edit.revision.desc())


def _read(edit: Edit, vocabulary: Vocabulary) -> EditRead:
    changes = [in_todays_terms(change, vocabulary) for change in edit.changes]
    return EditRead(id=edit.id, author_name=edit.author_name, created_at=edit.created_at, changes=changes)
