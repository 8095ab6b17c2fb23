"""Teaches a decoder from boxes, and from outlines where there are some.

Shapes: P prompts give M masks each, of s x s cells. Bounds are shares of the side.
"""

import torch
from torch import Tensor
from torch.nn import functional

_LOSERS = 0.2  # The best of an ambiguous prompt's masks is taught in full, and the others this much.


def loss(logits: Tensor, quality: Tensor, bounds: Tensor, masks: Tensor, trust: Tensor) -> Tensor:
    """`bounds` (P, 4) are true. `masks` (P, s, s) may be guesses, and count by their `trust` (P,)."""
    chances, spans = logits.sigmoid(), _spans(bounds, logits.shape[-1])[:, None]
    misses = _dice(_shadows(chances), spans).mean(-1)  # (P, M)
    misses = misses + trust[:, None] * _dice(chances.flatten(2), masks.flatten(1)[:, None])
    rating = functional.mse_loss(quality, agreement(logits.detach(), bounds, masks, trust))
    return misses.amin(1).mean() + _LOSERS * misses.mean() + 2 * rating


def agreement(logits: Tensor, bounds: Tensor, masks: Tensor, trust: Tensor) -> Tensor:  # (P, M)
    """IoU: of the masks where they are true, and else of the boxes."""
    found = (logits > 0).float()
    of_boxes = _iou(_shadows(found), _spans(bounds, logits.shape[-1])[:, None]).prod(-1)
    return torch.where(trust[:, None] == 1, _iou(found.flatten(2), masks.flatten(1)[:, None]), of_boxes)


def _shadows(masks: Tensor) -> Tensor:  # (..., s, s) -> (..., 2, s), on the x axis and on the y axis
    return torch.stack([masks.amax(-2), masks.amax(-1)], dim=-2)


def _spans(bounds: Tensor, side: int) -> Tensor:  # (P, 4) -> (P, 2, s), how much of each cell is covered
    cells, edges = torch.arange(side, device=bounds.device), bounds[..., None] * side
    return (edges[:, 2:].minimum(cells + 1) - edges[:, :2].maximum(cells)).clamp(min=0)


def _dice(a: Tensor, b: Tensor) -> Tensor:
    return 1 - 2 * (a * b).sum(-1) / ((a * a).sum(-1) + (b * b).sum(-1) + 1e-6)


def _iou(a: Tensor, b: Tensor) -> Tensor:
    return a.minimum(b).sum(-1) / (a.maximum(b).sum(-1) + 1e-6)
