"""What is known of a pair that bears on whether a referee will accept it."""

from math import log2

from rea.annotations.schemas import CheckedBy
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Region
from rea.language.confidence import log_odds
from rea.terms import Status


def gather(sheet: Sheet, expression: Expression) -> dict[str, float]:
    """Call it once the expression has been checked."""
    targets, meaning = sheet.targets_of(expression), expression.meaning
    unjudged = [target for target in targets if target.status == Status.PROPOSED]
    landmarks = (sheet.regions.get(landmark_id) for landmark_id in expression.landmark_ids)
    looks = [t.look.categories.get(t.category_id, 0) for t in unjudged if t.look and t.look.categories]
    evidence = {
        "box_odds": min((log_odds(t.score) for t in unjudged if t.score is not None), default=0),
        "box_is_accepted": not unjudged,
        "size": min((log2(max(target.box.size, 4) / 32) for target in targets), default=0),
        "looks_right": log_odds(min(looks)) if looks else 0,
        "has_several_targets": len(targets) > 1,
        "landmark_doubt": max((_doubt(landmark) for landmark in landmarks if landmark), default=0),
        "names_colour": bool(meaning and meaning.colour),
        "risk": expression.current.risk,
        "scs_agreement": expression.agreement or 0,
        "is_read_blind": expression.checked_by == CheckedBy.READER,
        "is_unchecked": expression.checked_by is None,
        "is_flagged": expression.flag is not None,
    }
    return {name: round(float(value), 3) for name, value in evidence.items() if value}


def _doubt(region: Region) -> float:
    return 1 - min(max(region.score or 1, 0), 1) if region.status == Status.PROPOSED else 0
