from dataclasses import replace
from random import Random

import numpy as np
import pytest

from rea.geometry.box import Box
from rea_worker.models.ars_detr import design
from rea_worker.models.rotated import rotated_overlaps
from rea_worker.training import ars_detr, prompter
from rea_worker.training.crops import Crops
from tests.conftest import one_stack
from tests.support import scenes

pytestmark = one_stack


def slanted(seed):
    """There are two layouts, on ground that differs."""
    random = Random(seed % 2)
    return [
        (Box(x + random.randint(-6, 6), y + random.randint(-6, 6), 40, 14, random.randint(-90, 89)), kind)
        for x, y, kind in zip((34, 94, 34, 94), (34, 34, 94, 94), random.sample([1, 1, 2, 2], 4), strict=True)
    ]


def drawn(seed):
    painted = [(box, scenes.RED if kind == 1 else scenes.BLUE) for box, kind in slanted(seed)]
    return scenes.encoded(scenes.picture(painted, (128, 128), seed))


@pytest.fixture
def oriented(ana, project, work, monkeypatch):
    monkeypatch.setattr(
        design, "SMALL", replace(design.SMALL, width=32, hidden=64, queries=12, noisy_objects=4)
    )
    monkeypatch.setattr(ars_detr, "_QUICK_RATE", 4e-3)
    monkeypatch.setattr(prompter, "batch_pixels", lambda _device: 2 * 128**2)

    def as_it_is(self):
        """Overfitting takes seconds, and learning every turn and zoom minutes."""
        whole = [plate for plate in self._complete if len(plate.pixels) > 90]
        return whole[self._random.integers(len(whole))], np.eye(2), np.zeros(2)

    monkeypatch.setattr(Crops, "_view", as_it_is)
    labels = {
        "categories": scenes.street_labels()["categories"],
        "images": [{"id": seed, "file_name": f"{seed}.png"} for seed in range(9)],
        "annotations": [
            {
                "image_id": seed,
                "category_id": kind,
                "bbox": [0, 0, 1, 1],
                "rotated_bbox": [b.cx, b.cy, b.w, b.h, b.angle],
            }
            for seed in range(9)
            for b, kind in slanted(seed)
        ],
    }
    ana.upload(project, {f"{seed}.png": drawn(seed) for seed in range(9)} | {"labels.json": labels})
    work("import")


def test_it_overfits_drawn_scenes_and_then_drafts_with_its_own_angles(
    ana, project, oriented, train, work, models
):
    models.detector.score = 0.1
    trained = train(150, model="ars-detr")
    assert trained["verdict"].startswith("Promoted: F1 by rotated IoU"), trained["verdict"]
    assert trained["scores"]["ap50"] > 0.8

    models.segmenter.in_boxes = lambda pixels, bounds: (
        [pixels[..., 0] < 0] * len(bounds)
    )  # No outline helps it.
    ana.upload(project, {"new/a.png": drawn(99)})
    work()
    [image] = ana.images(project, show="incomplete")
    drafts = ana.sheet(image).regions
    assert {region["made_by"] for region in drafts} == {"ars-detr, round 1"}
    assert len(rotated_overlaps([box for box, _ in slanted(99)], [Box(**r["box"]) for r in drafts], 0.5)) == 4


def test_the_generator_is_held_against_it_and_its_parts_can_be_switched_off(ana, project, oriented, train):
    first = train(2, model="ars-detr", without=["ar-csl", "denoising"])
    assert (first["is_in_use"], first["variant"]["without"]) == (False, ["ar-csl", "denoising"])
    ana.put(f"/projects/{project['id']}/model", {"round_id": first["id"]})
    assert train(4)["rival"] == "ars-detr, round 1"

    refusal = ana.client.post(
        f"/api/projects/{project['id']}/rounds", json={"model": "scs", "without": ["ar-csl"]}
    )
    assert (refusal.status_code, "scs has no part ar-csl" in refusal.text) == (422, True)
