"""ARS-DETR's mathematics, against values that were worked out with polygons and exact fractions."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers.models.deformable_detr.modeling_deformable_detr import MultiScaleDeformableAttention

from rea.geometry.box import Box
from rea_worker.models.ars_detr import angles, attention, matcher
from rea_worker.models.ars_detr.denoising import Targets, noisy
from rea_worker.models.ars_detr.design import FULL, SMALL
from rea_worker.models.ars_detr.loss import loss
from rea_worker.models.ars_detr.network import Guesses, Network
from rea_worker.models.backbone import Backbone
from rea_worker.models.interfaces import Found
from rea_worker.models.rotated import rotated_overlaps, suppress
from rea_worker.pipeline.outline import turned
from rea_worker.pipeline.windows import owns, tiles


def exact(*rows):
    return torch.tensor(rows, dtype=torch.float64)


def close(values):
    return pytest.approx(np.array(values), abs=1e-5)


def targets_of(*tiles, categories=3):
    """Each tile is a list of boxes."""
    most = max(1, *map(len, tiles))
    boxes = torch.tensor([[*own, *[(0.5, 0.5, 0.1, 0.1, 0)] * (most - len(own))] for own in tiles])
    is_real = torch.tensor([[n < len(own) for n in range(most)] for own in tiles])
    return Targets(boxes, is_real.long(), is_real, torch.ones(len(tiles), 8, 8, categories, dtype=torch.bool))


@pytest.mark.parametrize(
    ("ratio", "expected"),
    [
        (1, [1, 0.982994, 0.816497, 0.707107, 0.732051, 1, 0.707107]),
        (1.2, [1, 0.982708, 0.812757, 0.692998, 0.703657, 0.714286, 0.692998]),
        (2, [1, 0.978713, 0.761968, 0.517428, 0.405827, 0.333333, 0.517428]),
        (10, [1, 0.915846, 0.239442, 0.076091, 0.061273, 0.052632, 0.076091]),
    ],
)
def test_skew_iou_has_its_known_values(ratio, expected):
    assert angles.skew_iou(exact(ratio), exact(0, 1, 15, 45, 60, 90, 135)).numpy() == close(expected)


@given(st.floats(1, 30), st.integers(-3600, 3600))
def test_skew_iou_is_what_polygon_clipping_gives(ratio, tenths):
    a, b = (shapely.Polygon(Box(0, 0, ratio, 1, angle).corners) for angle in (0, tenths / 10))
    shared = shapely.intersection(a, b, grid_size=1e-10).area
    found = angles.skew_iou(exact(ratio), exact(tenths / 10)).item()
    assert found == pytest.approx(shared / (2 * ratio - shared), abs=1e-7)


@pytest.mark.parametrize(
    ("ratio", "angle", "decoded", "rho", "total", "by_bin"),
    [
        (1.2, -30.7, -30.5, 1.090909, 34.4051, {59: 1, 60: 0.943848, 104: 0.003075, 149: 0.072201}),
        (2, 30, 30.5, 1.333333, 58.4054, {120: 1, 125: 0.85452, 0: 0.108741, 30: 0}),
        (4, 89.6, 89.5, 1.6, 39.5939, {179: 1, 0: 0.957853, 19: 0.415053, 89: 0}),
        (10, -90, -89.5, 1.818182, 20.7346, {0: 1, 179: 0.911171, 20: 0.125178, 90: 0}),
    ],
)
def test_ar_csl_labels_sharpen_with_length(ratio, angle, decoded, rho, total, by_bin):
    box = exact(0, 0, ratio, 1, angle)
    label = angles.labels(box)
    assert label[[*by_bin]].numpy() == close([*by_bin.values()])
    assert label.sum().item() == pytest.approx(total, abs=1e-3)
    assert [angles.decode(label).item(), angles.sensitivity(box).item()] == close([decoded, rho])


def test_a_square_has_two_peaks_and_plain_csl_one_bell_for_every_shape():
    boxes = exact((0, 0, 1, 1, 0), (0, 0, 9, 1, 0))
    assert angles.labels(boxes)[0, [90, 0, 135, 95]].numpy() == close([1, 1, 0, 0.737318])
    assert angles.labels(boxes, ar_csl=False)[:, [90, 96, 0]].numpy() == close([[1, 0.606531, 0]] * 2)


@pytest.mark.parametrize(
    ("given_as", "expected"),
    [
        ((40, 10, 90), (40, 10, -90)),
        ((10, 40, 0), (40, 10, -90)),
        ((10, 40, 30), (40, 10, -60)),
        ((40, 10, 180), (40, 10, 0)),
        ((40, 10, -135), (40, 10, 45)),
        ((20, 20, 45), (20, 20, -45)),
        ((20, 20, -90), (20, 20, 0)),
        ((20, 20, 60), (20, 20, -30)),
    ],
)
def test_each_shape_has_one_notation(given_as, expected):
    assert angles.canonical(exact(0, 0, *given_as))[2:].numpy() == close(expected)


def test_boxes_and_polygons_turn_into_each_other():
    corners = [(35.179492, 25.669873), (69.820508, 45.669873), (64.820508, 54.330127), (30.179492, 34.330127)]
    assert np.array(Box(50, 40, 40, 10, 30).corners) == close(corners)
    box = turned([[(10, 10), (52, 14), (48, 27), (11, 22)]]).rounded()
    assert box == Box(30.37, 18.63, 42.19, 13.32, 5.44)


@pytest.mark.parametrize(
    ("a", "b", "iou"),
    [
        ((0, 0, 40, 10, 0), (0, 0, 10, 40, 90), 1),
        ((0, 0, 40, 10, 0), (0, 0, 40, 10, -90), 0.142857),
        ((0, 0, 40, 10, 89), (0, 0, 40, 10, -89), 0.929561),
        ((0, 0, 40, 6, 45), (8, -8, 40, 6, 45), 0),
        ((50, 40, 40, 16, 25), (54, 43, 36, 20, 50), 0.554054),
        ((50, 40, 40, 16, -25), (54, 43, 36, 20, -50), 0.514511),
        ((12000.5, 9000.25, 12, 5, -60), (12001.5, 9000.75, 11, 5, -52), 0.594417),
    ],
)
def test_rotated_iou(a, b, iou):
    assert sum(found for _, _, found in rotated_overlaps([Box(*a)], [Box(*b)], 0)) == close(iou)


def test_suppression_keeps_slanted_neighbours_and_riders():
    first, neighbour, copy = Box(0, 0, 40, 6, 45), Box(8, -8, 40, 6, 45), Box(1, 1, 40, 6, 47)
    found = [Found(1, first, 0.9), Found(1, neighbour, 0.8), Found(1, copy, 0.7), Found(2, copy, 0.6)]
    rider = Found(2, Box(0, 0, 8, 8), 0.5)
    assert suppress([*found, rider], same_kind=0.1, any_kind=0.6) == [*found[:2], rider]


@pytest.mark.parametrize(
    ("length", "count"), [(800, 1), (1024, 1), (1025, 2), (1848, 2), (1920, 3), (4000, 5)]
)
def test_as_many_tiles_as_in_the_paper_answer_for_every_point(length, count):
    windows = tiles(length, 10, size=1024, overlap=200)
    points = np.array([(x, 5) for x in range(-5, length + 5)])
    assert len(windows) == count
    assert np.any([owns(window, (length, 10), 200, points) for window in windows], axis=0).all()


@pytest.mark.parametrize(
    ("angle", "expected"),
    [
        (0, [(0.7, 0.4), (0.7, 0.45), (0.55, 0.375)]),
        (30, [(0.673205, 0.5), (0.648205, 0.543301), (0.555801, 0.403349)]),
        (-45, [(0.641421, 0.258579), (0.676777, 0.293934), (0.517678, 0.346967)]),
        (45, [(0.535355, 0.364645), (0.676777, 0.506066), (0.438128, 0.32045)]),
        (-90, [(0.55, 0.4), (0.55, 0.6), (0.5125, 0.3)]),
    ],
)
def test_sampling_points_turn_with_their_box(angle, expected):
    box = angles.fold(exact(0.5, 0.4, 0.4, 0.1, angle))
    assert attention.in_boxes(box, exact((4, 0), (4, 4), (1, -2))).numpy() == close(expected)


def test_deformable_attention_reads_what_that_of_transformers_does():
    torch.manual_seed(0)
    sides, values = [8, 4, 2], torch.randn(2, 84, 4, 6)
    places, weights = 1.4 * torch.rand(2, 7, 4, 3, 4, 2) - 0.2, torch.rand(2, 7, 4, 3, 4)
    shapes = [(side, side) for side in sides]
    theirs = MultiScaleDeformableAttention()(values, torch.tensor(shapes), shapes, None, places, weights, 64)
    assert torch.allclose(attention.sample(values, sides, places, weights), theirs, atol=1e-5)


def test_the_matching_cost_compares_centres_and_sides_on_both_sides():
    boxes = torch.tensor([[(0.7, 0.7, 0.2, 0.05), *[(0.68, 0.71, 0.22, 0.05)] * 2]])
    is_near = (torch.arange(180) - torch.tensor([[120], [120], [160]])).abs() <= 10
    guesses = Guesses(torch.tensor([[[9.0, 0], [9, 1], [9, 1]]]), boxes, 4.0 * is_near[None] - 2)
    targets = targets_of([(0.7, 0.7, 0.2, 0.05, 30)])
    costs = matcher.cost(guesses, targets, angles.labels(targets.boxes).float(), FULL)
    assert costs.flatten().tolist() == pytest.approx([-3.8185, -2.27758, -1.257511], abs=1e-4)


def test_noisy_copies_stay_in_their_ranges_and_give_nothing_away():
    torch.manual_seed(0)
    box = (0.5, 0.5, 0.4, 0.1, 0)
    slots = noisy(targets_of([box, box], [box], categories=50), wanted=400)
    (cx, _, w, _, angle), is_positive = slots.boxes[0].T, slots.is_positive
    moved = (cx - w / 2 - 0.3).abs() / 0.4
    assert 0.19 < moved[is_positive].max() <= moved[~is_positive].min() < 0.39 < moved.max() < 0.4001
    assert [angle[some].abs().max() for some in (is_positive, ~is_positive)] == pytest.approx(
        [3.6, 7.2], abs=0.1
    )
    assert (slots.categories[0] != 1).float().mean() == pytest.approx(0.25, abs=0.05)

    seen = ~slots.hidden(queries=3)
    assert seen[0, 5].nonzero().flatten().tolist() == [4, 5, 6, 7, 800, 801, 802]
    assert seen[1, 4].nonzero().flatten().tolist() == [4, 6, 800, 801, 802]
    assert seen[0, 801].nonzero().flatten().tolist() == [800, 801, 802]


def test_the_full_preset_has_the_papers_size_and_takes_a_training_step():
    torch.manual_seed(0)
    network = Network(Backbone(blocks=FULL.blocks), FULL, categories=15)
    assert sum(parameter.numel() for parameter in network.parameters()) == 41_435_313

    targets = targets_of([(0.4, 0.6, 0.3, 0.1, 30), (0.7, 0.2, 0.1, 0.1, 0)], [], categories=15)
    pictures, slots = 255 * torch.rand(2, 3, 128, 128), noisy(targets, wanted=4)
    network.eval()  # No dropout, so that the two losses compare.
    before = loss(network(network.maps(pictures), slots), targets, slots, FULL)
    before.backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())
    torch.optim.SGD(network.parameters(), lr=1e-5).step()
    with torch.no_grad():
        assert loss(network(network.maps(pictures), slots), targets, slots, FULL) < before


@pytest.mark.parametrize("part", ["ar_csl", "rotated_attention", "ar_matching", "ar_loss"])
def test_each_switch_changes_what_is_computed(part):
    def computed(design):
        torch.manual_seed(0)
        network = Network(Backbone(width=8), design, categories=3)
        targets = targets_of([(0.4, 0.6, 0.3, 0.1, 30)])
        output = network(network.maps(255 * torch.rand(1, 3, 64, 64)))
        cost = matcher.cost(output.layers[-1], targets, angles.labels(targets.boxes).float(), design)
        return loss(output, targets, None, design).item(), cost.sum().item()

    assert computed(SMALL) == computed(SMALL) != computed(replace(SMALL, **{part: False}))
