"""Takes a whole category's regions along when it is merged, removed or restored."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from rea.annotations.tables import Presence, Region
from rea.images.tables import Image
from rea.projects.tables import Category


def follow(session: Session, category: Category) -> None:
    """Lock the project's images first, and have them rechecked afterwards."""
    regions = (
        update(Region).where(Region.category_id == category.id).execution_options(synchronize_session=False)
    )
    if keeper_id := category.merged_into:
        session.execute(regions.values(category_id=keeper_id))
        _reopen(session, category, keeper_id)
    elif category.is_removed:
        session.execute(regions.where(Region.presence == Presence.LIVE).values(presence=Presence.SHELVED))
    else:
        session.execute(regions.where(Region.presence == Presence.SHELVED).values(presence=Presence.LIVE))


def _reopen(session: Session, merged: Category, keeper_id: int) -> None:
    """The keeper stays complete only where both were: a van with no box is now a car with no box."""
    images, marks = Image.project_id == merged.project_id, Image.complete_category_ids
    for ids in session.scalars(select(marks).where(images).distinct()).all():
        if keeper_id in ids and merged.id not in ids:
            rest = [key for key in ids if key != keeper_id]
            session.execute(
                update(Image)
                .where(images, marks == ids)
                .values(complete_category_ids=rest, is_complete=False)
            )
