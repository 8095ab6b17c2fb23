"""Chooses an image's sentences: a dozen good ones, spread over categories, sizes and kinds of fact."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from math import log2
from uuid import UUID

from rea.language import strain
from rea.language.meaning import Furthest, Meaning, NearestPoint
from rea.language.scene import Scene, Thing
from rea.language.search import Candidate, search
from rea.language.vocabulary import Vocabulary
from rea.language.wording import Wording, word

PAIRS_PER_IMAGE = 12
_MOST_WITH_SEVERAL_TARGETS = 2
_PER_REPEAT = 0.3


@dataclass(frozen=True, slots=True)
class Draft:
    target_ids: Sequence[UUID]
    meaning: Meaning
    wording: Wording
    risk: float  # That it also fits an object that has no box.


def compose(scene: Scene, vocabulary: Vocabulary) -> list[Draft]:
    """The sentences for a scene that has none yet."""
    return choose(search(scene, vocabulary.nouns), vocabulary)


def choose(
    candidates: Sequence[Candidate],
    vocabulary: Vocabulary,
    *,
    taken: Sequence[Collection[UUID]] = (),
    wanted: Collection[UUID] = (),
) -> list[Draft]:
    """New sentences, the best targets first.

    `taken` holds the targets of the sentences that the image has already, rejected ones too; they count
    towards its dozen and are not described again. `wanted` regions are described even past the dozen.
    """
    done = [frozenset(targets) for targets in taken]
    best: dict[Hashable, tuple[float, Candidate]] = {}
    for candidate in candidates:
        is_plain = candidate.strain <= strain.MOST or candidate.target_ids[0] in wanted
        if is_plain and candidate.meaning.category_id in vocabulary.targets:
            cost = candidate.cost + _difficulty(candidate)
            key = frozenset(candidate.target_ids), _traits(candidate)
            if key not in best or cost < best[key][0]:
                best[key] = cost, candidate

    left = [(cost, found, frozenset(found.target_ids), _traits(found)) for cost, found in best.values()]
    used: Counter[Hashable] = Counter()
    firsts = []
    while True:
        is_full = len(done) >= PAIRS_PER_IMAGE
        several_allowed = (
            not is_full and sum(len(targets) > 1 for targets in done) < _MOST_WITH_SEVERAL_TARGETS
        )
        spoken_for = set(done)
        left = [
            (cost, found, targets, traits)
            for cost, found, targets, traits in left
            if targets not in spoken_for
            and (several_allowed if len(targets) > 1 else not is_full or found.target_ids[0] in wanted)
        ]
        if not left:
            break
        _, chosen, targets, traits = min(
            left, key=lambda row: row[0] + _PER_REPEAT * sum(used[t] for t in row[3])
        )
        used.update(traits)
        done.append(targets)
        firsts.append(chosen)

    # Where few objects can be told apart safely, another route to one of them beats a doubtful sentence.
    drafts, room = [], PAIRS_PER_IMAGE - len(done)
    by_cost = [found for _, found in sorted(best.values(), key=lambda row: row[0])]
    for first in firsts:
        drafts.append(_draft(first, vocabulary))
        if room > 0 and (
            second := next((found for found in by_cost if _is_another_route(first, found)), None)
        ):
            drafts.append(_draft(second, vocabulary))
            room -= 1
    return drafts


def wordings(
    candidates: Sequence[Candidate], vocabulary: Vocabulary, target_ids: Collection[UUID]
) -> list[Draft]:
    """Ways to pick out exactly these targets: the best of each kind first, and then the rest."""
    wanted, best = {*target_ids}, dict[Hashable, Candidate]()
    found = [c for c in candidates if len(c.targets) == len(wanted) and {*c.target_ids} == wanted]
    for candidate in sorted(found, key=lambda one: one.cost):
        if (meaning := candidate.meaning).category_id in vocabulary.targets:
            best.setdefault((meaning.place, meaning.order), candidate)
    firsts = {_traits(candidate): candidate for candidate in reversed(best.values())}
    ranked = sorted(best.values(), key=lambda one: firsts[_traits(one)] is not one)
    return [_draft(candidate, vocabulary) for candidate in ranked]


def drafted(meaning: Meaning, targets: Sequence[Thing], vocabulary: Vocabulary, risk: float = 0) -> Draft:
    """The same meaning of the same targets always gets the same words."""
    if targets:
        meaning = replace(meaning, variety=round(targets[0].box.cx + targets[0].box.area))
    target_ids = [target.id for target in targets if target.id]
    return Draft(target_ids, meaning, word(meaning, vocabulary.nouns), round(risk, 3))


def _draft(candidate: Candidate, vocabulary: Vocabulary) -> Draft:
    return drafted(candidate.meaning, candidate.targets, vocabulary, candidate.risk)


def _is_another_route(first: Candidate, other: Candidate) -> bool:
    """The same single target, found by other kinds of fact, so that the two are no paraphrases."""
    a, b = first.meaning, other.meaning
    shares_a_kind = any(x and type(x) is type(y) for x, y in ((a.place, b.place), (a.order, b.order)))
    # "The leftmost car" is "the car nearest the left edge".
    shares_a_kind = shares_a_kind or all(isinstance(one.order, Furthest | NearestPoint) for one in (a, b))
    both_locate = all(meaning.place or meaning.order for meaning in (a, b))
    return a.count == 1 and first.targets == other.targets and both_locate and not shares_a_kind


def _difficulty(candidate: Candidate) -> float:
    """Doubtful boxes waste a referee's key press."""
    return max(4 * (1 - thing.score) for thing in candidate.targets)


def _traits(candidate: Candidate) -> tuple[Hashable, ...]:
    """What would make an image's sentences dull if they all shared it."""
    meaning = candidate.meaning
    return (
        ("category", meaning.category_id),
        ("size", round(log2(candidate.targets[0].box.size))),
        ("facts", type(meaning.place), type(meaning.order)),
        *(landmark.region_id for landmark in meaning.landmarks),
    )
