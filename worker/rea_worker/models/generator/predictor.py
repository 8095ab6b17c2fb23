"""Pixels in, boxes out. It owns the working scale, the tiles and the suppression."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import batched_nms, nms

from rea.geometry.box import Box
from rea.language.colour import Pixels
from rea_worker.models.device import Device
from rea_worker.models.folding import fold_batch_norms
from rea_worker.models.generator.network import Network, decode
from rea_worker.models.generator.weights import Recipe
from rea_worker.models.interfaces import Found
from rea_worker.pipeline.windows import cut, resized, tiles

_TILE, _OVERLAP = 2048, 256
_FAINTEST, _MOST_PER_TILE = 0.03, 12_000
_SAME_KIND, _ANY_KIND = 0.4, 0.75  # IoU at which the weaker of two boxes goes.
_MIRRORS = (), (1,), (0,), (0, 1)  # The axes that each pass flips.


class Predictor:
    def __init__(self, network: Network, recipe: Recipe, device: Device, name: str = "") -> None:
        self.name, self.scale, self.reach = name, recipe.scale, recipe.crop
        self.thresholds = {key: recipe.thresholds.get(key, 0) for key in recipe.category_ids}
        self._category_ids, self._device = recipe.category_ids, device
        # The time that a reduced image or bfloat16 saves goes on mirrored passes.
        affordable = int((1 if device.dtype == torch.float32 else 2) / recipe.scale**2)
        self._mirrors = _MIRRORS[: max(1, min(affordable, 4 if recipe.may_turn else 2))]
        fold_batch_norms(network := copy.deepcopy(network).eval())
        self._network = device.hold(network).to(device.dtype)

    def find(self, pixels: Pixels, checkpoint: Callable[[], None]) -> list[Found]:
        working = resized(pixels, self.scale)
        height, width = working.shape[:2]
        parts = []
        for window in tiles(width, height, size=_TILE, overlap=_OVERLAP):
            checkpoint()
            bounds, scores, kinds = self._peaks(cut(working, window), self._mirrors)
            bounds += torch.tensor(window[:2] * 2)
            # Near a seam, the neighbouring tile sees more of the object.
            margin = np.not_equal(window, (0, 0, width, height)) * [1, 1, -1, -1] * _OVERLAP * 0.45
            inner, centres = torch.tensor(window + margin), (bounds[:, :2] + bounds[:, 2:]) / 2
            is_mine = ((centres >= inner[:2]) & (centres <= inner[2:])).all(dim=1)
            parts.append((bounds[is_mine], scores[is_mine], kinds[is_mine]))
        bounds, scores, kinds = map(torch.cat, zip(*parts, strict=True))
        kept = batched_nms(bounds, scores, kinds, _SAME_KIND)
        kept = kept[nms(bounds[kept], scores[kept], _ANY_KIND)]
        stretch = torch.tensor([pixels.shape[1] / width, pixels.shape[0] / height] * 2)
        return self._found(bounds[kept] * stretch, scores[kept], kinds[kept], pixels)

    def glance(self, pixels: Pixels) -> list[Found]:
        return self._found(*self._peaks(pixels, _MIRRORS[:2]), pixels)

    def _found(self, bounds: Tensor, scores: Tensor, kinds: Tensor, pixels: Pixels) -> list[Found]:
        edges = bounds.double().numpy().clip(0, pixels.shape[1::-1] * 2).tolist()
        return [
            Found(self._category_ids[kind], Box.from_bounds(*edge), score)
            for edge, score, kind in zip(edges, scores.tolist(), kinds.tolist(), strict=True)
            if min(edge[2] - edge[0], edge[3] - edge[1]) >= 2
        ]

    def _peaks(self, pixels: Pixels, mirrors: tuple[tuple[int, ...], ...]) -> tuple[Tensor, Tensor, Tensor]:
        """Their bounds, scores and categories. Each box is the mean of those around its peak."""
        padding = (0, -pixels.shape[0] % 16), (0, -pixels.shape[1] % 16), (0, 0)
        padded = np.pad(pixels, padding, constant_values=114)
        passes = zip(*(self._maps(padded, axes) for axes in mirrors), strict=True)
        scores, codes = (torch.stack(maps).mean(0) for maps in passes)  # (h, w, C), (h, w, 4)
        around = functional.max_pool2d(scores[None].permute(0, 3, 1, 2), 3, 1, 1)[0].permute(1, 2, 0)
        peaks = ((scores == around) & (scores >= _FAINTEST)).nonzero()
        y, x, kind = peaks[scores[peaks.unbind(1)].topk(min(_MOST_PER_TILE, len(peaks))).indices].unbind(1)
        steps = torch.cartesian_prod(*[torch.arange(-1, 2)] * 2)  # (9, 2)
        xs = (x[:, None] + steps[:, 0]).clamp(0, scores.shape[1] - 1)
        ys = (y[:, None] + steps[:, 1]).clamp(0, scores.shape[0] - 1)
        weights = scores[ys, xs, kind[:, None]][..., None] ** 3  # (N, 9, 1)
        bounds = (decode(codes[ys, xs], torch.stack([xs, ys], dim=-1)) * weights).sum(1) / weights.sum(1)
        return bounds, scores[y, x, kind], kind

    def _maps(self, pixels: Pixels, axes: tuple[int, ...]) -> tuple[Tensor, Tensor]:
        with self._device.inference():
            logits, codes = self._network(self._device.pictures(np.flip(pixels, axes)[None]))
        signs = torch.tensor([-1 if 1 in axes else 1, -1 if 0 in axes else 1, 1, 1])
        return logits[0].float().sigmoid().cpu().flip(axes), codes[0].float().cpu().flip(axes) * signs
