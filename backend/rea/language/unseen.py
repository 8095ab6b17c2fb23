"""Guesses where objects that have no box may be, so that sentences keep clear of those places.

A stock detector misses most small objects, and it misses them where it has found others. So "the car
nearest the bottom edge", among large cars, is a far safer sentence than "the topmost car".
"""

from dataclasses import replace

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import Floats
from rea.language.meaning import Colour
from rea.language.scene import Scene, Thing

_CELLS = 20  # A side of the grid of probes.
_SPREAD = 0.06  # How far from a found object its missed neighbours lie, as a share of the diagonal.
_HARD_SIZE = 30  # Pixels. An object this small has about one missed neighbour; a smaller one, more.

# The share of missed objects that a reader could take for each colour.
COLOUR_SHARE = frozendict(
    {None: 1.0, Colour.WHITE: 0.5, Colour.BLACK: 0.6, Colour.BLUE: 0.25, Colour.RED: 0.2}
    | dict.fromkeys((Colour.YELLOW, Colour.GREEN), 0.15)
)


def with_probes(scene: Scene) -> Scene:
    """Appends a grid of things of no category. Facts about place then show which cells they cover."""
    size = float(np.median([thing.box.size for thing in scene.things]))
    steps = (np.arange(_CELLS) + 0.5) / _CELLS
    probes = [Thing(None, Box(x * scene.width, y * scene.height, size, size)) for y in steps for x in steps]
    return replace(scene, things=[*scene.things, *probes])


def expected(scene: Scene, category_id: int) -> Floats:  # (things and probes,)
    """The expected number of missed objects at each probe of `with_probes(scene)`; zero at the things."""
    cells = np.zeros((_CELLS, _CELLS))
    if category_id not in scene.complete:
        found = [thing for thing in scene.things if not thing.is_area]
        is_kin = np.array(
            [category_id == thing.category_id or category_id in thing.resembles for thing in found]
        )
        x, y, size = np.array([(thing.box.cx, thing.box.cy, thing.box.size) for thing in found]).T
        weight = np.where(is_kin, 0.3, 0.04) * (_HARD_SIZE / size).clip(max=2)

        def spread(position: Floats, length: float) -> Floats:  # (cells, things), each column summing to 1
            steps = (np.arange(_CELLS) + 0.5) / _CELLS * length
            bell = np.exp(
                -0.5 * ((steps[:, None] - position) / (_SPREAD * np.hypot(scene.width, scene.height))) ** 2
            )
            return np.asarray(bell / (bell.sum(axis=0) + 1e-9))

        cells = (spread(y, scene.height) * weight) @ spread(x, scene.width).T + 1.5 / _CELLS**2
    return np.concatenate([np.zeros(len(scene.things)), cells.ravel()])
