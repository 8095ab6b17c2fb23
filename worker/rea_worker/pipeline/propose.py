"""Step 2: regions for a referee to judge, and weak detections for sentences to steer clear of."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from math import exp

import numpy as np

from rea.drafts.proposal import Proposal, ProposedRegion
from rea.geometry.box import Box
from rea.geometry.overlap import SAME_OBJECT, overlaps
from rea.language.colour import Colourimeter, Pixels
from rea.language.confidence import log_odds
from rea.language.meaning import Colour
from rea.language.nouns import look_alike
from rea.language.scene import WeakDetection
from rea.language.vocabulary import Vocabulary
from rea_worker.models.interfaces import Detector, Found, Models, Prompter
from rea_worker.pipeline.detect import detect
from rea_worker.pipeline.discover import discover
from rea_worker.pipeline.outline import outlines, turned
from rea_worker.pipeline.windows import view_of

# A detector trained on photos from the ground is far less sure of what it sees from straight above.
_SHOWN, _SHOWN_FROM_ABOVE, _SHOWN_BY_NAME = 0.76, 0.6, 0.45
_RUNNER_UP, _WEAKEST = 0.1, 0.05
_STEEPNESS = 2.5


@dataclass(frozen=True, slots=True)
class Brief:
    """What to look for on one image."""

    vocabulary: Vocabulary
    wanted: Collection[int]  # The categories that are not complete on it.
    is_top_down: bool
    is_oriented: bool  # The project's boxes may turn.

    @property
    def may_turn(self) -> bool:
        return self.is_oriented and self.is_top_down  # At a slant, an outline's axis is not the object's.


@dataclass(frozen=True, slots=True)
class Guess:
    box: Box
    category_id: int | None  # None for a kind that the project lacks, but that looks like one it has.
    score: float
    others: frozenset[int]
    is_shown: bool
    made_by: str
    is_turned: bool = False  # Its angle is known. Otherwise an outline may give one.


def propose(pixels: Pixels, brief: Brief, models: Models, checkpoint: Callable[[], None]) -> Proposal:
    """`checkpoint` is called between slow calls, and may raise to stop the step."""
    if not brief.wanted:
        return Proposal()
    guesses = find_objects(pixels, brief, models, checkpoint)
    shown = [guess for guess in guesses if guess.is_shown and guess.category_id in brief.wanted]
    checkpoint()
    meter = Colourimeter(pixels)
    weak = [_weak(guess, brief.vocabulary, meter) for guess in guesses if not guess.is_shown]
    return Proposal(outlined(pixels, shown, brief, models), weak)


def find_objects(
    pixels: Pixels,
    brief: Brief,
    models: Models,
    checkpoint: Callable[[], None],
    answer: Sequence[Found] | None = None,
) -> list[Guess]:
    """A trained prompter has the word on the categories that it knows, and the stock models on the rest.

    `answer` is the prompter's on these pixels, where the caller has it already.
    """
    prompter, learnt = models.prompter, []
    known = prompter.thresholds.keys() & brief.vocabulary.terms.keys() if prompter else set()
    if prompter and known.intersection(brief.wanted):
        answer = prompter.find(pixels, checkpoint) if answer is None else answer
        found = (one for one in answer if one.category_id in known)
        learnt = [made for one in found if (made := _learnt(one, prompter, brief)).score >= _WEAKEST]
    if not (rest := set(brief.wanted) - known):
        return learnt
    labels = labels_by_category(brief.vocabulary, models.detector)
    stock, unnamed = _detected(pixels, brief, labels, models, checkpoint)
    if unknown := rest - labels.keys():
        stock = _with_discoveries(pixels, brief, stock, unnamed, unknown, models, checkpoint)
    shown = [one.box for one in learnt if one.is_shown]
    taken = {i for i, _, _ in overlaps([one.box for one in stock], shown, SAME_OBJECT)}
    return learnt + [one for i, one in enumerate(stock) if i not in taken and one.category_id not in known]


def _learnt(found: Found, prompter: Prompter, brief: Brief) -> Guess:
    """Its score is put on the stock detector's scale, on which the composer weighs risks."""
    margin = log_odds(found.score) - log_odds(prompter.thresholds[found.category_id])
    score = 1 / (1 + exp(-_STEEPNESS * margin - log_odds(_SHOWN_FROM_ABOVE)))
    is_turned = prompter.is_oriented and brief.is_oriented
    box = found.box if is_turned or not found.box.angle else Box.from_bounds(*found.box.bounds)
    return Guess(box, found.category_id, score, frozenset(), margin >= 0, prompter.name, is_turned)


