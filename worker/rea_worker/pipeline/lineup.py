"""Chooses the numbered objects among which a blind reader must find each sentence's targets."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from math import dist
from random import Random

from rea.geometry.box import Box
from rea.language.scene import Scene, Thing

MOST = 48  # More marks than this hide the scene.
_FEWEST = 8  # Among fewer, a guess is too often right.


def line_up(scene: Scene, targets: Sequence[Thing], random: Random) -> list[Thing]:
    """The targets and their likeliest rivals, shuffled. Where there are few, other things and bare ground."""
    # By place, not by id, so that the same scene always makes the same call and its reply is in the cache.
    things = sorted((t for t in scene.things if not t.is_area), key=lambda thing: thing.box.bounds)
    turns = zip_longest(*(_rivals(target, things, random) for target in targets))
    chosen = {id(thing): thing for thing in chain(targets, filter(None, chain(*turns)))}
    for thing in chain(things, (_decoy(scene, random) for _ in range(50))):
        if len(chosen) < _FEWEST and all(_distance(thing, o) > o.box.size for o in chosen.values()):
            chosen[id(thing)] = thing
    lineup = list(islice(chosen.values(), max(MOST, len(targets))))
    random.shuffle(lineup)
    return lineup


def _rivals(target: Thing, things: Sequence[Thing], random: Random) -> list[Thing]:
    """Near ones and far ones by turns, so that the marks do not cluster around the answer."""
    kin = [t for t in things if target.category_id in {t.category_id, *t.resembles} and t is not target]
    near = sorted(kin, key=lambda thing: _distance(thing, target))[:MOST]
    return [*pair for pair in zip(near, random.sample(kin, len(near)), strict=True)]


def _decoy(scene: Scene, random: Random) -> Thing:
    side = max(scene.width, scene.height) / 40
    x, y = (random.uniform(0.1, 0.9) * length for length in (scene.width, scene.height))
    return Thing(None, Box(x, y, side, side))


def _distance(first: Thing, second: Thing) -> float:
    return dist((first.box.cx, first.box.cy), (second.box.cx, second.box.cy))
