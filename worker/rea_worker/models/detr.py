"""What ARS-DETR and SCS both take from DETR. A box here is (cx, cy, w, h), as shares of the input's side."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

RARE = -4.595  # The logit of 0.01, at which every score starts.


def sine_code(values: Tensor, width: int) -> Tensor:  # (..., K), from 0 to 1 -> (..., K * width)
    periods = 10000 ** (torch.arange(0, width, 2, device=values.device) / width)
    phases = 2 * torch.pi * values[..., None].float() / periods
    return torch.cat([phases.sin(), phases.cos()], dim=-1).flatten(-2)


def cell_centres(height: int, width: int, device: torch.device) -> Tensor:  # (height * width, 2), row by row
    rows, columns = ((torch.arange(count, device=device) + 0.5) / count for count in (height, width))
    return torch.cartesian_prod(rows, columns).flip(1)


def perceptron(*widths: int, dropout: float = 0) -> nn.Sequential:
    layers: list[nn.Module] = [nn.Linear(widths[0], widths[1])]
    for inputs, outputs in pairwise(widths[1:]):
        layers += [nn.ReLU(), nn.Dropout(dropout), nn.Linear(inputs, outputs)]
    return nn.Sequential(*layers)


def start_at(layer: nn.Module, bias: float | Tensor = 0) -> None:
    """Makes a linear layer give `bias`, whatever its input."""
    with torch.no_grad():
        layer.get_parameter("weight").zero_()
        layer.get_parameter("bias").copy_(torch.as_tensor(bias))


def class_cost(logits: Tensor) -> Tensor:
    """What the focal loss would gain by calling each of these right."""
    chances = logits.sigmoid()
    if_right = 0.25 * (1 - chances) ** 2 * functional.softplus(-logits)
    return if_right - 0.75 * chances**2 * functional.softplus(logits)


def overlap(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:  # (..., 4), (..., 4) -> (...), (...)
    """IoU and generalised IoU. Unlike torchvision's, the two sides broadcast."""
    (a_low, a_high), (b_low, b_high) = (
        (x[..., :2] - x[..., 2:4] / 2, x[..., :2] + x[..., 2:4] / 2) for x in (a, b)
    )
    shared = _area((a_high.minimum(b_high) - a_low.maximum(b_low)).clamp(min=0))
    union = _area(a[..., 2:4]) + _area(b[..., 2:4]) - shared + 1e-12
    hull = _area(a_high.maximum(b_high) - a_low.minimum(b_low)) + 1e-12
    return shared / union, shared / union - 1 + union / hull


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]  # `prod` has a far slower gradient.
