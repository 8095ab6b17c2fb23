"""Things that the expander names and the project has no category for."""

from collections.abc import Iterable

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from rea.endpoint.schemas import Offer
from rea.endpoint.tables import Mention
from rea.images.expansion import Entity
from rea.images.tables import Image
from rea.projects import service as projects
from rea.projects.tables import Project


def note(session: Session, image_id: int, entities: Iterable[Entity]) -> None:
    session.execute(delete(Mention).where(Mention.image_id == image_id))
    session.add_all(Mention(image_id=image_id, name=name) for name in {entity.name for entity in entities})


def most_seen(session: Session, project: Project) -> list[Offer]:
    vocabulary = projects.vocabulary(session, project.id)
    counts = (
        select(Mention.name, func.count().label("images")).join(Image).where(Image.project_id == project.id)
    )
    rows = session.execute(
        counts.group_by(Mention.name).order_by(func.count().desc(), Mention.name).limit(500)
    )
    return [
        Offer.model_validate(row)
        for row in rows
        if row.name not in project.declined_names and vocabulary.category_for(row.name) is None
    ][:10]
