"""Makes one candidate of several that are all but the same. It leaves alone whatever a person has touched."""

from collections.abc import Hashable, Sequence
from math import remainder

from rea.annotations.sheet import Sheet
from rea.annotations.tables import Annotation, Presence
from rea.geometry.overlap import DUPLICATE, overlaps
from rea.language.confidence import agreed
from rea.language.gist import gist
from rea.terms import Status


def merge_predictions(sheet: Sheet) -> None:
    """For imported predictions, which may come from several models. The sheet must be locked."""
    scored = [r for r in _unjudged(sheet.standing_regions) if r.score is not None and not r.is_ignore]
    scored.sort(key=lambda region: -(region.score or 0))
    boxes = [region.box for region in scored]
    for better, worse in sorted((i, j) for i, j, _ in overlaps(boxes, boxes, DUPLICATE) if i < j):
        keeper, other = scored[better], scored[worse]
        is_aligned = abs(remainder(keeper.angle - other.angle, 90)) < 15
        is_same_kind = keeper.category_id == other.category_id and is_aligned
        if is_same_kind and keeper.stands and other.stands and not (keeper.is_draft or other.is_draft):
            other.status, other.merged_into = Status.REJECTED, keeper.id
            keeper.score = agreed(keeper.score or 0, other.score or 0)

    said: set[Hashable] = set()
    unjudged = set(_unjudged(sheet.standing_expressions))
    for expression in sorted(sheet.standing_expressions, key=lambda row: row in unjudged):
        target_ids = [sheet.keeper_of(target_id) for target_id in expression.target_ids]
        if expression in unjudged and len(set(target_ids)) == len(target_ids):
            expression.target_ids = target_ids
        key = gist(expression.text), expression.window, frozenset(expression.target_ids)
        if expression in unjudged and key in said:
            expression.presence = Presence.REMOVED  # Not replaced: a later import must still find its key.
        said.add(key)


def _unjudged[Row: Annotation](rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.status == Status.PROPOSED and not row.touched]
