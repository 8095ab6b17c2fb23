"""What a sentence with no meaning says of its target, as far as its opening words show: a noun and a colour.

It reads little, so that it seldom misreads. "In the corner, the red car" claims nothing.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rea.language.meaning import Colour
from rea.language.nouns import Noun, look_alike, noun_of, suggest_labels
from rea.language.scene import Colours, Grade
from rea.language.vocabulary import Term, Vocabulary
from rea.language.wording import NUMBERS, Span

# Each colour word, and the measured colours that it can stand for.
COLOUR_WORDS: Mapping[str, frozenset[Colour]] = frozendict(
    {colour.value: frozenset({colour}) for colour in Colour}
    | {"black": frozenset({Colour.DARK}), "orange": frozenset({Colour.RED, Colour.YELLOW})}
    | dict.fromkeys(("grey", "gray", "silver"), frozenset({Colour.WHITE, Colour.DARK}))
)
_EVERYDAY = tuple(
    Term(0, noun := noun_of(name), tuple(suggest_labels(noun)))
    for name in (
        *("car", "van", "SUV", "sedan", "taxi", "pickup", "minivan", "truck", "lorry", "bus", "trailer"),
        *("bicycle", "bike", "motorcycle", "motorbike", "scooter", "tricycle", "boat", "ship", "plane"),
        *("airplane", "person", "pedestrian", "man", "woman", "child"),
    )
)
_AFTER_NOUN = re.compile(
    r"[,.;:(]|\w+(ing|ed)|in|on|at|by|of|to|with|near|nearest|next|beside|behind|between|above|below|under|from"
    r"|close|closest|furthest|farthest|halfway|just|directly|immediately|left|right|that|which|who|along|inside"
)
_ADJECTIVES = frozenset({"red", "parked", "moving", "nearest", "closest"})  # These may come before it too.
_COLLECTIVES = frozenset({"group", "pair", "row", "line", "cluster", "couple", "one"})
_COUNTS = frozendict({word: count for count, word in NUMBERS.items()} | {"pair": 2, "both": 2})
_CLOTHES = re.compile(r" (?:dressed in|wearing|in) (\w+)(?= clothes|$|,| (?:on|in|at|near\w*|just|next) )")


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    term: Term  # Its id is 0 for an everyday noun that is none of the project's.
    noun_span: Span
    is_plural: bool
    colour_span: Span | None

    @property
    def colour(self) -> str | None:
        return self.text[slice(*self.colour_span)].lower() if self.colour_span else None

    @property
    def count(self) -> int | None:
        """How many objects it speaks of, where it says."""
        opening = self.text[: self.noun_span[0]].casefold().split()
        said = [count for word, count in _COUNTS.items() if word in opening]
        return said[0] if self.is_plural and len(said) == 1 and " and " not in self.text else None

    @property
    def is_all(self) -> bool:
        """Whether the sentence is nothing but this noun and colour."""
        rest = self._with(self.noun_span, "?").casefold().strip(" .").split()
        return {*rest} <= {"?", "the", "a", "an", "all", self.colour}

    def fits(self, term: Term) -> bool:
        """People may call a car a van, unless the project tells the two apart."""
        if self.term.words & term.words:
            return True
        is_everyday = any(term.words & known.words for known in _EVERYDAY)
        return not self.term.category_id and (look_alike(self.term.words, term.words) or not is_everyday)

    def with_noun(self, noun: Noun) -> str:
        return self._with(self.noun_span, noun.plural if self.is_plural else noun.singular)

    def with_colour(self, colour: str) -> str:
        return self._with(self.colour_span, colour) if self.colour_span else self.text

    def _with(self, span: Span, words: str) -> str:
        before, after = self.text[: span[0]], self.text[span[1] :]
        article = r"\1n " if words[0] in "aeiou" else r"\1 "
        return re.sub(r"\b([Aa])n? $", article, before) + words + after


@lru_cache(maxsize=4096)
def read_claim(text: str, vocabulary: Vocabulary) -> Claim | None:
    tokens = list(re.finditer(r"[\w-]+|[^\w\s]", text))
    words, nouns = [token[0].casefold() for token in tokens], _nouns(vocabulary)
    for start, word in enumerate(words):
        for end in range(min(len(words), start + 5), start, -1):
            found = nouns.get(" ".join(words[start:end]))
            if found and (end == len(words) or _AFTER_NOUN.fullmatch(words[end])):
                span = tokens[start].start(), tokens[end - 1].end()
                clothes = _CLOTHES.match(text, span[1]) if found[0].noun.is_person else None
                is_dressed = clothes is not None and clothes[1] in COLOUR_WORDS
                colour = clothes.span(1) if clothes and is_dressed else _colour_span(tokens[:start])
                return Claim(text, found[0], span, found[1], colour)
        is_collective = word == "of" and words[start - 1] in _COLLECTIVES
        if _AFTER_NOUN.fullmatch(word) and word not in _ADJECTIVES and not is_collective:
            return None
    return None


def truer_colour(word: str, measured: Colours, seen: Mapping[str, float]) -> str | None:
    """The colour to say instead, where the word is surely wrong. `seen` holds SigLIP's chances by word."""
    meant = COLOUR_WORDS[word]
    if any(measured.get(colour, Grade.UNSURE) >= Grade.UNSURE for colour in meant):
        return None
    named = next((colour for colour, grade in measured.items() if grade >= Grade.TRUE), None)
    if named and not (named is Colour.DARK and word in {"blue", "green"}):  # Navy measures as dark.
        return named
    best = max(seen, key=seen.__getitem__, default=word)
    chance = sum(chance for other, chance in seen.items() if COLOUR_WORDS[other] & meant)
    return best if chance < 0.1 and seen.get(best, 0) > 0.5 else None


def _colour_span(before_noun: Sequence[re.Match[str]]) -> Span | None:
    """None unless there is one plain colour: "dark blue" and "red and white" are hard to hold to."""
    colours = [t for t in before_noun if t[0].lower() in {*COLOUR_WORDS, "light", "pale", "and", "not"}]
    return colours[0].span() if len(colours) == 1 and colours[0][0].lower() in COLOUR_WORDS else None


@lru_cache(maxsize=64)
def _nouns(vocabulary: Vocabulary) -> dict[str, tuple[Term, bool]]:
    """Each form's term, and whether it is the plural."""
    return {
        form.casefold(): (term, is_plural)
        for term in (*_EVERYDAY, *vocabulary.terms.values())
        for form, is_plural in ((term.noun.plural, True), (term.noun.singular, False))
    }
