"""What ARS-DETR starts from, what it learns from, and how fast."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from rea.training.examples import Snapshot
from rea_worker.models.ars_detr import angles
from rea_worker.models.ars_detr.denoising import Targets, noisy
from rea_worker.models.ars_detr.design import Design
from rea_worker.models.ars_detr.loss import loss
from rea_worker.models.ars_detr.network import Network
from rea_worker.models.ars_detr.weights import ArsDetr, Recipe
from rea_worker.models.backbone import Backbone
from rea_worker.models.device import Device
from rea_worker.models.truth import Truth
from rea_worker.training import prompter
from rea_worker.training.crops import Crops, Manner
from rea_worker.training.loop import Learner

ORIENTED, UNTURNED = Manner(0.7, 0.75, tilt=25), Manner(0.7, 0.75)

_TILE, _OVERLAP = 1024, 200  # The paper's, as are the full preset's rates.
_RATE, _QUICK_RATE = 1e-4, 1e-3
_GENTLY = 0.1  # Sampling offsets learn at this share of the rate.


def begin(
    snapshot: Snapshot,
    design: Design,
    earlier: ArsDetr | None,
    new_backbone: Callable[[Sequence[int]], Backbone],
    *,
    may_turn: bool,
) -> ArsDetr:
    """From the earlier one's weights if it is built alike, in the categories that they share."""
    scale, crop, overlap = 1.0, _TILE, _OVERLAP
    if design.is_quick:
        scale, crop = prompter.scale_and_crop(snapshot.train)
        overlap = 3 * crop // 8
    earlier = earlier if earlier and earlier.recipe.design == design else None
    backbone = earlier.network.backbone if earlier else new_backbone(design.blocks)
    recipe = Recipe(
        list(snapshot.categories), scale, crop, may_turn, backbone.width, design=design, overlap=overlap
    )
    network = Network(backbone, design, categories=len(recipe.category_ids))
    if earlier:
        prompter.carry_over(
            earlier.network,
            earlier.recipe.category_ids,
            network,
            recipe.category_ids,
            by_category=("classify", "labels"),
        )
    return ArsDetr(recipe, network)


def learner(network: Network, crops: Crops, device: Device) -> Learner:
    design, stages = device.hold(network).design, network.backbone.stages
    rates = {
        parameter: (_QUICK_RATE if design.is_quick else _RATE) * (_GENTLY if "offsets" in name else 1)
        for name, parameter in network.named_parameters()
        if not name.startswith("backbone")
    }
    rates |= (
        prompter.backbone_rates(stages[2:]) if design.is_quick else prompter.backbone_rates(stages[1:], 5e-4)
    )

    def batch_loss() -> Tensor:
        pictures, truth = crops.batch(prompter.batch_pixels(device), device)
        targets = padded(truth, side=pictures.shape[-1])
        slots = noisy(targets, wanted=design.noisy_objects) if design.denoising else None
        output = network(network.maps(pictures), slots)
        with torch.autocast(device.place.type, enabled=False):
            return loss(output, targets, slots, design)

    return Learner(network, batch_loss, rates)


def padded(truth: Truth, *, side: int) -> Targets:
    is_kept = truth.boxes[:, 2:4].amin(dim=1) >= 2
    owners, count = truth.pictures[is_kept], len(truth.is_known)
    counts = torch.bincount(owners, minlength=count)
    is_real = torch.arange(max(1, int(counts.max())), device=owners.device) < counts[:, None]
    boxes = truth.boxes.new_tensor([0.5, 0.5, 0.1, 0.1, 0]).repeat(*is_real.shape, 1)
    boxes[is_real] = angles.canonical(truth.boxes[is_kept]) / boxes.new_tensor([side] * 4 + [1])
    categories = torch.zeros_like(is_real, dtype=torch.long).masked_scatter(
        is_real, truth.categories[is_kept]
    )
    return Targets(boxes, categories, is_real, truth.is_known)
