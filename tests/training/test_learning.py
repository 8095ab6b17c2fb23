"""What the networks are taught, and how they are scored."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from rea.geometry.box import Box
from rea.review.ranking import order
from rea.training.examples import Example, Label
from rea_worker.models import device
from rea_worker.models.generator.loss import loss
from rea_worker.models.generator.weights import Recipe
from rea_worker.models.interfaces import Found
from rea_worker.training import metrics
from rea_worker.training.crops import Crops, plates
from rea_worker.training.decoder import Tuner
from tests.support import scenes
from tests.support.stand_ins import StockModels

CPU = device.Device(torch.device("cpu"), torch.float32)
RECIPE = Recipe([1, 2], scale=1, crop=128, may_turn=True, width=8, segmenter="")
CAR, DENIED, IGNORED = Box(100, 100, 40, 16, 30), Box(150, 110, 20, 20), Box(100, 150, 60, 24)
EXAMPLE = Example(1, "", True, frozenset({1, 2}), [Label(1, CAR)], [Label(2, DENIED)], [IGNORED])


def read(_example):
    painted = (CAR, scenes.RED), (DENIED, scenes.BLUE), (IGNORED, scenes.GREEN)
    return np.asarray(scenes.picture(painted, (220, 220)))


def batch(example, **recipe):
    recipe = replace(RECIPE, **recipe)
    pictures, truth = Crops(list(plates([example], recipe, read)), recipe, np.random.default_rng(0)).batch(
        40 * 128**2, CPU
    )
    is_painted = pictures - pictures.mean(dim=1, keepdim=True) > 25  # (crops, red green blue, H, W)
    return is_painted, truth


@pytest.mark.parametrize("scale", [0.7, 1, 1.5])
def test_boxes_follow_their_objects_through_every_zoom_mirror_and_turn(scale):
    is_painted, truth = batch(EXAMPLE, scale=scale)
    whole = [
        (n, b)
        for n, b in zip(truth.pictures, truth.bounds, strict=True)
        if 0 < b.min() < b.max() < is_painted.shape[-1]
    ]
    whole = [(n, bounds) for n, bounds in whole if is_painted[n, 0].sum() > 60]
    assert len(whole) > 10
    for picture, bounds in whole:
        ys, xs = is_painted[picture, 0].nonzero().numpy().T
        assert bounds.tolist() == pytest.approx([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1], abs=3.2)


def test_only_a_complete_image_teaches_background():
    def taught(example):
        """The share of the blue, of the green and of the grey ground that is pushed down, in category 2."""
        is_painted, truth = batch(example, may_turn=False)
        logits = torch.zeros(*truth.is_known.shape, requires_grad=True)
        levels = logits, *(logits.detach()[:, ::step, ::step] for step in (2, 4))
        loss([(level, torch.zeros(*level.shape[:3], 4)) for level in levels], truth).backward()
        cells = is_painted[..., 2::4, 2::4]
        return [
            (logits.grad[..., 1][where] > 0).float().mean().item()
            for where in (cells[:, 2], cells[:, 1], ~cells.any(1))
        ]

    assert taught(EXAMPLE) == pytest.approx([1, 0, 1], abs=0.12)
    assert taught(replace(EXAMPLE, complete=frozenset())) == pytest.approx([1, 0, 0], abs=0.2)


def test_scores_count_as_a_referee_would():
    example = replace(EXAMPLE, objects=[Label(1, CAR), Label(1, Box(20, 20, 10, 10))])
    found = [
        Found(1, CAR, 0.9),
        Found(1, CAR, 0.8),
        Found(2, DENIED, 0.2, is_shown=False),
        Found(1, Box(100, 150, 9, 9), 0.9),
    ]
    scores = metrics.score([(example, found)])
    assert (scores.right, scores.wrong, scores.missed, scores.categories[0].average_precision) == (
        1,
        1,
        1,
        0.5,
    )
    assert [(miss.box.cx, miss.is_invented) for miss in scores.misses] == [(20, False), (100, True)]


def test_a_category_with_many_boxes_gets_a_threshold_of_its_own():
    label, outcomes = Label(1, CAR), []
    for category_id, right, wrong in ((1, 0.7, 0.5), (2, 0.35, 0.15)):
        for score, truth in ((right, label), (wrong, None)):
            outcomes += [metrics.Outcome(1, category_id, Found(category_id, CAR, score), truth)] * 2000
    assert metrics.choose_thresholds(outcomes, [1, 2]) == pytest.approx({1: 0.6, 2: 0.25}, abs=0.04)


def test_tuning_gives_new_weights_and_leaves_the_stock_decoder_alone():
    sam = StockModels().sam
    before = {name: weights.clone() for name, weights in sam.decoder.state_dict().items()}
    tuner = Tuner(sam, read, device.best_device(), np.random.default_rng(0))
    tuned = tuner.tune([EXAMPLE], [EXAMPLE], {}, seconds=150, report=lambda _: None)
    assert any(not torch.equal(tuned[name], weights) for name, weights in before.items())
    assert all(torch.equal(sam.decoder.state_dict()[name], weights) for name, weights in before.items())


@pytest.mark.parametrize(
    ("has_cuda", "has_bf16", "has_mps", "expected"),
    [
        (True, True, True, ("cuda", torch.bfloat16)),
        (True, False, False, ("cuda", torch.float32)),
        (False, True, True, ("mps", torch.float32)),
        (False, False, False, ("cpu", torch.float32)),
    ],
)
def test_the_best_device_is_chosen_with_a_precision_that_it_has(
    monkeypatch, has_cuda, has_bf16, has_mps, expected
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bf16)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_bf16)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: has_mps)
    found = device.best_device.__wrapped__()
    assert (found.place.type, found.dtype) == expected


def test_the_next_images_are_doubtful_and_unlike_the_done_ones_and_each_other():
    signatures = np.array([[0, 0.1], [5, 0], [5, 0.1], [0, 5], [0, 5.1]])
    assert order(np.array([9, 9, 1, 1, 4]), signatures, np.zeros((1, 2)), 3) == [1, 4, 0]


def test_the_queue_offers_the_most_doubtful_image_first(ana, project, models, work):
    yards = scenes.yards(2)
    for name, score in (("yard/000.png", 0.99), ("yard/001.png", 0.8)):
        models.detector.score = score
        ana.upload(project, {name: yards[name]})
        work()
    sure, unsure = (image["id"] for image in ana.images(project))
    assert ana.get(f"/projects/{project['id']}/queue") == [unsure, sure]
