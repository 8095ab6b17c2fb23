"""Task-aligned assignment: each object is taught at those of its cells that already see it best.

A cell's score is taught to be its box's overlap, so that the best box of an object also comes first.

Shapes: N objects in B pictures, each of which has L cells on all levels; C categories; K candidate cells.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from rea_worker.models.generator.network import STRIDES, decode
from rea_worker.models.truth import Truth

# Candidates are the 4 x 4 cells around the centre, on each level that suits the size.
_AROUND, _TAUGHT = (4, 7)
_SUITS = 3.2, 9  # An object's size in a level's cells. On more, one cell cannot be told from the next.
_BOX_WEIGHT = 2.5


def loss(levels: Sequence[tuple[Tensor, Tensor]], truth: Truth) -> Tensor:
    logits, codes = (
        torch.cat([m.flatten(1, 2) for m in maps], 1).float() for maps in zip(*levels, strict=True)
    )
    place, cells, strides, suits = _candidates(truth.bounds, [maps.shape[1:3] for maps, _ in levels])
    picture, category = (column[:, None].expand_as(place) for column in (truth.pictures, truth.categories))
    bounds = decode(codes[picture, place], cells, strides)
    wanted = truth.bounds[:, None].expand(*place.shape, 4)

    with torch.no_grad():
        overlap = _iou(bounds, wanted)  # (N, K)
        fitness = logits[picture, place, category].sigmoid().sqrt() * (overlap + 0.05) ** 4 * suits
        chosen = torch.zeros_like(fitness).scatter_(1, fitness.topk(_TAUGHT).indices, 1).bool() & suits
        # A cell that two objects choose goes to the one that its box fits better.
        flat = picture * logits.shape[1] + place
        best = overlap.new_zeros(logits.shape[:2].numel()).scatter_reduce_(
            0, flat[chosen], overlap[chosen], "amax"
        )
        chosen &= overlap >= best[flat]
        fitness = fitness * chosen
        quality = fitness / fitness.amax(1, keepdim=True).clamp(min=1e-12)
        quality = (quality * (overlap * chosen).amax(1, keepdim=True).clamp(min=0.2))[chosen]
        steps = (stride // STRIDES[0] for stride in STRIDES)
        weight = torch.cat(
            [truth.is_known[:, n // 2 :: n, n // 2 :: n].flatten(1, 2) for n in steps], 1
        ).float()
        target, where = torch.zeros_like(logits), (picture[chosen], place[chosen], category[chosen])
        target[where], weight[where] = quality, 1

    entropy = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")  # (B, L, C)
    scoring = (entropy * weight * (logits.sigmoid() - target).abs()).sum()
    boxing = (generalized_box_iou_loss(bounds[chosen], wanted[chosen]) * quality).sum()
    return torch.div(scoring + _BOX_WEIGHT * boxing, quality.sum().clamp(min=8))


def _candidates(bounds: Tensor, shapes: Sequence[Sequence[int]]) -> list[Tensor]:
    """Their places among the L (N, K), x and y (N, K, 2), strides (N, K, 1), and which suit (N, K)."""
    steps = torch.arange(_AROUND, device=bounds.device) - (_AROUND - 1) / 2
    centre = (bounds[:, :2] + bounds[:, 2:]) / 2
    size = (bounds[:, 2:] - bounds[:, :2]).prod(1, keepdim=True).sqrt()
    size = size.clamp(_SUITS[0] * STRIDES[0], _SUITS[1] * STRIDES[-1])
    levels, start = [], 0
    for stride, (height, width) in zip(STRIDES, shapes, strict=True):
        wished = (centre[:, None] / stride + torch.cartesian_prod(steps, steps)).floor()
        cells = wished.clamp(min=0).minimum(bounds.new_tensor([width - 1, height - 1]))
        suits = (cells == wished).all(-1) & (size >= _SUITS[0] * stride) & (size <= _SUITS[1] * stride)
        place = start + (cells[..., 1] * width + cells[..., 0]).long()
        levels.append((place, cells, torch.full_like(cells[..., :1], stride), suits))
        start += height * width
    return [torch.cat(parts, dim=1) for parts in zip(*levels, strict=True)]


def _iou(a: Tensor, b: Tensor) -> Tensor:  # (..., 4), (..., 4) -> (...)
    shared = (a[..., 2:].minimum(b[..., 2:]) - a[..., :2].maximum(b[..., :2])).clamp(min=0).prod(-1)
    return shared / ((a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - shared)
