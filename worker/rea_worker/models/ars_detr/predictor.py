"""Pixels in, oriented boxes out. It owns the working scale, the tiles and their merging."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import batched

import numpy as np
import torch
from torch import Tensor

from rea.geometry.box import Box
from rea.language.colour import Pixels
from rea_worker.models.ars_detr.weights import ArsDetr
from rea_worker.models.device import Device
from rea_worker.models.interfaces import PADDING, REDUCTION, SMALLEST_WHEN_REDUCED, Found
from rea_worker.models.rotated import suppress
from rea_worker.pipeline.windows import Window, cut, owns, resized, tiles

_SHEET = 1024  # The backbone sees this much at once, and small tiles are then cut from its maps.
_BATCH_PIXELS = 1 << 20
_FAINTEST = 0.06
# Rotated IoU at which the weaker of two boxes goes. The paper's 0.1 loses cars and bicycles parked in rows.
_SAME_KIND, _ANY_KIND = 0.3, 0.6


class Predictor:
    is_oriented = True

    def __init__(self, model: ArsDetr, device: Device, name: str = "") -> None:
        self._recipe = recipe = model.recipe
        self.name, self.scale, self.reach = name, recipe.scale, recipe.crop
        self.thresholds = {key: recipe.thresholds.get(key, 0) for key in recipe.category_ids}
        self._network, self._device = device.hold(model.network).eval(), device

    def find(self, pixels: Pixels, checkpoint: Callable[[], None]) -> list[Found]:
        sizes = (self.scale, 0), (self.scale * REDUCTION, SMALLEST_WHEN_REDUCED)
        rows = torch.cat([*self._scan(pixels, scale, smallest, checkpoint) for scale, smallest in sizes])
        found = sorted(self._found(rows), key=lambda one: -one.score)
        found = [one for one in found if one.box.touches(*pixels.shape[1::-1])]
        return suppress(found, same_kind=_SAME_KIND, any_kind=_ANY_KIND)

    def glance(self, pixels: Pixels) -> list[Found]:
        rows = self._tiles(pixels)
        found = (replace(one, box=Box.from_bounds(*one.box.bounds)) for one in self._found(rows))
        middle = len(pixels) / 2
        return [
            o for o in found if abs(o.box.cx - middle) < o.box.w / 2 and abs(o.box.cy - middle) < o.box.h / 2
        ]

    def _scan(
        self, pixels: Pixels, scale: float, smallest: float, checkpoint: Callable[[], None]
    ) -> Iterator[Tensor]:
        working, overlap = resized(pixels, scale), self._recipe.overlap
        height, width = working.shape[:2]
        for sheet in tiles(width, height, size=max(_SHEET, self.reach), overlap=overlap):
            checkpoint()
            rows = self._tiles(cut(working, sheet))
            rows[:, :2] += torch.tensor(sheet[:2])
            is_mine = torch.from_numpy(owns(sheet, (width, height), overlap, rows[:, :2].numpy()))
            rows = rows[is_mine & (rows[:, 2] * rows[:, 3] >= smallest**2)]
            rows[:, :4] /= scale
            yield rows

    def _tiles(self, pixels: Pixels) -> Tensor:
        """Rows of a box in pixels, a score and a category's place (N, 7)."""
        side, overlap, strides = self.reach, self._recipe.overlap, self._recipe.design.strides[:-1]
        cell = strides[-1]
        height, width = (max(side, length + -length % cell) for length in pixels.shape[:2])
        padding = (0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0)
        in_cells = tiles(width // cell, height // cell, size=side // cell, overlap=-(-overlap // cell))
        windows: list[Window] = [(a * cell, b * cell, c * cell, d * cell) for a, b, c, d in in_cells]
        found: list[Tensor] = []
        with self._device.inference():
            maps = self._network.maps(
                self._device.pictures(np.pad(pixels, padding, constant_values=PADDING)[None])
            )
            for some in batched(windows, max(1, _BATCH_PIXELS // side**2), strict=False):
                parts = [
                    torch.cat([level[..., b // n : d // n, a // n : c // n] for a, b, c, d in some])
                    for level, n in zip(maps, strides, strict=True)
                ]
                output = self._network(parts)
                scores, kinds = output.scores.max(dim=-1, keepdim=True)
                found += torch.cat([output.layers[-1].oriented, scores, kinds], dim=-1).cpu().unbind()
        rows = []
        for window, own in zip(windows, found, strict=True):
            own = own * torch.tensor([side] * 4 + [1] * 3) + torch.tensor([*window[:2]] + [0] * 5)
            rows.append(own[torch.from_numpy(owns(window, (width, height), overlap, own[:, :2].numpy()))])
        return torch.cat(rows)

    def _found(self, rows: Tensor) -> list[Found]:
        kept = rows[(rows[:, 5] >= _FAINTEST) & (rows[:, 2:4] >= 2).all(dim=1)]
        return [
            Found(self._recipe.category_ids[int(kind)], Box(*box), score)
            for *box, score, kind in kept.tolist()
        ]
