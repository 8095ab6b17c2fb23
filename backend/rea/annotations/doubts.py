"""The model referee's objections to a pair, from what has been measured and read. It calls no model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from uuid import UUID

from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Region
from rea.geometry.box import Box
from rea.geometry.overlap import DUPLICATE, overlaps
from rea.language.check import Fault
from rea.language.claims import COLOUR_WORDS, Claim, read_claim, truer_colour
from rea.language.gist import gist
from rea.language.windows import SIDE, Window
from rea.terms import Status
from rea.text import counted, digest

FITS_SOMETHING = "It has no target, but it could mean an object that is there."
# SigLIP speaks against a draft's category only where it is this sure of another, on a box of this size.
_SURE_OF_ANOTHER, _SMALLEST = 0.9, 24


@dataclass(frozen=True, slots=True)
class Doubt:
    fault: Fault
    key: str  # What a referee's confirmation names.
    reason: str
    region_ids: Sequence[UUID] = ()
    suggestion: str | None = None
    refutes: bool = False
    boxes: Sequence[Box] = ()  # Of rivals that have no region.


class Doubter:
    """Valid until the sheet changes."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._rivals = cache(self._fingerprint_rivals)
        self._regions_in = cache(
            lambda window: [r for r in sheet.standing_regions if window is None or window.holds(r.box)]
        )

    def doubts(self, expression: Expression) -> Iterator[Doubt]:
        if not expression.is_refereed:
            return
        targets = self._sheet.targets_of(expression)
        if expression.meaning is None:
            yield from self._of_words(expression, targets)
            yield from self._of_reading(expression)
        yield from self._of_repeats(expression)
        for target in targets:
            if (twin := self._twins.get(target.id)) and twin not in expression.target_ids:
                reason = "Its target seems to have two boxes. Merge them if it is one object."
                yield Doubt(Fault.DOUBLE_BOX, f"{Fault.DOUBLE_BOX}:{twin}", reason, [twin])
            if target.status == Status.PROPOSED:
                yield from self._of_label(target)

    def surroundings(self, expression: Expression) -> str:
        """Changes when a blind reading could: not on a verdict, and seldom on a nudge."""
        kinds = {target.category_id for target in self._sheet.targets_of(expression)}
        return digest(
            [self._rivals(key, expression.window) for key in sorted(kinds or self._sheet.vocabulary.targets)]
        )

    def is_read(self, expression: Expression) -> bool:
        """Whether its blind reading is of this text, these targets and these rivals."""
        reading = expression.reading
        return reading is not None and (reading.text, reading.target_ids, reading.surroundings) == (
            expression.text,
            expression.target_ids,
            self.surroundings(expression),
        )

    def _of_words(self, expression: Expression, targets: Sequence[Region]) -> Iterator[Doubt]:
        vocabulary = self._sheet.vocabulary
        if (claim := read_claim(expression.text, vocabulary)) is None:
            return
        count = len(expression.target_ids)
        if count and claim.count not in {None, count}:
            reason = f"It speaks of {claim.count} objects, but has {counted(count, 'target')}."
            yield Doubt(Fault.MISCOUNT, f"{Fault.MISCOUNT}:{digest(claim.count, count)}", reason)
        if claim.is_all:
            reason = "It could also mean another object." if count else FITS_SOMETHING
            for other in self._fitting(claim, expression.window):
                if other.id not in expression.target_ids:
                    yield Doubt(Fault.RIVAL, f"{Fault.RIVAL}:{other.id}", reason, [other.id])
        if not targets:
            return
        terms = [vocabulary.terms[target.category_id] for target in targets]
        if not any(map(claim.fits, terms)):
            noun = terms[0].noun
            reason = f"It says {claim.term.noun.singular}, but its box is labelled {noun.singular}."
            key = f"{Fault.WRONG_NOUN}:{digest(claim.term.noun.singular, terms[0].category_id)}"
            yield Doubt(Fault.WRONG_NOUN, key, reason, suggestion=claim.with_noun(noun))
        if word := claim.colour:
            truer = [truer_colour(word, t.colours or {}, t.look.colours if t.look else {}) for t in targets]
            if all(truer) and (instead := truer[0]):
                reason = f"It says {word}, but its target looks {instead}."
                key = f"{Fault.WRONG_COLOUR}:{digest(word)}"
                yield Doubt(Fault.WRONG_COLOUR, key, reason, suggestion=claim.with_colour(instead))

    def _fitting(self, claim: Claim, window: Window | None) -> Iterator[Region]:
        """The regions that surely have this category and colour."""
        for region in self._regions_in(window):
            if region.category_id == claim.term.category_id and not region.is_ignore:
                grades = [
                    (region.colours or {}).get(colour, 0)
                    for colour in COLOUR_WORDS.get(claim.colour or "", ())
                ]
                if all(grade > 0 for grade in grades):
                    yield region

    def _of_reading(self, expression: Expression) -> Iterator[Doubt]:
        """A failure holds until the next reading, however the rivals change meanwhile."""
        reading = expression.reading
        if not reading or reading.picked is None or reading.has_passed:
            return
        if (reading.text, reading.target_ids) != (expression.text, expression.target_ids):
            return
        others = [picked for picked in reading.picked if picked not in expression.target_ids]
        if others:
            outcome = "picked another object" + " too" * (len(others) < len(reading.picked))
        else:
            outcome = "found only some of its targets" if reading.picked else "found nothing that fits"
        yield Doubt(
            Fault.MISREAD,
            f"{Fault.MISREAD}:{digest(reading.text, sorted(map(str, others)))}",
            f"Given only this sentence, the model {outcome}.",
            [other for other in others if other],
            refutes=True,
        )

    def _of_repeats(self, expression: Expression) -> Iterator[Doubt]:
        alike = self._by_gist[gist(expression.text), expression.window]
        for other in alike:
            if {*other.target_ids} != {*expression.target_ids}:
                if expression.meaning is None:  # Else its meaning has the last word.
                    key = f"{Fault.SAID_OF_ANOTHER}:{other.id}"
                    yield Doubt(
                        Fault.SAID_OF_ANOTHER, key, "The same is said of another object.", other.target_ids
                    )
            elif alike.index(other) < alike.index(expression):
                reason = (
                    f"It repeats \N{LEFT DOUBLE QUOTATION MARK}{other.text}\N{RIGHT DOUBLE QUOTATION MARK}."
                )
                yield Doubt(Fault.REPEAT, f"{Fault.REPEAT}:{other.id}", reason, refutes=True)

    def _of_label(self, target: Region) -> Iterator[Doubt]:
        vocabulary = self._sheet.vocabulary
        for other, chance in target.look.categories.items() if target.look else ():
            is_another = other in vocabulary.terms and not vocabulary.confusable(target.category_id, other)
            if is_another and chance >= _SURE_OF_ANOTHER and target.box.size >= _SMALLEST:
                names = (vocabulary.nouns[key].singular for key in (target.category_id, other))
                reason = "Its box is labelled {}, but looks more like: {}.".format(*names)
                yield Doubt(Fault.MISLABELLED, f"{Fault.MISLABELLED}:{target.id}", reason)

    @cached_property
    def _by_gist(self) -> dict[tuple[str, Window | None], list[Expression]]:
        """People's sentences before drafts, and then the oldest first."""
        found = defaultdict(list)
        for expression in sorted(self._sheet.standing_expressions, key=lambda row: row.is_draft):
            found[gist(expression.text), expression.window].append(expression)
        return found

    @cached_property
    def _twins(self) -> dict[UUID, UUID]:
        sheet = self._sheet
        targets = [*sheet.targets_of(expression) for expression in sheet.standing_expressions]
        others = [region for region in sheet.standing_regions if not region.is_ignore]
        pairs = overlaps([target.box for target in targets], [other.box for other in others], DUPLICATE)
        return {
            targets[i].id: others[j].id
            for i, j, _ in reversed(pairs)
            if targets[i] is not others[j]
            and sheet.vocabulary.confusable(targets[i].category_id, others[j].category_id)
        }

    def _fingerprint_rivals(self, category_id: int, window: Window | None) -> str:
        sheet = self._sheet
        step = (SIDE if window else max(sheet.image.width, sheet.image.height)) / 50
        return digest(
            [
                (region.id, region.category_id, round(region.cx / step), round(region.cy / step))
                for region in self._regions_in(window)
                if sheet.vocabulary.confusable(category_id, region.category_id)
            ]
        )
