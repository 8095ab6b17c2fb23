"""Pixels in, boxes out. It owns the working scale, the tiles and the suppression."""

import copy
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import batched_nms, nms

from rea.geometry.box import Box
from rea.language.colour import Pixels
from rea_worker.models.device import Device
from rea_worker.models.folding import fold_batch_norms
from rea_worker.models.generator.network import STRIDES, Network, decode
from rea_worker.models.generator.weights import Recipe
from rea_worker.models.interfaces import PADDING, REDUCTION, SMALLEST_WHEN_REDUCED, Found
from rea_worker.pipeline.windows import cut, owns, resized, tiles

_TILE, _OVERLAP = 2048, 256
_FAINTEST, _MOST_PER_LEVEL = 0.03, 8000
_SAME_KIND, _ANY_KIND = 0.4, 0.75  # IoU at which the weaker of two boxes goes.
_MIRRORS = (), (1,), (0,), (0, 1)  # The axes that each pass flips.


class Predictor:
    is_oriented = False

    def __init__(self, network: Network, recipe: Recipe, device: Device, name: str = "") -> None:
        self.name, self.scale, self.reach = name, recipe.scale, recipe.crop + 32
        self.thresholds = {key: recipe.thresholds.get(key, 0) for key in recipe.category_ids}
        self._category_ids, self._device = recipe.category_ids, device
        # The time that a reduced image or bfloat16 saves goes on mirrored passes.
        affordable = int((1 if device.dtype == torch.float32 else 1.9) / recipe.scale**2)
        self._mirrors = _MIRRORS[: max(1, min(affordable, 4 if recipe.may_turn else 2))]
        fold_batch_norms(network := copy.deepcopy(network).eval())
        self._network = device.hold(network).to(device.dtype)

    def find(self, pixels: Pixels, checkpoint: Callable[[], None]) -> list[Found]:
        sizes = (self.scale, 0), (self.scale * REDUCTION, SMALLEST_WHEN_REDUCED)
        parts = [*self._scan(pixels, scale, smallest, checkpoint) for scale, smallest in sizes]
        bounds, scores, kinds = map(torch.cat, zip(*parts, strict=True))
        kept = batched_nms(bounds, scores, kinds, _SAME_KIND)
        kept = kept[nms(bounds[kept], scores[kept], _ANY_KIND)]
        return self._found(bounds[kept], scores[kept], kinds[kept], pixels)

    def glance(self, pixels: Pixels) -> list[Found]:
        levels = zip(self._maps(pixels, ()), STRIDES, strict=True)
        bounds, scores = map(torch.cat, zip(*(_cells(maps, stride) for maps, stride in levels), strict=True))
        scores, kinds = scores.max(dim=1)
        is_around = ((bounds[:, :2] < len(pixels) / 2) & (bounds[:, 2:] > len(pixels) / 2)).all(dim=1)
        kept = is_around & (scores >= _FAINTEST / 4)
        return self._found(bounds[kept], scores[kept], kinds[kept], pixels)

    def _scan(
        self, pixels: Pixels, scale: float, smallest: float, checkpoint: Callable[[], None]
    ) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Each tile's peaks, in the image's own pixels."""
        working = resized(pixels, scale)
        height, width = working.shape[:2]
        stretch = torch.tensor([pixels.shape[1] / width, pixels.shape[0] / height] * 2)
        for window in tiles(width, height, size=_TILE, overlap=_OVERLAP):
            checkpoint()
            bounds, scores, kinds = self._peaks(cut(working, window), self._mirrors)
            bounds += torch.tensor(window[:2] * 2)
            centres = (bounds[:, :2] + bounds[:, 2:]).numpy() / 2
            is_mine = torch.from_numpy(owns(window, (width, height), _OVERLAP, centres))
            is_mine &= (bounds[:, 2:] - bounds[:, :2]).prod(dim=1) >= smallest**2
            yield bounds[is_mine] * stretch, scores[is_mine], kinds[is_mine]

    def _found(self, bounds: Tensor, scores: Tensor, kinds: Tensor, pixels: Pixels) -> list[Found]:
        edges = bounds.double().numpy().clip(0, pixels.shape[1::-1] * 2).tolist()
        return [
            Found(self._category_ids[kind], Box.from_bounds(*edge), score)
            for edge, score, kind in zip(edges, scores.tolist(), kinds.tolist(), strict=True)
            if min(edge[2] - edge[0], edge[3] - edge[1]) >= 2
        ]

    def _peaks(self, pixels: Pixels, mirrors: tuple[tuple[int, ...], ...]) -> tuple[Tensor, Tensor, Tensor]:
        padding = (0, -pixels.shape[0] % STRIDES[-1]), (0, -pixels.shape[1] % STRIDES[-1]), (0, 0)
        padded = np.pad(pixels, padding, constant_values=PADDING)
        by_level = zip(*(self._maps(padded, axes) for axes in mirrors), strict=True)
        found = (
            _peaks(torch.stack(maps).mean(0), stride) for maps, stride in zip(by_level, STRIDES, strict=True)
        )
        bounds, scores, kinds = map(torch.cat, zip(*found, strict=True))
        return bounds, scores, kinds

    def _maps(self, pixels: Pixels, axes: tuple[int, ...]) -> list[Tensor]:
        """Each level's (h, w, 4 + C): codes and scores, mirrored back."""
        with self._device.inference():
            levels = self._network(self._device.pictures(np.flip(pixels, axes)[None]))
        signs = torch.tensor([-1 if 1 in axes else 1, -1 if 0 in axes else 1, 1, 1])
        return [
            torch.cat([codes[0].float().cpu() * signs, logits[0].float().sigmoid().cpu()], dim=-1).flip(axes)
            for logits, codes in levels
        ]


def _cells(maps: Tensor, stride: int) -> tuple[Tensor, Tensor]:  # (h, w, 4 + C) -> (h * w, 4), (h * w, C)
    rows = maps.flatten(0, 1)
    cells = torch.cartesian_prod(*map(torch.arange, maps.shape[:2])).flip(1)
    return decode(rows[:, :4], cells, stride), rows[:, 4:]


def _peaks(maps: Tensor, stride: int) -> tuple[Tensor, Tensor, Tensor]:
    """Their bounds, scores and categories. Each box is the mean of those around its peak."""
    codes, scores = maps[..., :4], maps[..., 4:]
    around = functional.max_pool2d(scores[None].permute(0, 3, 1, 2), 3, 1, 1)[0].permute(1, 2, 0)
    peaks = ((scores == around) & (scores >= _FAINTEST)).nonzero()
    y, x, kind = peaks[scores[peaks.unbind(1)].topk(min(_MOST_PER_LEVEL, len(peaks))).indices].unbind(1)
    steps = torch.cartesian_prod(*[torch.arange(-1, 2)] * 2)  # (9, 2)
    xs = (x[:, None] + steps[:, 0]).clamp(0, scores.shape[1] - 1)
    ys = (y[:, None] + steps[:, 1]).clamp(0, scores.shape[0] - 1)
    weights = scores[ys, xs, kind[:, None]][..., None] ** 3  # (N, 9, 1)
    bounds = (decode(codes[ys, xs], torch.stack([xs, ys], dim=-1), stride) * weights).sum(1) / weights.sum(1)
    return bounds, scores[y, x, kind], kind
