"""A project's prompts, each version of which is kept, and the corrections that go with them as examples."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.annotations.tables import Expression, Presence
from rea.db.database import upsert
from rea.endpoint.schemas import Prompts
from rea.endpoint.tables import PromptVersion
from rea.errors import Conflict
from rea.images.tables import Flight, Image
from rea.terms import Origin, Split, Status

DEFAULT = Prompts(
    scene="In one or two sentences: the kind of place, its layout, the light and the angle of view.",
    objects="In one or two sentences: the objects and fixed features that stand out, and where they are.",
    details="In two or three sentences: the colours, positions and relations that tell like objects apart.",
    describe=(
        "For each numbered item, write one English noun phrase of about twelve words that lets a stranger "
        "find it, and nothing else, in the unmarked image. Name its kind and colour, what is distinctive "
        "about it, and the scenery or objects beside it. Prefer what can be seen to counting. Left, right, "
        "above and below mean directions in the image. Say only what you can see."
    ),
    check=(
        "For each sentence, give the numbers of all the objects that it could fairly mean. Judge by the "
        "pictures alone. Left, right, above and below mean directions in the image."
    ),
    guidelines="",
)
_EXAMPLES = 5


def history(session: Session, project_id: int) -> Sequence[PromptVersion]:
    """Newest first. It stores the product's own as version 1, since a later release may have others."""
    first = upsert(session, PromptVersion).values(project_id=project_id, version=1, prompts=DEFAULT)
    session.execute(first.on_conflict_do_nothing())
    query = select(PromptVersion).where(PromptVersion.project_id == project_id)
    return session.scalars(query.order_by(PromptVersion.version.desc())).all()


def save(session: Session, project_id: int, prompts: Prompts, *, based_on: int, by: str) -> PromptVersion:
    """Lock the project first."""
    newest = history(session, project_id)[0]
    if prompts == newest.prompts:
        return newest
    if based_on != newest.version:
        raise Conflict(
            f"{newest.author_name} has saved version {newest.version} meanwhile. Look at it first."
        )
    saved = PromptVersion(project_id=project_id, version=newest.version + 1, prompts=prompts, author_name=by)
    session.add(saved)
    session.flush()
    return saved


def recent_corrections(session: Session, project_id: int) -> list[tuple[str, str]]:
    """Drafts, and what people made of them. Never from a test flight: nothing may learn from those."""
    query = (
        select(Expression)
        .join(Image)
        .join(Flight)
        .where(
            Image.project_id == project_id, Flight.split != Split.TEST, Expression.corrected_at.is_not(None)
        )
        .where(Expression.origin == Origin.MODEL, Expression.status == Status.ACCEPTED)
        .where(Expression.presence == Presence.LIVE, Expression.flag.is_(None))
    )
    latest = session.scalars(query.order_by(Expression.corrected_at.desc()).limit(4 * _EXAMPLES))
    return [(e.source.text, e.text) for e in latest if e.text != e.source.text][:_EXAMPLES]
