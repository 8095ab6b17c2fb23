from collections import Counter
from dataclasses import replace
from itertools import groupby
from random import Random

import pytest

from rea.training.holdout import Frame, assign


def frames(names, flight_of=lambda _: 0, boxes_of=lambda _: {1: 3}):
    return [Frame(n, flight_of(n), name, None, True, Counter(boxes_of(n))) for n, name in enumerate(names)]


def numbered(count):
    return [f"DJI_{n:04}.JPG" for n in range(count)]


def test_flights_stay_whole():
    sides = assign(frames(numbered(100), lambda n: n // 10), in_val_flights=0)
    assert {len({sides[n] for n in range(start, start + 10)}) for start in range(0, 100, 10)} == {1}
    assert sum(sides.values()) == 10


def test_one_flight_is_cut_into_runs_where_its_names_change():
    names = [f"take{take}-{n:03}.jpg" for take in "abcdefghijklmnopqrstuvwxyz" for n in range(7)]
    sides = assign(frames(names), in_val_flights=0)
    held = [len(list(run)) for is_held, run in groupby(sides[n] for n in range(len(names))) if is_held]
    assert held
    assert all(length % 7 == 0 for length in held)


def test_nothing_is_held_out_where_val_flights_have_enough():
    assert set(assign(frames(numbered(50)), in_val_flights=5).values()) == {False}


def test_a_rare_category_keeps_its_boxes_for_training():
    sides = assign(frames(numbered(20), boxes_of=lambda n: {2: 5} if n < 2 else {1: 3}), in_val_flights=0)
    assert (sides[0], sides[1], 3 <= sum(sides.values()) <= 4) == (False, False, True)


@pytest.mark.parametrize("seed", range(10))
def test_an_image_never_changes_sides_as_work_goes_on(seed):
    random = Random(seed)
    flights = random.choice((1, 2, 8))
    state = [
        replace(f, is_complete=False, boxes=Counter()) for f in frames(numbered(120), lambda n: n % flights)
    ]
    for _ in range(5):
        for n in random.sample(range(120), 15):
            state[n] = replace(state[n], is_complete=True, boxes=Counter({random.randint(1, 3): 4}))
        sides = assign(state, in_val_flights=0)
        assert all(state[n].is_held_out is None for n in sides)
        state = [replace(f, is_held_out=sides.get(f.image_id, f.is_held_out)) for f in state]
        assert {f.is_held_out for f in state if f.is_complete} == {True, False}
