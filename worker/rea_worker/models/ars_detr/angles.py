"""Angles as classes. A box is (cx, cy, w, h, a): w the long side, a its direction in [-90, 90), clockwise."""

import torch
from torch import Tensor

BINS = 180
_CSL_SIGMA = 6


def canonical(boxes: Tensor) -> Tensor:  # (..., 5) -> (..., 5)
    """One notation for each shape. A square's angle lies in [-45, 45)."""
    cx, cy, w, h, angle = boxes.unbind(-1)
    angle, long, short = angle.round(decimals=7) + 90 * (w < h), w.maximum(h), w.minimum(h)
    period = torch.where(long - short <= 1e-6 * long, 90, 180)
    return torch.stack([cx, cy, long, short, (angle + period / 2) % period - period / 2], dim=-1)


def fold(boxes: Tensor) -> Tensor:  # (..., 5) -> (..., 5)
    """The same rectangle with an angle in [-45, 45), so that it stays put when w and h trade places."""
    sides, angle = boxes[..., 2:4], boxes[..., 4:]
    sides = torch.where((angle >= 45) | (angle < -45), sides.flip(-1), sides)
    return torch.cat([boxes[..., :2], sides, (angle + 45) % 90 - 45], dim=-1)


def turn(offsets: Tensor, degrees: Tensor) -> Tensor:  # (..., 2), (...) -> (..., 2)
    (x, y), cos, sin = offsets.unbind(-1), degrees.deg2rad().cos(), degrees.deg2rad().sin()
    return torch.stack([x * cos - y * sin, x * sin + y * cos], dim=-1)


def skew_iou(ratio: Tensor, degrees: Tensor) -> Tensor:
    """Of a `ratio` x 1 rectangle and its copy, turned about the centre."""
    d = (degrees % 180).minimum(180 - degrees % 180).deg2rad()
    t = (d / 2).tan()
    octagon = ratio - d.tan() / 4 * ((1 - ratio * t) ** 2 + (ratio - t) ** 2)
    shared = torch.where(d >= 2 * (1 / ratio).atan() - 1e-9, 1 / d.sin(), octagon)
    return shared / (2 * ratio - shared)


def labels(boxes: Tensor, *, ar_csl: bool = True) -> Tensor:  # (..., 5) -> (..., BINS), in float64 on the CPU
    """AR-CSL: how well each angle would do for a box of this shape. Plain CSL has one bell for all shapes."""
    boxes = boxes.cpu().double()
    away = torch.arange(BINS) - (boxes[..., 4:] + 90 + 1e-4).floor()
    if not ar_csl:
        return (-0.5 * (((away + 90) % BINS - 90) / _CSL_SIGMA) ** 2).exp()
    fits = skew_iou(boxes[..., 2:3] / boxes[..., 3:4], away)
    worst = fits.amin(dim=-1, keepdim=True)
    return (fits - worst) / (1 - worst)


def decode(logits: Tensor) -> Tensor:  # (..., BINS) -> (...)
    return logits.argmax(dim=-1) + 0.5 - 90


def sensitivity(boxes: Tensor) -> Tensor:  # (..., 5) -> (...)
    """The paper's rho: 1 for a square, and nearly 2 for a needle, to which its angle matters most."""
    return 2 * boxes[..., 2] / (boxes[..., 2] + boxes[..., 3])
