"""The evaluator, against values that were worked out with exact fractions."""

import pytest

from rea.geometry.box import Box
from rea.training.examples import Example, Label
from rea_worker.models.interfaces import Found
from rea_worker.training import metrics

CAR, SHIP, PLANE = 1, 2, 3


def findings(objects, found, ignored=()):
    labels = [Label(kind, Box(*box)) for kind, box in objects]
    example = Example(1, "", True, frozenset({CAR, SHIP, PLANE}), labels, (), [Box(*box) for box in ignored])
    return example, [Found(kind, Box(*box), score) for kind, box, score in found]


def test_dotas_average_precision():
    first = findings(
        [(CAR, (20, 20, 20, 8, 0)), (CAR, (60, 20, 20, 8, 30))],
        [
            (CAR, (20, 20, 20, 8, 2), 0.95),
            (CAR, (21, 20, 20, 8, 0), 0.9),
            (CAR, (20, 60, 20, 8, -60), 0.85),
            (CAR, (60, 20, 20, 8, 55), 0.8),
            (SHIP, (120, 40, 60, 10, -20), 0.75),
        ],
        ignored=[(20, 60, 20, 8, -60)],
    )
    second = findings(
        [(CAR, (30, 30, 24, 8, 80)), (CAR, (70, 70, 20, 8, 10)), (SHIP, (120, 40, 60, 10, -20))],
        [
            (CAR, (100, 100, 20, 8, 0), 0.7),
            (CAR, (30, 30, 24, 8, 84), 0.6),
            (SHIP, (120, 40, 60, 10, -12), 0.65),
            (PLANE, (10, 90, 15, 14, 0), 0.5),
        ],
    )
    assert metrics.dota_ap([first, second], 0.5) == pytest.approx({CAR: 31 / 55, SHIP: 1 / 2})
    scores = metrics.score([first, second], is_oriented=True)
    assert (scores.ap50, scores.ap75) == pytest.approx((0.531818, 0.190909), abs=1e-6)
    assert metrics.angle_errors([first, second]) == pytest.approx([25, 4, 8])


def test_a_recall_of_exactly_three_tenths_misses_its_point_as_in_the_official_scorer():
    objects = [(CAR, (50 * n, 20, 20, 8)) for n in range(10)]
    found = [(kind, box, 0.9) for kind, box in objects[:3]]
    assert metrics.dota_ap([findings(objects, found)], 0.5) == pytest.approx({CAR: 3 / 11})


def test_an_upright_box_on_a_slanted_object_is_right_only_in_an_upright_project():
    ship = Box(50, 50, 60, 10, 45)
    hull = Box.from_bounds(*ship.bounds)
    images = [findings([(SHIP, (50, 50, 60, 10, 45))], [(SHIP, (50, 50, hull.w, hull.h), 0.9)])]
    assert [metrics.score(images, is_oriented=is_oriented).f1 for is_oriented in (False, True)] == [1, 0]


def test_precision_counts_only_overlaps_above_the_threshold_and_no_answer_as_a_miss():
    found = [(0, 0, 100, bottom) for bottom in (100, 75, 55, 50, 80)] + [
        (10, 10, 110, 110),
        (200, 200, 250, 250),
    ]
    answers = [(Box(50, 50, 100, 100), edges and Box.from_bounds(*edges)) for edges in [*found, None]]
    scores = metrics.locating(answers)
    assert scores.precision_at == {"0.5": 0.625, "0.6": 0.5, "0.7": 0.375, "0.8": 0.125}
    assert scores.mean_precision == 0.40625
