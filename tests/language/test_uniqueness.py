from collections import Counter
from dataclasses import replace
from functools import cache
from random import Random
from uuid import UUID

import pytest

from rea.geometry.box import Box
from rea.language.absence import absences
from rea.language.attributes import Attribute, qualities_of
from rea.language.check import objections
from rea.language.compose import PAIRS_PER_IMAGE, choose, compose
from rea.language.meaning import BySize, Colour, Furthest, Ground, Side
from rea.language.nouns import noun_of
from rea.language.reading import Reading
from rea.language.scene import Grade, Patch, Scene, Thing
from rea.language.search import search
from rea.language.vocabulary import Term, Vocabulary
from tests.language.oracle import selected

VOCABULARY = Vocabulary(
    Term(number, noun_of(name), is_landmark=name == "crosswalk")
    for number, name in enumerate(("car", "van", "person", "boat", "crosswalk"), 1)
)
SEEDS = range(60)
STATE = Attribute("state", ("parked", "moving"))


def random_thing(random, near=None):
    size = random.uniform(15, 70)
    x, y = random.uniform(0, 1200), random.uniform(0, 800)
    if near and random.random() < 0.4:
        x, y = (
            min(max(v + random.uniform(-50, 50), 0), most)
            for v, most in ((near.box.cx, 1200), (near.box.cy, 800))
        )
    box = Box(x, y, size * random.uniform(0.7, 1.6), size, random.choice((0, 0, random.uniform(0, 360))))
    identity, kind = UUID(int=random.getrandbits(128)), random.random()
    category_id = (
        near.category_id if near and near.category_id and random.random() < 0.5 else random.randint(1, 5)
    )
    if kind < 0.03:
        return Thing(identity, replace(box, w=3 * box.w, h=2 * box.h), is_area=True)
    paint = random.choice([*Colour, None])
    colours = {c: Grade(random.choice((2, 2, 1) if c is paint else (-2,) * 8 + (-1, 0))) for c in Colour}
    if kind < 0.12:
        return Thing(None, box, None, frozenset({category_id}), colours, score=0.6)
    if category_id == 5:
        return Thing(identity, replace(box, w=5 * box.w, h=3 * box.h), 5, is_landmark=True)
    qualities = qualities_of([STATE], {"state": random.choice([*STATE.values, None, None])})
    return Thing(
        identity, box, category_id, VOCABULARY.look_alikes(category_id), colours, qualities=qualities
    )


def random_scene(random):
    things = []
    for _ in range(random.choice((1, 4, 12, 25, 60))):
        things.append(random_thing(random, things[-1] if things else None))
    patches = [
        Patch(t.box.bounds, random.choice(list(Ground)))
        for t in things
        if random.random() < 0.3 and not t.is_area
    ]
    return Scene(1200, 800, things, patches, random.random() < 0.5, complete=frozenset(VOCABULARY.terms))


@cache
def candidates(seed):
    return search(random_scene(Random(seed)), VOCABULARY.nouns)


def edited(scene, random):
    """After a referee adds, moves, relabels or rejects one thing."""
    things = list(scene.things)
    old = things.pop(random.randrange(len(things)))
    moved = replace(old.box, cx=min(max(old.box.cx + random.gauss(0, 60), 0), 1200))
    category_id = random.randint(1, 5)
    relabelled = replace(old, category_id=category_id, resembles=VOCABULARY.look_alikes(category_id))
    choices = (
        [old, random_thing(random, old)],
        [replace(old, box=moved, colours={})],
        [old if old.is_area else relabelled],
        [],
    )
    return replace(scene, things=things + random.choice(choices) or [old])


def assert_every_reader_agrees(meaning, target_ids, scene, random):
    for _ in range(3):
        assert selected(meaning, scene, random) == sorted(target_ids, key=str), meaning


