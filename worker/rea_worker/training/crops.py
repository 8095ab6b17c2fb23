"""Batches of small, object-rich crops, with a map of where their background can be trusted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rea.geometry.overlap import Floats, bounds_of
from rea.language.colour import Pixels
from rea.training.examples import Example, Label
from rea_worker.models.device import Device
from rea_worker.models.generator.network import STRIDES
from rea_worker.models.interfaces import PADDING, REDUCTION, SMALLEST_WHEN_REDUCED
from rea_worker.models.truth import Truth
from rea_worker.models.weights import DetectorRecipe as Recipe
from rea_worker.pipeline.windows import Window, cut, resized, tiles

_PLATE, _PLATE_OVERLAP = 2560, 256
_MOST_PIXELS = 600e6  # Held in memory. Of a larger project, each round takes other images.
_ZOOM, _ASKEW = 1.35, 0.6
_RARE, _CROWDED = -0.4, -0.3  # Rare categories come up more often than their share, and crowded images less.
_TOO_SMALL = 9  # Pixels, on a reduced image.
_COMPASS = np.exp(2j * np.pi * np.arange(16) / 16).view(float).reshape(-1, 2)
_NEGATIVE, _IGNORED = 1, 2
_CELL = STRIDES[0]


@dataclass(frozen=True, slots=True)
class Plate:
    """An image, or a part of a large one, at the working scale. Categories go by place in the recipe."""

    pixels: Pixels
    complete: NDArray[np.bool_]  # (categories,)
    hulls: Floats  # (N, 16, 2): each mark's furthest point in every direction of the compass
    bounds: Floats  # (N, 4)
    corners: Floats  # (N, 4, 2), of each mark's own box
    categories: NDArray[np.intp]  # (N,)
    kinds: NDArray[np.intp]  # (N,): 0 for an object, or `_NEGATIVE`, or `_IGNORED`
    appeal: Floats  # (N,): how much each is worth centring a crop on
    has_shapes: bool  # Its objects' boxes are known at any angle.


def plates(examples: Sequence[Example], recipe: Recipe, read: Callable[[Example], Pixels]) -> Iterator[Plate]:
    held = 0.0
    for example in examples:
        pixels = read(example)
        for is_reduced in (False, True):
            for plate in _plates(example, pixels, recipe, is_reduced=is_reduced):
                yield plate
                if (held := held + plate.pixels.size / 3) > _MOST_PIXELS:
                    return


def _plates(example: Example, pixels: Pixels, recipe: Recipe, *, is_reduced: bool) -> Iterator[Plate]:
    place_of = {key: place for place, key in enumerate(recipe.category_ids)}
    scale = recipe.scale * (REDUCTION if is_reduced else 1)
    groups = (
        example.objects,
        example.negatives,
        [Label(recipe.category_ids[0], box) for box in example.ignored],
    )
    marks = [(x, kind) for kind, group in enumerate(groups) for x in group if x.category_id in place_of]
    hulls = np.array([_hull(label) for label, _ in marks]).reshape(-1, len(_COMPASS), 2) * scale
    categories, kinds = np.array([(place_of[x.category_id], kind) for x, kind in marks], int).reshape(-1, 2).T
    bounds, corners = _bounds(hulls), np.array([x.box.corners for x, _ in marks]).reshape(-1, 4, 2) * scale
    if is_reduced:
        kinds[_areas(bounds) < _TOO_SMALL**2] = _IGNORED
        suits = _areas(bounds) >= SMALLEST_WHEN_REDUCED**2
    else:
        suits = (bounds[:, 2:] - bounds[:, :2]).max(axis=1) <= 0.9 * recipe.crop
    appeal = np.where(suits, 1, 0.01) * (kinds != _IGNORED) * (0.6 if is_reduced else 1)
    has_shapes = all(label.outline or label.box.angle for label in example.objects)
    pixels, complete = resized(pixels, scale), np.isin(recipe.category_ids, [*example.complete])
    for window in tiles(pixels.shape[1], pixels.shape[0], size=_PLATE, overlap=_PLATE_OVERLAP):
        on = _touching(bounds, window)
        if complete.any() or appeal[on].any():
            shifted = hulls[on] - window[:2]
            details = (
                shifted,
                _bounds(shifted),
                corners[on] - window[:2],
                categories[on],
                kinds[on],
                appeal[on],
            )
            yield Plate(cut(pixels, window).copy(), complete, *details, has_shapes)


@dataclass(frozen=True, slots=True)
class Manner:
    visible: float  # Less of an object than this is neither taught nor background.
    around_an_object: float  # The share of crops. The rest fall anywhere on a complete image.
    tilt: float = 0  # Degrees by which oriented boxes may be turned even in images that have an up.
    turns_shapes: bool = False  # Images with no up turn by any angle, where shapes give the new boxes.


UPRIGHT = Manner(0.45, 0.85, turns_shapes=True)


class Crops:
    def __init__(
        self, plates: Sequence[Plate], recipe: Recipe, random: np.random.Generator, manner: Manner = UPRIGHT
    ) -> None:
        self._manner = manner
        self._side, self._may_turn, self._random = recipe.crop, recipe.may_turn, random
        self._complete = [plate for plate in plates if plate.complete.any()]
        self._ground_odds = _running_shares(np.sqrt([plate.pixels.size for plate in self._complete]))
        self._spots = [(plate, i) for plate in plates for i in range(len(plate.appeal))]
        weights = np.concatenate([plate.appeal * (1 + plate.appeal.sum()) ** _CROWDED for plate in plates])
        categories = np.concatenate([plate.categories for plate in plates])
        self._spot_odds = _running_shares(
            weights * (1 + np.bincount(categories, weights))[categories] ** _RARE
        )

    def batch(self, pixels: int, device: Device) -> tuple[Tensor, Truth]:
        count = max(2, round(pixels / self._side**2))
        pictures, objects, known = zip(*(self._crop() for _ in range(count)), strict=True)
        rows = torch.tensor(np.vstack(objects), dtype=torch.float32, device=device.place)
        owners = torch.tensor(np.repeat(range(count), [len(one) for one in objects]), device=device.place)
        is_known = torch.tensor(np.stack(known), device=device.place)
        truth = Truth(owners, rows[:, 0].long(), rows[:, 1:5], rows[:, 5:], is_known)
        return device.pictures(np.stack(pictures)), truth

    def _crop(self) -> tuple[Pixels, Floats, NDArray[np.bool_]]:
        side, random = self._side, self._random
        plate, linear, shift = self._view()
        # OpenCV puts a pixel's centre at its index, and we put its corner there.
        matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
        picture = cv2.warpAffine(plate.pixels, matrix, (side, side), borderValue=(PADDING,) * 3)
        gains = random.uniform(0.75, 1.25) * random.uniform(0.94, 1.06, 3)
        tones = (np.linspace(0, 1, 256)[:, None] ** random.uniform(0.8, 1.25) * gains * 255).clip(0, 255)
        picture = cv2.LUT(picture, tones.astype(np.uint8)[None])

        corners = (np.array([(0, 0), (0, side), (side, 0), (side, side)]) - shift) @ np.linalg.inv(linear).T
        near = _touching(plate.bounds, _bounds(corners))
        bounds = _bounds(plate.hulls[near] @ linear.T + shift)
        categories = plate.categories[near]
        kinds = plate.kinds[near]
        clipped = bounds.clip(0, side)
        visible = _areas(clipped) / (_areas(bounds) + 1e-9)
        known = np.tile(plate.complete, (side // _CELL, side // _CELL, 1))
        for i in np.flatnonzero((visible > 0) & (kinds != _IGNORED) & ~plate.complete[categories]):
            known[(*_cells(clipped[i]), categories[i])] = True
        is_taught = (kinds == 0) & (visible >= self._manner.visible)
        for i in np.flatnonzero((visible > 0) & (kinds != _NEGATIVE) & ~is_taught):
            known[(*_cells(clipped[i]), slice(None) if kinds[i] == _IGNORED else categories[i])] = False
        return (
            np.asarray(picture, dtype=np.uint8),
            np.column_stack([categories, clipped, _boxes(plate.corners[near] @ linear.T + shift)])[is_taught],
            known,
        )

    def _view(self) -> tuple[Plate, Floats, Floats]:
        """A plate, and the map from its pixels to a crop's: a matrix (2, 2), and then a shift."""
        side, random = self._side, self._random
        zoom = _ZOOM ** random.uniform(-1, 1)
        if self._complete and random.random() > self._manner.around_an_object:
            plate = self._complete[self._ground_odds.searchsorted(random.random())]
            centre = random.uniform(0, plate.pixels.shape[1::-1])
        else:
            plate, place = self._spots[self._spot_odds.searchsorted(random.random())]
            low, high = plate.bounds[place].reshape(2, 2)
            room = (side / zoom - (high - low)).clip(min=0) / 2
            centre = (low + high) / 2 + random.uniform(-room, room)
        turn = random.integers(4) * np.pi / 2 if self._may_turn else 0
        if self._manner.tilt and random.random() < _ASKEW:
            turn += np.deg2rad(random.uniform(-1, 1) * (45 if self._may_turn else self._manner.tilt))
        elif self._may_turn and self._manner.turns_shapes and plate.has_shapes and random.random() < _ASKEW:
            turn = random.uniform(0, 2 * np.pi)
        mirror = random.choice((-1, 1)), 1
        linear = zoom * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * mirror
        size = np.array(plate.pixels.shape[1::-1])
        margin = np.minimum(0.4 * side / zoom, size / 2)
        return plate, linear, side / 2 - linear @ centre.clip(margin, size - margin)


