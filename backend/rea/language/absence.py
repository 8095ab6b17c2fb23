"""Sentences that fit nothing, which teach a model to answer that there is no such object.

A good one is a near miss: each of its facts is true of something in the scene, and only together are they
false of everything.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np

from rea.language import unseen
from rea.language.compose import Draft, drafted
from rea.language.meaning import Beside, InZone, Meaning, Place, Zone
from rea.language.reading import Reading
from rea.language.scene import Scene
from rea.language.search import Candidate, choose_landmarks
from rea.language.vocabulary import Vocabulary
from rea.language.wording import colours_for

_MARGIN = 0.1  # Of the window. Nothing that fits the other facts comes this near to the zone that is named.
_MOST_RISK = 0.1  # In objects that the referees overlooked, and that it would fit.
_ZONES = [zone for zone in Zone if "edge" not in zone]
_MOST_LANDMARKS = 4


def absences(scene: Scene, vocabulary: Vocabulary, candidates: Sequence[Candidate]) -> list[Draft]:
    """The best first, and one for each category and kind of place. Only complete categories have any."""
    if not any(thing.category_id for thing in scene.things):
        return []
    random = Random(round(sum(thing.box.cx for thing in scene.things)))  # So that images differ.
    ranked = sorted(_near_misses(scene, vocabulary, candidates), key=lambda found: found[0] + random.random())
    best: dict[object, Meaning] = {}
    for _, meaning in ranked:
        best.setdefault((meaning.category_id, type(meaning.place), meaning.colour is None), meaning)
    return [drafted(replace(m, variety=random.randrange(1000)), [], vocabulary) for m in best.values()]


def _near_misses(
    scene: Scene, vocabulary: Vocabulary, candidates: Sequence[Candidate]
) -> Iterator[tuple[float, Meaning]]:
    reading = Reading(unseen.with_probes(scene), scene.bounds, wary=True)
    # In "the bus beside the car on the left", a reader could take any car, and the bus to be on the left.
    plain = [found for found in candidates if not found.meaning.place and not found.meaning.order]
    landmarks = list(choose_landmarks(plain))[:_MOST_LANDMARKS]
    places: list[Place | None] = [None, *map(InZone, _ZONES), *(Beside(mark, None) for mark in landmarks)]
    present = {thing.category_id for thing in scene.things}
    for category_id in sorted(vocabulary.targets & scene.complete, key=lambda key: key not in present)[:12]:
        kin, missed = reading.category(category_id), unseen.expected(scene, category_id)
        colours = [c for c in colours_for(vocabulary.nouns[category_id]) if reading.colour(c).sure.any()]
        for colour, place in product((None, *colours), places):
            if isinstance(place, Beside) and place.landmark.meaning.category_id == category_id:
                continue  # A reader could take the landmark itself for the answer.
            look = kin & reading.colour(colour) if colour else kin
            where = np.ones(len(missed), dtype=bool)
            if isinstance(place, InZone):
                where = reading.zone(place.zone, _MARGIN).possible
            elif place:
                where = reading.place(place, category_id).possible
            risk = (missed * unseen.colour_share(scene, colour) * where).sum()
            if (colour or place) and not (look.possible & where).any() and risk <= _MOST_RISK:
                cost = 2 * (not kin.sure.any()) + (not look.sure.any()) + 0.5 * (not colour or not place)
                yield cost, Meaning(scene.bounds, category_id, colour, place=place, count=0)