@pytest.mark.parametrize("seed", SEEDS)
def test_every_meaning_found_selects_exactly_its_targets(seed):
    random = Random(seed)
    scene = random_scene(random)
    found = candidates(seed)
    for candidate in random.sample(found, min(len(found), 120)):
        assert_every_reader_agrees(candidate.meaning, candidate.target_ids, scene, random)


def test_after_random_edits_a_meaning_is_flagged_or_still_selects_exactly_its_targets():
    outcomes = Counter()
    for seed in SEEDS:
        random = Random(seed)
        scene = random_scene(random)
        drafts = choose(candidates(seed), VOCABULARY)
        assert not any(objections(Reading(scene, scene.bounds), d.meaning, d.target_ids) for d in drafts)
        for _ in range(6):
            scene = edited(scene, random)
            reading = Reading(scene, scene.bounds)
            for draft in drafts:
                is_flagged = bool(objections(reading, draft.meaning, draft.target_ids))
                outcomes[is_flagged] += 1
                if not is_flagged:
                    assert_every_reader_agrees(draft.meaning, draft.target_ids, scene, random)
    assert min(outcomes[True], outcomes[False]) > 500


def test_the_scenes_exercise_every_kind_of_fact_and_keep_the_rules():
    kinds = set()
    for seed in SEEDS:
        scene = random_scene(Random(seed))
        drafts = choose(candidates(seed), VOCABULARY)
        assert len({draft.wording.text for draft in drafts}) == len(drafts) <= PAIRS_PER_IMAGE
        assert all(draft.meaning.category_id != 5 for draft in drafts)
        for meaning in (candidate.meaning for candidate in candidates(seed)):
            assert scene.top_down or not isinstance(meaning.order, BySize)
            kinds |= {
                type(fact).__name__
                for fact in (meaning.colour, meaning.ground, meaning.quality, meaning.place, meaning.order)
                if fact
            }
        kinds |= {"several" for draft in drafts if len(draft.target_ids) > 1}
    assert kinds == {
        "Colour",
        "Ground",
        "Quality",
        "Within",
        "InZone",
        "Beside",
        "InGroup",
        "Furthest",
        "NearestPoint",
        "NearestLandmark",
        "BySize",
        "several",
    }


def test_a_sentence_with_no_target_fits_nothing_even_if_every_object_is_moved_a_little():
    tried = 0
    for seed in SEEDS:
        random = Random(seed)
        scene = random_scene(random)
        drafts = absences(scene, VOCABULARY, candidates(seed))
        assert absences(replace(scene, complete=frozenset()), VOCABULARY, []) == []
        for draft in drafts:
            reach = 12 if draft.meaning.landmarks else 70
            things = [
                replace(t, box=replace(t.box, cx=t.box.cx + random.uniform(-reach, reach)))
                for t in scene.things
            ]
            assert_every_reader_agrees(draft.meaning, [], replace(scene, things=things), random)
            tried += 1
    assert tried > 200


def test_twins_on_one_spot_get_no_sentence_of_their_own():
    twins = [Thing(UUID(int=n), Box(300 + n, 300, 40, 20), 1) for n in (1, 2)]
    drafts = compose(Scene(1200, 800, twins, complete=frozenset({1})), VOCABULARY)
    assert all(len(draft.target_ids) == 2 for draft in drafts)


def test_sentences_keep_clear_of_faint_detections():
    cars = [Thing(UUID(int=n), Box(600, 150 * n, 60, 40), 1) for n in (3, 4, 5)]
    faint = [Thing(None, Box(40 * n, 40, 14, 10), None, frozenset({1}), score=0.3) for n in range(1, 29)]
    scene = Scene(1200, 800, cars, top_down=True)

    def says_topmost(scene):
        return any(
            c.meaning.order == Furthest(Side.TOP) and not c.meaning.place
            for c in search(scene, VOCABULARY.nouns)
        )

    assert says_topmost(scene)
    assert not says_topmost(replace(scene, faint=faint))
