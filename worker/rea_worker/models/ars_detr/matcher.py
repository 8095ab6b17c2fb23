"""Which guess answers for which object. Shapes: B tiles, Q guesses, n objects at most."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional

from rea_worker.models.ars_detr import angles
from rea_worker.models.ars_detr.denoising import Targets
from rea_worker.models.ars_detr.design import Design
from rea_worker.models.ars_detr.network import Guesses
from rea_worker.models.detr import class_cost, overlap

CLASS_WEIGHT, L1_WEIGHT, GIOU_WEIGHT = 2, 2, 5
_TAUGHT = 5  # Tokens for each object, where proposals are taught densely.


@dataclass(frozen=True)
class Matches:
    tiles: Tensor  # (N,)
    guesses: Tensor  # (N,)
    objects: Tensor  # (N,)


def cost(guesses: Guesses, targets: Targets, labels: Tensor, design: Design) -> Tensor:  # (B, Q, n)
    """`labels` are the objects' angles (B, n, 180)."""
    boxes, wanted = guesses.boxes[:, :, None], targets.boxes[:, None, :, :4]
    entropy = (
        functional.softplus(guesses.angles).mean(-1, keepdim=True) - guesses.angles @ labels.mT / angles.BINS
    )
    return (
        CLASS_WEIGHT * class_cost(guesses.logits.take_along_dim(targets.categories[:, None], dim=2))
        + L1_WEIGHT * (boxes - wanted).abs().sum(-1)
        - GIOU_WEIGHT * overlap(boxes, wanted)[1]
        + design.angle_weight
        * entropy
        * (angles.sensitivity(targets.boxes)[:, None] if design.ar_matching else 1)
    )


@torch.no_grad()
def one_to_one(guesses: Guesses, targets: Targets, labels: Tensor, design: Design) -> Matches:
    costs, rows = cost(guesses, targets, labels, design).float().nan_to_num().cpu().numpy(), []
    for tile, count in enumerate(targets.is_real.sum(dim=1).tolist()):
        chosen, objects = linear_sum_assignment(costs[tile, :, :count])
        rows.append([np.full_like(chosen, tile), chosen, objects])
    return Matches(*torch.from_numpy(np.hstack(rows)).to(labels.device))


@torch.no_grad()
def one_to_many(proposals: Guesses, priors: Tensor, targets: Targets) -> tuple[Matches, Tensor]:
    """Each object is taught at the tokens on it that see it best. With their due scores (N,)."""
    wanted = targets.boxes[:, None]  # (B, 1, n, 5)
    reach = (wanted[..., 2:4] / 2).maximum(0.36 * priors[:, None, 2:])
    is_on = (angles.turn(priors[:, None, :2] - wanted[..., :2], -wanted[..., 4]).abs() < reach).all(dim=-1)
    fits = overlap(*aligned(proposals.boxes[:, :, None], wanted))[0]  # (B, T, n)
    scores = proposals.logits.sigmoid().take_along_dim(targets.categories[:, None], dim=2)
    fitness = scores.sqrt() * (fits + 0.05) ** 4 * (is_on & targets.is_real[:, None])
    is_chosen = (fitness >= fitness.topk(_TAUGHT, dim=1).values[:, -1:]) & (fitness > 0)
    is_chosen &= fits >= (fits * is_chosen).amax(dim=2, keepdim=True)  # A token serves one object.
    fitness = fitness * is_chosen
    best = (fits * is_chosen).amax(dim=1, keepdim=True).clamp(min=0.2)
    quality = best * fitness / fitness.amax(dim=1, keepdim=True).clamp(min=1e-12)
    return Matches(*is_chosen.nonzero().unbind(1)), quality[is_chosen]


def aligned(boxes: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:  # (..., 4), (..., 5) -> 2 x (..., 4)
    """Both as seen along the wanted box's axes, where a slip across a narrow object counts for what it is."""
    slip = angles.turn(boxes[..., :2] - wanted[..., :2], -wanted[..., 4])
    return torch.cat([wanted[..., :2] + slip, boxes[..., 2:].expand_as(slip)], dim=-1), wanted[..., :4]
