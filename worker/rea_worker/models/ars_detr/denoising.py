"""Noisy copies of the true boxes, as further queries whose answers need no matching.

Shapes: B tiles with at most n objects each; S slots, which are G groups of n positives and then n negatives.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

_CLASS_NOISE, _EDGE_NOISE, _ANGLE_NOISE = 0.25, 0.2, 3.6  # A chance, a share of a side, and degrees.


@dataclass(frozen=True)
class Targets:
    boxes: Tensor  # (B, n, 5), canonical, in shares of the tile
    categories: Tensor  # (B, n)
    is_real: Tensor  # (B, n). The rest is padding.
    is_known: Tensor  # (B, h, w, C): whether anything unlisted in a cell is background


@dataclass(frozen=True)
class Slots:
    boxes: Tensor  # (B, S, 5)
    categories: Tensor  # (B, S)
    is_real: Tensor  # (B, S)
    objects: Tensor  # (S,): the one that each copies
    is_positive: Tensor  # (S,)
    groups: Tensor  # (S,)

    def hidden(self, queries: int) -> Tensor:  # (B, S + Q, S + Q)
        """A slot would give the answer away, so only its own group sees it."""
        groups = torch.cat([self.groups, self.groups.new_full([queries], -1)])
        is_unused = torch.cat([~self.is_real, self.is_real.new_zeros(len(self.is_real), queries)], dim=1)
        return ((groups[:, None] != groups) & (groups >= 0)) | is_unused[:, None]


def noisy(targets: Targets, *, wanted: int) -> Slots:
    """`wanted` is about how many positives each tile gets. There must be room for an object."""
    count, categories = targets.boxes.shape[1], targets.is_known.shape[-1]
    slots = torch.arange(2 * count * max(1, wanted // count), device=targets.boxes.device)
    objects, is_positive = slots % count, slots // count % 2 == 0
    boxes, kinds = targets.boxes[:, objects], targets.categories[:, objects]
    kinds = torch.where(
        torch.rand_like(boxes[..., 0]) < _CLASS_NOISE, torch.randint_like(kinds, categories), kinds
    )

    noise, is_negative = 2 * torch.rand_like(boxes) - 1, ~is_positive[:, None]
    edges = (
        (noise[..., :4] + noise[..., :4].sign() * is_negative) * _EDGE_NOISE * boxes[..., 2:4].repeat(1, 1, 2)
    )
    centres = boxes[..., :2] + (edges[..., :2] + edges[..., 2:]) / 2
    sides = boxes[..., 2:4] + edges[..., 2:] - edges[..., :2]
    angles = (boxes[..., 4:] + noise[..., 4:] * _ANGLE_NOISE * (1 + is_negative) + 90) % 180 - 90
    boxes = torch.cat([centres.clamp(0, 1), sides.clamp(1e-3, 1), angles], dim=-1)
    return Slots(boxes, kinds, targets.is_real[:, objects], objects, is_positive, slots // (2 * count))