def outlined(pixels: Pixels, guesses: Sequence[Guess], brief: Brief, models: Models) -> list[ProposedRegion]:
    """With their outlines, angles and colours."""
    meter, regions = Colourimeter(pixels), []
    shapes = outlines(view_of(pixels), [guess.box for guess in guesses], models.segmenter) if guesses else []
    for guess, outline in zip(guesses, shapes, strict=True):
        box = (turned(outline) if outline and brief.may_turn and not guess.is_turned else guess.box).rounded()
        score = round(guess.score, 3)
        details = sorted(guess.others), outline, meter.measure(box, outline)
        regions.append(ProposedRegion(guess.category_id or 0, box, score, guess.made_by, *details))
    return regions


def labels_by_category(vocabulary: Vocabulary, detector: Detector) -> dict[int, list[str]]:
    """Where two categories claim a label, it goes to the one of that very name, else to the narrower."""
    if detector.labels is None:
        return {category_id: [noun.singular] for category_id, noun in vocabulary.nouns.items()}
    labels: dict[int, list[str]] = {}
    for label in dict.fromkeys(detector.labels):
        if claimants := [term for term in vocabulary.terms.values() if label in term.labels]:
            owner = min(claimants, key=lambda term: (term.noun.singular != label, len(term.labels)))
            labels.setdefault(owner.category_id, []).append(label)
    return labels


def _detected(
    pixels: Pixels, brief: Brief, labels: dict[int, list[str]], models: Models, checkpoint: Callable[[], None]
) -> tuple[list[Guess], Sequence[tuple[Box, float]]]:
    vocabulary, claimed = brief.vocabulary, {*group for group in labels.values()}
    classes: list[tuple[int | None, list[str], frozenset[int]]] = [
        (category_id, group, vocabulary.look_alikes(category_id) | {category_id})
        for category_id, group in labels.items()
    ]
    # A bus is a rival of "the truck" even in a project that has no buses.
    for label in sorted(set(models.detector.labels or ()) - claimed):
        words = frozenset({label})
        if alike := frozenset(key for key, term in vocabulary.terms.items() if look_alike(words, term.words)):
            classes.append((None, [label], alike))
    confusable = np.array([[a is b or a[0] in b[2] or b[0] in a[2] for b in classes] for a in classes])
    found = detect(pixels, models.detector, [group for _, group, _ in classes], confusable, checkpoint)

    least, guesses = _SHOWN_FROM_ABOVE if brief.is_top_down else _SHOWN, []
    for sighting in found.named:
        category_id, score = classes[sighting.scores.argmax()][0], float(sighting.scores.max())
        if score >= _WEAKEST:
            likely = compress(classes, sighting.scores >= min(_RUNNER_UP, score))
            others = frozenset({*({key} if key else alike) for key, _, alike in likely} - {category_id})
            guesses.append(
                Guess(
                    sighting.box,
                    category_id,
                    score,
                    others,
                    bool(category_id) and score >= least,
                    models.names[0],
                )
            )
    return guesses, found.unnamed


def _with_discoveries(
    pixels: Pixels,
    brief: Brief,
    guesses: Sequence[Guess],
    unnamed: Sequence[tuple[Box, float]],
    unknown: set[int],
    models: Models,
    checkpoint: Callable[[], None],
) -> list[Guess]:
    """The detector calls a van a car, so where SigLIP is sure of a narrower name, that one wins."""
    vocabulary = brief.vocabulary
    kin = {*vocabulary.look_alikes(category_id) for category_id in unknown}
    hints = [
        *unnamed,
        *((guess.box, guess.score) for guess in guesses if guess.is_shown and guess.category_id in kin),
    ]
    found = discover(pixels, hints, vocabulary, unknown, models.segmenter, models.namer, checkpoint)
    made_by = f"{models.names[1]} and {models.names[2]}"
    new = [
        Guess(one.box, one.category_id, one.score, frozenset(), one.score >= _SHOWN_BY_NAME, made_by)
        for one in found
    ]
    kept = list(guesses)
    for i, j, _ in overlaps([guess.box for guess in guesses], [guess.box for guess in new], SAME_OBJECT):
        if kept[i].is_shown and new[j].is_shown:
            if kept[i].category_id in kin:
                kept[i] = replace(kept[i], is_shown=False)
            else:
                new[j] = replace(new[j], is_shown=False)
    return kept + new


def _weak(guess: Guess, vocabulary: Vocabulary, meter: Colourimeter) -> WeakDetection:
    own = {guess.category_id, *vocabulary.look_alikes(guess.category_id)} if guess.category_id else set()
    colours = meter.measure(guess.box)
    left, top, right, bottom = (round(edge, 1) for edge in guess.box.bounds)
    grades = tuple(colours[colour] for colour in Colour) if colours else ()
    return WeakDetection((left, top, right, bottom), guess.others | own, round(guess.score, 2), grades)
