"""Pixels and prompts in, masks out."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rea.geometry.overlap import Floats
from rea.language.colour import Pixels
from rea_worker.models.device import Device
from rea_worker.models.interfaces import Masks, Role
from rea_worker.models.sam.networks import Network, load_network

_PROMPTS_AT_ONCE = 32


class Sam:
    size = 448  # 28 tokens a side: whole attention windows of 14, with no padding.

    def __init__(self, network: Network, device: Device, decoder: nn.Module | None = None) -> None:
        self._network, self._device = network.eval().requires_grad_(False).to(device.place), device
        self.decoder: nn.Module = decoder or network.model.mask_decoder

    @classmethod
    def load(cls, path: Path, device: Device) -> Sam:
        return cls(load_network(path), device)

    def tuned(self, weights: Mapping[str, Tensor]) -> Sam:
        """The same encoder, with a decoder of its own."""
        decoder = copy.deepcopy(self.decoder)
        decoder.load_state_dict(weights)
        return Sam(self._network, self._device, decoder)

    def in_boxes(self, pixels: Pixels, bounds: Floats) -> Masks:
        with self._device.inference():
            corners = bounds.reshape(-1, 2, 2) / len(pixels)
            logits, _ = self.decode(self.encode(pixels), corners, [Role.TOP_LEFT, Role.BOTTOM_RIGHT])
        return _masks(logits[:, 0])

    def at_points(self, pixels: Pixels, points: Floats) -> tuple[Masks, Floats]:
        logits, quality = [], []
        with self._device.inference():
            features = self.encode(pixels)
            for chunk in np.split(points, range(_PROMPTS_AT_ONCE, len(points), _PROMPTS_AT_ONCE)):
                found, score = _rated(*self.decode(features, chunk[:, None] / len(pixels), [Role.ON]))
                logits.append(found[score > 0.5])
                quality.append(score[score > 0.5])
        return _masks(torch.cat(logits)), torch.cat(quality).cpu().double().numpy()

    def prompted(self, pixels: Pixels, points: Floats, roles: Sequence[Role]) -> tuple[Masks, Floats]:
        with self._device.inference():
            logits, quality = _rated(*self.decode(self.encode(pixels), points[None] / len(pixels), roles))
        return _masks(logits), quality.cpu().double().numpy()

    def encode(self, pixels: Pixels) -> list[Tensor]:
        return self._network.encode(torch.tensor(pixels, device=self._device.place))

    def decode(self, features: list[Tensor], shares: Floats, roles: Sequence[Role]) -> tuple[Tensor, Tensor]:
        """As the network's, for prompts whose points all have these roles."""
        points = torch.tensor(shares, dtype=torch.float32, device=self._device.place)
        return self._network.decode(self.decoder, features, points, torch.tensor(roles, device=points.device))


def _rated(logits: Tensor, quality: Tensor) -> tuple[Tensor, Tensor]:  # (P, M, ...) -> (P * M, ...)
    """A mask that hardly changes with its threshold has a real edge."""
    stability = (logits > 1).sum((2, 3)) / (logits > -1).sum((2, 3)).clamp(min=1)
    return logits.flatten(0, 1), (quality * stability).flatten()


def _masks(logits: Tensor) -> Masks:  # (N, S / 4, S / 4) -> (N, S, S)
    return (functional.interpolate(logits[:, None], scale_factor=4, mode="bilinear")[:, 0] > 0).cpu().numpy()
