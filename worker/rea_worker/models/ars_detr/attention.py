"""Deformable attention: each query reads a few points on every level, around a token or within a turned box.

Shapes: B tiles, Q queries, T tokens, M heads, L levels, P points, D width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from rea_worker.models.ars_detr.angles import turn
from rea_worker.models.detr import start_at

POINTS = 4


def sample(
    values: Tensor,  # (B, T, M, D / M)
    sides: Sequence[int],  # Of each level's square of tokens.
    places: Tensor,  # (B, Q, M, L, P, 2), from 0 to 1
    weights: Tensor,  # (B, Q, M, L, P)
) -> Tensor:  # (B, Q, D)
    maps = values.permute(0, 2, 3, 1).flatten(0, 1).split([side**2 for side in sides], dim=-1)
    grids = (2 * places - 1).transpose(1, 2).flatten(0, 1).unbind(2)  # L x (B M, Q, P, 2)
    read = [
        functional.grid_sample(level.unflatten(-1, (side, side)), grid, align_corners=False)
        for level, side, grid in zip(maps, sides, grids, strict=True)
    ]  # L x (B M, D / M, Q, P)
    shares = weights.transpose(1, 2).flatten(0, 1)[:, None].unbind(3)  # L x (B M, 1, Q, P)
    mixed = torch.stack([(points * share).sum(-1) for points, share in zip(read, shares, strict=True)]).sum(0)
    return mixed.view(len(values), -1, places.shape[1]).mT


def in_boxes(boxes: Tensor, offsets: Tensor) -> Tensor:  # (..., 5), (..., 2) -> (..., 2)
    """An offset of `POINTS` reaches the box's edge. The boxes must be folded."""
    return boxes[..., :2] + turn(offsets * boxes[..., 2:4] / (2 * POINTS), boxes[..., 4])


class DeformableAttention(nn.Module):
    def __init__(self, *, width: int, heads: int, levels: int) -> None:
        super().__init__()
        self.heads, self.levels = heads, levels
        self.offsets, self.weights = (nn.Linear(width, heads * levels * POINTS * n) for n in (2, 1))
        self.values, self.output = nn.Linear(width, width), nn.Linear(width, width)
        # Each head starts on a ray of its own, with its points spread from the centre to the edge.
        bearings = 2 * torch.pi * torch.arange(heads) / heads
        rays = torch.stack([bearings.cos(), bearings.sin()], dim=-1)
        rays = (rays / rays.abs().amax(dim=-1, keepdim=True))[:, None, None]
        start_at(
            self.offsets, (rays * torch.arange(1, POINTS + 1)[:, None]).expand(-1, levels, -1, -1).flatten()
        )
        start_at(self.weights)

    def forward(
        self,
        queries: Tensor,  # (B, Q, D)
        references: Tensor,  # (B, Q, 2), token centres; or (B, Q, 5), folded boxes
        tokens: Tensor,  # (B, T, D)
        sides: Sequence[int],
    ) -> Tensor:  # (B, Q, D)
        offsets = self.offsets(queries).float().unflatten(-1, (self.heads, self.levels, POINTS, 2))
        weights = (
            self.weights(queries).unflatten(-1, (self.heads, -1)).softmax(-1).unflatten(-1, (-1, POINTS))
        )
        references = references[:, :, None, None, None]
        if references.shape[-1] == 2:
            places = references + offsets / offsets.new_tensor(sides)[:, None, None]
        else:
            places = in_boxes(references, offsets)
        values = self.values(tokens).float().unflatten(-1, (self.heads, -1))
        return self.output(sample(values, sides, places, weights))  # type: ignore[no-any-return]
