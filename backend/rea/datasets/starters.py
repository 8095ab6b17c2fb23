"""The categories that a project starts with when nobody has named any."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.annotations.tables import Region
from rea.drafts import service as drafts
from rea.images.tables import Image
from rea.projects import service as projects
from rea.projects.schemas import AERIAL_CATEGORIES
from rea.projects.tables import Category, Project
from rea.terms import Origin


def give_way(session: Session, project: Project, named_ids: Collection[int]) -> list[str]:
    """Removes those that labels do not name and nobody has used, and gives a note if there are any.

    They would keep every labelled image from being complete, and so out of detection exports. A list from
    which someone has taken any is their own choice, and stays. Lock the project first.
    """
    starters = [category for category in project.categories if category.name in AERIAL_CATEGORIES]
    if len(starters) < len(AERIAL_CATEGORIES):
        return []
    drafts.lock_images(session, project.id)
    marks = select(Image.complete_category_ids).where(Image.project_id == project.id).distinct()
    kept = {*ids for ids in session.scalars(marks)}.union(named_ids)
    unused = [
        category for category in starters if category.id not in kept and not _is_used(session, category)
    ]
    with drafts.following_changes(session, project):
        for category in unused:
            projects.remove_category(session, project, category)
    if not unused:
        return []
    return [
        f"Removed the default categories that the labels lack: {', '.join(c.name for c in unused)}. "
        "The project's settings can restore them."
    ]


def _is_used(session: Session, category: Category) -> bool:
    is_someones = (Region.origin != Origin.MODEL) | Region.touched
    regions = select(Region.id).where(Region.category_id == category.id, is_someones)
    is_set_up = category.is_landmark or bool(category.attributes)
    return is_set_up or session.scalar(regions.limit(1)) is not None
