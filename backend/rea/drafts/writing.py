"""Chooses the targets that people are asked to describe. Without them a data set holds only easy ones."""

from collections import Counter
from collections.abc import Collection, Sequence
from math import log2
from uuid import UUID

from rea.annotations.tables import Expression, Region
from rea.language.compose import PAIRS_PER_IMAGE
from rea.terms import Origin, Status
from rea.text import digest

SMALLEST = 14  # Pixels. Of a smaller object there is nothing to say but where it is.
_HARD_PER_IMAGE = 4


def to_write(
    regions: Sequence[Region], sentences: Sequence[Expression], obscure: Collection[UUID]
) -> set[UUID]:
    """In a split that people write: enough for the image to have its dozen."""
    spoken_of = _spoken_of([row for row in sentences if row.stands])
    return _spread(
        [r for r in regions if r.id not in spoken_of], PAIRS_PER_IMAGE - len(spoken_of), last=obscure
    )


def too_hard(
    regions: Sequence[Region],
    sentences: Sequence[Expression],
    described: Collection[UUID],
    obscure: Collection[UUID],
) -> set[UUID]:
    """A few of those that the composer has no clear words for, or whose words a referee has turned down."""
    spoken_of, tried = _spoken_of([row for row in sentences if row.stands]), _spoken_of(sentences)
    written = {r.id for r in regions if r.is_for_people and r.id in spoken_of}
    left = [r for r in regions if r.id not in spoken_of and (r.id in tried or r.id not in described)]
    # Whoever draws a box, or rejects its sentence, has shown that the object matters.
    asked = {r.id for r in left if r.origin == Origin.PERSON or r.id in tried}
    return written | _spread(left, _HARD_PER_IMAGE - len(written), first=asked, last=obscure)


def _spoken_of(sentences: Sequence[Expression]) -> set[UUID]:
    return {*row.target_ids for row in sentences if len(row.target_ids) == 1}


def _spread(
    regions: Sequence[Region], count: int, *, first: Collection[UUID] = (), last: Collection[UUID]
) -> set[UUID]:
    """Over categories and sizes. Earlier choices yield only to `first`, so the queue seldom shifts."""
    used: Counter[tuple[int, int]] = Counter()
    turns = {}
    fit = [r for r in regions if r.box.size >= SMALLEST and (r.is_for_people or not r.is_indescribable)]
    for region in sorted(
        fit, key=lambda r: (not r.is_for_people, r.id in last, -round(r.score or 1, 1), digest(r.box))
    ):
        kind = region.category_id, round(log2(region.box.size))
        used[kind] += 1
        is_doubtful = region.status == Status.PROPOSED
        turns[region.id] = (
            region.id not in first,
            not region.is_for_people,
            region.id in last,
            is_doubtful,
            used[kind],
        )
    return set(sorted(turns, key=turns.__getitem__)[: max(count, 0)])
