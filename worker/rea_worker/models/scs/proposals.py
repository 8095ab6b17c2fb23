"""The small preset's view of an image: a detector's likely boxes, and what is known of each and each pair.

Shapes: N boxes, C categories.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rea.geometry.overlap import Floats, bounds_of
from rea.language.colour import Colourimeter, Pixels
from rea.language.meaning import Colour
from rea_worker.models.interfaces import Found
from rea_worker.pipeline.windows import Lens, scaled, square_around

MOST, THUMBNAIL = 108, 12  # Tokens, and the side of the two pictures that each has.
TRAITS, RELATIONS = 42 + len(Colour), 16
_KEPT, _FAINTEST = 400, 0.1
_SURROUNDINGS = 4  # Times the box.
_POINTS = np.array([(x, y) for x in (0, 0.5, 1) for y in (0, 0.5, 1)])


@dataclass(frozen=True)
class Proposals:
    """The likeliest targets come first."""

    size: tuple[int, int]
    bounds: Floats  # (N, 4)
    scores: Floats  # (N,)
    kinds: NDArray[np.intp]  # (N,), places among the detector's categories
    colours: Floats  # (N, colours), grades
    pictures: Pixels  # (N, THUMBNAIL, THUMBNAIL, 6): of the box, and of its surroundings

    @classmethod
    def of(cls, pixels: Pixels, found: Sequence[Found], category_ids: Sequence[int]) -> Self:
        likely = (one for one in found if one.score >= _FAINTEST)
        found = sorted(likely, key=lambda one: -one.score * min(one.box.size, 48))[:_KEPT]
        meter = Colourimeter(pixels)
        grades = (meter.measure(one.box) for one in found)
        pictures = [
            np.dstack(
                [scaled(pixels, square_around(one.box, times=n), THUMBNAIL) for n in (1, _SURROUNDINGS)]
            )
            for one in found
        ]
        return cls(
            (pixels.shape[1], pixels.shape[0]),
            bounds_of([one.box for one in found]),
            np.array([one.score for one in found]),
            np.array([category_ids.index(one.category_id) for one in found], dtype=np.intp),
            np.array([[own.get(colour, 0) for colour in Colour] for own in grades], float).reshape(
                -1, len(Colour)
            ),
            np.array(pictures, dtype=np.uint8).reshape(-1, THUMBNAIL, THUMBNAIL, 6),
        )

    def through(self, lens: Lens) -> Proposals:
        bounds, is_inside = lens.bounds(self.bounds)
        kept = np.flatnonzero(is_inside)[:MOST]
        pictures = np.flip(self.pictures[kept], tuple(axis + 1 for axis in lens.axes))
        return Proposals(
            lens.size, bounds[kept], self.scores[kept], self.kinds[kept], self.colours[kept], pictures
        )

    @property
    def boxes(self) -> Floats:  # (N, 4): centres and sides, in shares of the image's long side
        low, high = self.bounds[:, :2], self.bounds[:, 2:]
        return np.hstack([(low + high) / 2, high - low]) / max(self.size)

    def traits(self) -> Floats:  # (N, TRAITS), each of about unit size
        extent = np.array(self.size) / max(self.size)
        centres, sides = self.boxes[:, :2], self.boxes[:, 2:]
        place, edges = centres / extent, self.bounds / np.tile(self.size, 2)
        waves = np.pi * np.hstack([place * n for n in (1, 2, 4)])
        to_points = np.linalg.norm(centres[:, None] - _POINTS * extent, axis=2)
        return np.column_stack(
            [
                8 * (self.scores - 0.4),
                np.log(self.scores) + 1,
                np.log(sides * max(self.size) / 32),
                np.log(sides * 32),
                4 * (place - 0.5),
                np.sin(waves),
                np.cos(waves),
                np.log(np.abs(edges - [0, 0, 1, 1]) + 0.02) + 1,
                np.log(to_points + 0.03) + 1,
                np.tanh(20 * (np.hstack([place - cut for cut in (1 / 3, 1 / 2, 2 / 3)]))),
                np.full((len(place), 3), [*extent, np.log(len(place) + 1) / 3]),
                self.colours / 1.5,
            ]
        )

    def relations(self) -> Floats:  # (N, N, RELATIONS): how the box of each row lies to that of each column
        centres, sides = self.boxes[:, :2].astype(np.float32), self.boxes[:, 2:].astype(np.float32)
        sizes = np.sqrt(sides.prod(axis=1))
        apart, reach = centres[:, None] - centres, (sides[:, None] + sides) / 2
        distance = np.hypot(*apart.T).T + 1e-4
        gap = np.hypot(*(np.abs(apart) - reach).clip(min=0).T).T / np.maximum(sizes[:, None], sizes)
        bearing, closeness = apart / distance[..., None], np.exp(-gap[..., None] / [0.4, 1, 3])
        sideways = np.dstack([bearing, -bearing]).clip(min=0) ** 2
        features = [
            np.log(distance + 0.005) + 2,
            closeness,
            sideways,
            sideways * closeness[..., 1:2],
            np.tanh(2 * apart / reach),
            np.tanh(4 * np.log(sizes[:, None] / sizes)),
        ]
        is_self = np.eye(len(sizes))
        return np.dstack([np.dstack(features) * (1 - is_self[..., None]), is_self])
