from random import Random

import numpy as np
import pytest

from rea.geometry.box import Box
from rea.geometry.overlap import overlaps
from rea.language.nouns import noun_of
from rea.language.vocabulary import Term, Vocabulary
from rea_worker.pipeline.propose import Brief, propose
from rea_worker.pipeline.windows import tiles
from tests.support import scenes
from tests.support.stand_ins import StockModels

TERMS = [Term(1, noun_of("car"), ("car",)), Term(2, noun_of("truck"), ("truck",))]
BRIEF = Brief(Vocabulary(TERMS), {1, 2}, is_top_down=False, is_oriented=False)


@pytest.mark.parametrize("size", [(1, 1), (416, 417), (769, 300), (4000, 2250)])
def test_tiles_cover_the_image_and_overlap(size):
    covered = np.zeros(size[::-1], dtype=int)
    for left, top, right, bottom in tiles(*size, size=416, overlap=64):
        covered[
            top + 32 * (top > 0) : bottom - 32 * (bottom < size[1]),
            left + 32 * (left > 0) : right - 32 * (right < size[0]),
        ] += 1
    assert covered.min() >= 1


@pytest.mark.parametrize("seed", range(8))
def test_each_object_gets_one_box_wherever_the_seams_fall(seed):
    random = Random(seed)
    boxes = [
        Box(
            x + random.uniform(-25, 25),
            y + random.uniform(-25, 25),
            *random.choice([(30, 20), (60, 30), (130, 70)]),
        )
        for x in range(100, 1300, 190)
        for y in range(70, 760, 130)
    ]
    pixels = np.asarray(scenes.picture([(box, scenes.RED) for box in boxes], size=(1360, 800)))
    found = [region.box for region in propose(pixels, BRIEF, StockModels(), lambda: None).regions]
    assert len(overlaps(found, boxes, 0.85)) == len(found) == len(boxes)


def test_a_doubtful_detection_is_kept_as_weak_and_not_shown():
    models = StockModels()
    models.detector.score = 0.6
    proposal = propose(np.asarray(scenes.picture()), BRIEF, models, lambda: None)
    assert (len(proposal.regions), sum(weak.score == 0.6 for weak in proposal.weak)) == (0, 4)
