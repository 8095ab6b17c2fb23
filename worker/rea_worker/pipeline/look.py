"""SigLIP's opinion of what is in a box."""

from collections.abc import Sequence

from rea.geometry.box import Box
from rea.language.attributes import Quality
from rea.language.claims import COLOUR_WORDS
from rea.language.colour import Pixels
from rea.language.nouns import Noun
from rea.language.vocabulary import Term, Vocabulary
from rea.language.wording import named
from rea_worker.models.interfaces import Namer
from rea_worker.pipeline.windows import View, square_around

SMALLEST = 14  # Pixels. SigLIP guesses at anything smaller.
SMALLEST_FOR_ATTRIBUTES = 24
_COLOURS = [word for word in COLOUR_WORDS if word not in {"dark", "gray"}]
_BACKGROUNDS = (
    *("a building", "the roof of a house", "a road", "trees", "grass", "a farm field", "bare earth", "water"),
    *("a shadow", "a car park", "a residential area", "an airport terminal", "a pond", "road markings"),
    "a river bank",
)


def kinds(view: View, boxes: Sequence[Box], vocabulary: Vocabulary, namer: Namer) -> list[dict[int, float]]:
    """Each box's chances by category. What they leave of 1 is the chance that it is none of them."""
    if not boxes:
        return []
    heads = {noun.head for noun in vocabulary.nouns.values()}
    backgrounds = [phrase for phrase in _BACKGROUNDS if heads.isdisjoint(phrase.removesuffix("s").split())]
    subjects = [*(f"a {noun.singular}" for noun in vocabulary.nouns.values()), *backgrounds]
    options = [[f"an aerial photo of {subject}", f"a satellite image of {subject}"] for subject in subjects]
    [chances] = namer.choose([_crop(view, box) for box in boxes], options)
    return [_likely(list(vocabulary.nouns), row) for row in chances.tolist()]


def colours(view: View, box: Box, noun: Noun, namer: Namer) -> dict[str, float]:
    wording = "an aerial photo of a person wearing {0}" if noun.is_person else "an aerial photo of a {0} {1}"
    [chances] = namer.choose([_crop(view, box)], [[wording.format(word, noun.singular)] for word in _COLOURS])
    return _likely(_COLOURS, chances[0].tolist())


def attributes(
    view: View, boxes: Sequence[Box], term: Term, namer: Namer
) -> list[dict[str, dict[str, float]]]:
    """For each box of this category, the chances of each attribute's values."""
    questions = [
        [
            [f"an aerial photo of a {named(term.noun, Quality(a.name, value, a.placement))}"]
            for value in a.values
        ]
        for a in term.attributes
    ]
    answers = namer.choose([_crop(view, box) for box in boxes], *questions)
    return [
        {
            a.name: _likely(a.values, chances[i].tolist())
            for a, chances in zip(term.attributes, answers, strict=True)
        }
        for i in range(len(boxes))
    ]


def _crop(view: View, box: Box) -> Pixels:
    return view(square_around(box, times=1.3, plus=8), 224)


def _likely[Key](keys: Sequence[Key], chances: Sequence[float]) -> dict[Key, float]:
    return {key: round(chance, 3) for key, chance in zip(keys, chances, strict=False) if chance >= 0.002}
