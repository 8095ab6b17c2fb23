"""Task-aligned assignment: each object is taught at those of its cells that already see it best.

A cell's score is taught to be its box's overlap, so that the best box of an object also comes first.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from rea_worker.models.generator.network import STRIDE, decode

_REACH, _TAUGHT = 2, 7  # Candidates lie on a grid of 5 x 5 around the centre, and this many are chosen.
_BOX_WEIGHT = 2.5


@dataclass(frozen=True)
class Truth:
    """Shapes: N objects in a batch of B pictures, of h x w cells; C categories."""

    pictures: Tensor  # (N,), which one each is in
    categories: Tensor  # (N,)
    bounds: Tensor  # (N, 4)
    is_known: Tensor  # (B, h, w, C): whether anything there that is not listed is background


def loss(logits: Tensor, codes: Tensor, truth: Truth) -> Tensor:
    logits, (height, width) = logits.float(), logits.shape[1:3]
    cells = (
        _candidates(truth.bounds)
        .clamp(min=0)
        .minimum(truth.bounds.new_tensor([width - 1, height - 1]))
        .long()
    )
    picture, (x, y) = truth.pictures[:, None].expand(cells.shape[:2]), cells.unbind(-1)  # Each (N, 25)
    category = truth.categories[:, None].expand_as(picture)
    bounds, wanted = decode(codes[picture, y, x], cells), truth.bounds[:, None].expand(*picture.shape, 4)

    with torch.no_grad():
        overlap = _iou(bounds, wanted)
        fitness = logits[picture, y, x, category].sigmoid().sqrt() * (overlap + 0.05) ** 4
        chosen = torch.zeros_like(fitness).scatter_(1, fitness.topk(_TAUGHT).indices, 1).bool()
        # A cell that two objects choose goes to the one that its box fits better.
        flat = (picture * height + y) * width + x
        best = overlap.new_zeros(logits.shape[:3].numel()).scatter_reduce_(
            0, flat[chosen], overlap[chosen], "amax"
        )
        chosen &= overlap >= best[flat]
        fitness = fitness * chosen
        quality = fitness / fitness.amax(1, keepdim=True).clamp(min=1e-9)
        quality = (quality * (overlap * chosen).amax(1, keepdim=True).clamp(min=0.2))[chosen]
        where = picture[chosen], y[chosen], x[chosen]
        target, weight = torch.zeros_like(logits), truth.is_known.to(logits.dtype, copy=True)
        target[(*where, category[chosen])] = quality
        weight[(*where, category[chosen])] = 1

    entropy = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    scoring = (entropy * weight * (logits.sigmoid() - target).abs()).sum()
    boxing = (generalized_box_iou_loss(bounds[chosen], wanted[chosen]) * quality).sum()
    return torch.div(scoring + _BOX_WEIGHT * boxing, quality.sum().clamp(min=8))


def _candidates(bounds: Tensor) -> Tensor:  # (N, 4) -> (N, 25, 2), cells as x and y
    steps = torch.arange(-_REACH, _REACH + 1, device=bounds.device, dtype=bounds.dtype)
    centre, size = (bounds[:, :2] + bounds[:, 2:]) / 2, bounds[:, 2:] - bounds[:, :2]
    spacing = (size / (10 * STRIDE)).clamp(min=1)
    return (centre[:, None] / STRIDE + torch.cartesian_prod(steps, steps) * spacing[:, None]).floor()


def _iou(a: Tensor, b: Tensor) -> Tensor:  # (..., 4), (..., 4) -> (...)
    shared = (a[..., 2:].minimum(b[..., 2:]) - a[..., :2].maximum(b[..., :2])).clamp(min=0).prod(-1)
    return shared / ((a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - shared)
