"""What the dense prompter learns from, at what scale, and how fast."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rea.geometry.overlap import bounds_of
from rea.training.examples import Example, Snapshot
from rea_worker.models.backbone import Backbone
from rea_worker.models.device import Device
from rea_worker.models.generator.loss import loss
from rea_worker.models.generator.network import Network
from rea_worker.models.generator.weights import Generator, Recipe
from rea_worker.training.crops import Crops
from rea_worker.training.loop import Learner

_SIZE = 24  # Pixels. Objects are brought halfway to this size.
_ROOM = 1.25  # A crop's side, in lengths of the larger objects.
_BATCH_PIXELS = 100_000  # On a plain CPU, which takes too few steps as it is.
_HEAD_RATE, _BACKBONE_RATE = 3e-3, 0.006  # The second is a share of each layer's typical weight.


def scale_and_crop(examples: Sequence[Example]) -> tuple[float, int]:
    bounds = bounds_of([*(label.box for label in example.objects) for example in examples])
    sides = bounds[:, 2:] - bounds[:, :2]
    long, longest = np.quantile(sides.max(axis=1), [0.85, 0.98])
    scale = min(np.sqrt(_SIZE / np.median(np.sqrt(sides.prod(axis=1)))), 2, 280 / longest)
    scale = 1 if 0.9 < scale < 1.2 else round(float(scale), 3)  # Not worth the blur of resizing.
    return scale, 32 * round(np.clip(_ROOM * long * scale, 128, 224) / 32)


def begin(
    snapshot: Snapshot,
    earlier: Generator | None,
    new_backbone: Callable[[], Backbone],
    segmenter: str,
    *,
    may_turn: bool,
) -> Generator:
    scale, crop = scale_and_crop(snapshot.train)
    backbone = earlier.network.backbone if earlier else new_backbone()
    recipe = Recipe(list(snapshot.categories), scale, crop, may_turn, backbone.width, segmenter=segmenter)
    network = Network(backbone, categories=len(recipe.category_ids))
    if earlier:
        carry_over(
            earlier.network,
            earlier.recipe.category_ids,
            network,
            recipe.category_ids,
            by_category=("classify",),
        )
    return Generator(
        recipe, network, earlier.decoder if earlier and earlier.recipe.segmenter == segmenter else {}
    )


def carry_over(
    source: nn.Module,
    old: Sequence[int],
    target: nn.Module,
    new: Sequence[int],
    *,
    by_category: Sequence[str],
) -> None:
    """Copies all weights. Of the layers named in `by_category`, only the rows of shared categories."""
    shared = [key for key in old if key in new]
    old_rows, new_rows = ([ids.index(key) for key in shared] for ids in (old, new))
    state = target.state_dict()
    for name, weights in source.state_dict().items():
        if {*name.split(".")}.isdisjoint(by_category):
            state[name].copy_(weights)
        else:
            state[name][new_rows] = weights[old_rows]


def learner(network: Network, crops: Crops, device: Device) -> Learner:
    device.hold(network)
    rates = {p: _HEAD_RATE for name, p in network.named_parameters() if not name.startswith("backbone")}

    def batch_loss() -> Tensor:
        pictures, truth = crops.batch(batch_pixels(device), device)
        return loss(network(pictures), truth)

    return Learner(network, batch_loss, rates | backbone_rates(network.backbone.stages[2:]))


def batch_pixels(device: Device) -> int:
    return (
        _BATCH_PIXELS
        * (1 if device.dtype == torch.float32 else 2)
        * (4 if device.place.type == "cuda" else 1)
    )


def backbone_rates(stages: Sequence[nn.Module], share: float = _BACKBONE_RATE) -> dict[nn.Parameter, float]:
    """Leave the first two stages out where there are only minutes: more steps beat more freedom.

    Folding the batch norms has left each layer with a scale of its own. Powers of two make few groups.
    """
    return {
        parameter: share * 2 ** round(parameter.detach().square().mean().add(1e-6).log2().item() / 2)
        for stage in stages
        for parameter in stage.parameters()
    }