def _running_shares(weights: Floats) -> Floats:
    """For drawing by `searchsorted`, which is far quicker than `choice`."""
    return np.cumsum(weights / weights.sum())[:-1]


def _hull(label: Label) -> Floats:
    """An outline gives the shape, but the box that was accepted gives the extent."""
    points, (wanted,) = np.concatenate(label.outline or [label.box.corners]), bounds_of([label.box])
    low, size = points.min(axis=0), np.ptp(points, axis=0).clip(min=1e-3)
    points = (points - low) / size * (wanted[2:] - wanted[:2]) + wanted[:2]
    return np.asarray(points[(points @ _COMPASS.T).argmax(axis=0)])


def _bounds(hulls: Floats) -> Floats:  # (..., points, 2) -> (..., 4)
    return np.concatenate([hulls.min(axis=-2), hulls.max(axis=-2)], axis=-1)


def _boxes(corners: Floats) -> Floats:  # (N, 4, 2) -> (N, 5)
    along, across = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
    angles = np.rad2deg(np.arctan2(along[:, 1], along[:, 0]))
    return np.column_stack([corners.mean(axis=1), np.hypot(*along.T), np.hypot(*across.T), angles])


def _touching(bounds: Floats, window: Window | Floats) -> NDArray[np.bool_]:
    return np.asarray(((bounds[:, 2:] > window[:2]) & (bounds[:, :2] < window[2:])).all(axis=1))


def _areas(bounds: Floats) -> Floats:
    return np.asarray((bounds[:, 2:] - bounds[:, :2]).prod(axis=1))


def _cells(bounds: Floats) -> tuple[slice, slice]:
    left, top, right, bottom = (round(edge / _CELL) for edge in bounds.tolist())
    return slice(top, bottom), slice(left, right)
