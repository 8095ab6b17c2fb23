"""Turns SCS's suggestions into drafts and into evidence. It never runs the model."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import batched

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from rea import limits
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Presence, Region, Source
from rea.db.database import upsert
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.grounding.schemas import Suggestion
from rea.grounding.tables import UnplacedSentence
from rea.images.tables import Image
from rea.jobs import service as jobs
from rea.jobs.tables import JobKind
from rea.language.claims import read_claim
from rea.language.windows import Window, window_around
from rea.terms import Origin, Status
from rea.text import digest, fold

type Answers = Mapping[tuple[Window | None, str], Sequence[Suggestion]]  # By window and text.


def add(session: Session, project_id: int, texts: Mapping[int, Iterable[str]]) -> int:
    """Keeps these images' sentences until an SCS is in use to find their boxes. Gives how many are new."""
    rows = (
        {"image_id": key, "key": digest(text), "text": text} for key, own in texts.items() for text in own
    )
    insert = upsert(session, UnplacedSentence).on_conflict_do_nothing().returning(UnplacedSentence.key)
    added = sum(len(session.scalars(insert.values(some)).all()) for some in batched(rows, 500, strict=False))
    if added:
        start(session, project_id)
    return added


def start(session: Session, project_id: int, *, soon: bool = True) -> None:
    jobs.enqueue(session, JobKind.GROUND, project_id, soon=soon)


def count_unplaced(session: Session, project_id: int) -> int:
    query = select(func.count()).select_from(UnplacedSentence).join(Image)
    return session.scalar(query.where(Image.project_id == project_id, ~UnplacedSentence.is_placed)) or 0


def waiting_images(session: Session, project_id: int, round_id: int | None, limit: int) -> Sequence[int]:
    """Those with sentences that this SCS has yet to place or to judge."""
    is_unjudged = (
        Expression.image_id == Image.id,
        Expression.presence == Presence.LIVE,
        Expression.status == Status.PROPOSED,
        Expression.agreement_round_id.is_distinct_from(round_id),
    )
    has_work = (Image.open_pairs > 0) & select(Expression.id).where(*is_unjudged).exists()
    if round_id is not None:
        has_work |= Image.id.in_(select(UnplacedSentence.image_id).where(_is_untried(round_id)))
    query = select(Image.id).where(Image.project_id == project_id, has_work)
    return session.scalars(query.order_by(Image.id).limit(limit)).all()


def unplaced(session: Session, image_id: int, round_id: int) -> Sequence[UnplacedSentence]:
    query = select(UnplacedSentence).where(UnplacedSentence.image_id == image_id, _is_untried(round_id))
    return session.scalars(query.order_by(UnplacedSentence.text)).all()


def unjudged(sheet: Sheet, round_id: int | None) -> list[Expression]:
    return [
        e
        for e in sheet.standing_expressions
        if e.status == Status.PROPOSED and e.agreement_round_id != round_id
    ]


def snapped(sheet: Sheet, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
    """Each takes the box of the region that fits it. What a referee has called no object is left out."""
    regions = [r for r in sheet.regions.values() if r.presence == Presence.LIVE and not r.is_ignore]
    pairs = overlaps([one.box for one in suggestions], [region.box for region in regions], SAME_OBJECT)
    fits: dict[int, Region] = {}
    for i, j, _ in sorted(pairs, key=lambda pair: not regions[pair[1]].stands):
        fits.setdefault(i, sheet.regions[sheet.keeper_of(regions[j].id)])
    found: list[Suggestion] = []
    for i, one in enumerate(suggestions):
        if (region := fits.get(i)) is None:
            is_known = one.category_id in sheet.vocabulary.terms
            found.append(one if is_known else one.model_copy(update={"category_id": None}))
        elif region.stands and all(other.region_id != region.id for other in found):
            found.append(
                Suggestion(
                    box=region.box, score=one.score, category_id=region.category_id, region_id=region.id
                )
            )
    return found


def judge(sheet: Sheet, round_id: int | None, answers: Answers) -> None:
    """Notes how far SCS agrees with each open pair. One written meanwhile waits for its next turn."""
    for expression in unjudged(sheet, round_id):
        targets = sheet.targets_of(expression)
        if round_id is None or not len(targets) == len(expression.target_ids) == 1:
            expression.agreement, expression.agreement_round_id = None, round_id
        elif (found := answers.get((expression.window, expression.text))) is not None:
            on_it = overlaps([targets[0].box], [one.box for one in found], SAME_OBJECT)
            share = min(sum(found[j].score for _, j, _ in on_it), 1)
            expression.agreement, expression.agreement_round_id = round(2 * share - 1, 3), round_id


def place(sheet: Sheet, round_id: int, made_by: str, answers: Answers) -> None:
    """Proposes each waiting sentence with its best suggestion. The sheet must be locked."""
    for sentence in unplaced(sheet.session, sheet.image.id, round_id):
        if (found := answers.get((None, sentence.text))) is not None:
            sentence.is_placed = _propose(sheet, sentence.text, found, made_by)
            sentence.tried_round_id = round_id
            jobs.enqueue(
                sheet.session, JobKind.DESCRIBE, sheet.image.project_id, {"image_id": sheet.image.id}
            )


def pass_over(sheet: Sheet, round_id: int | None) -> None:
    """This SCS has no opinion of the image, which then waits for it no longer."""
    for expression in unjudged(sheet, round_id):
        expression.agreement, expression.agreement_round_id = None, round_id
    for sentence in unplaced(sheet.session, sheet.image.id, round_id) if round_id else ():
        sentence.tried_round_id = round_id


def _propose(sheet: Sheet, text: str, suggestions: Sequence[Suggestion], made_by: str) -> bool:
    if any(fold(other.text) == fold(text) for other in sheet.expressions.values()):
        return True
    if (best := next(iter(snapped(sheet, suggestions)), None)) is None:
        return False
    if best.region_id:
        region = sheet.regions[best.region_id]
    else:
        claim = read_claim(text, sheet.vocabulary)
        category_id = (
            best.category_id
            or (claim and claim.term.category_id)
            or min(sheet.vocabulary.targets, default=None)
        )
        if category_id is None or len(sheet.regions) >= limits.REGIONS_PER_IMAGE:
            return False
        region = Region(
            status=Status.PROPOSED,
            origin=Origin.MODEL,
            made_by=made_by,
            category_id=category_id,
            box=best.box,
            source_box=best.box,
            source_category_id=category_id,
            score=best.score,
        )
        sheet.add(region)
    sheet.add(
        Expression(
            status=Status.PROPOSED,
            origin=Origin.IMPORT,
            made_by=f"a list of sentences, placed by {made_by}",
            text=text,
            target_ids=[region.id],
            window=window_around([region.box], sheet.image.width, sheet.image.height),
            source=Source(text),
        )
    )
    return True


def _is_untried(round_id: int) -> ColumnElement[bool]:
    return ~UnplacedSentence.is_placed & UnplacedSentence.tried_round_id.is_distinct_from(round_id)
