"""Guesses where objects that have no box may be, so that sentences keep clear of those places.

A stock detector misses most small objects, and it misses them where it has found others, however
faintly. So "the car nearest the bottom edge", among large cars, is far safer than "the topmost car".
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import Floats, bounds_of, overlaps
from rea.language.meaning import Colour
from rea.language.scene import Grade, Scene, Thing

_CELLS = 16  # A side of the grid of probes.
_SPREAD = 0.04  # How far from a found object its missed neighbours lie, as a share of the diagonal.
_HARD_SIZE = 30  # Pixels. Around smaller objects more are missed, around larger ones fewer.

# Missed objects to expect, fitted on drone images with true boxes.
_FAINT = 0.6  # At a faint detection, times its score.
_KIN, _OTHER = 0.06, 0.01  # Around a found object of the same category, and of another.
_ANYWHERE, _FAR = 0.3, 2.0  # Spread over the image, and over the top quarter of a slanted view.
_OVERLOOKED = 0.15  # The share of all these that people miss too, on an image that they call complete.
_TWIN, _PILLION = 0.15, 0.35  # Inside a box 18 pixels wide, and inside a rider's.

# The share of missed objects that a reader could take for each colour.
_COLOUR_SHARES = frozendict({Colour.WHITE: 0.5, Colour.DARK: 0.6, Colour.BLUE: 0.3, Colour.RED: 0.3})
_RARE_COLOUR = 0.1


def with_probes(scene: Scene) -> Scene:
    """Appends the faint detections and a grid, as things of no category, to see which a fact covers."""
    size = float(np.median([thing.box.size for thing in scene.things]))
    steps = (np.arange(_CELLS) + 0.5) / _CELLS
    grid = [Box(x * scene.width, y * scene.height, size, size) for y in steps for x in steps]
    probes = [Thing(None, box) for box in (*(thing.box for thing in scene.faint), *grid)]
    return replace(scene, things=[*scene.things, *probes])


def expected(scene: Scene, category_id: int) -> Floats:
    """The number of missed objects to expect at each thing of `with_probes(scene)`."""
    found = [thing for thing in scene.things if not thing.is_area]
    if any(thing.is_landmark and thing.category_id == category_id for thing in found):
        # Scenery is large and plain to see, and whoever boxes one crosswalk is asked to box the others.
        return np.zeros(len(scene.things) + len(scene.faint) + _CELLS**2)
    is_kin = np.array([category_id == thing.category_id or category_id in thing.resembles for thing in found])
    x, y, size = np.array([(thing.box.cx, thing.box.cy, thing.box.size) for thing in found]).T
    weight = np.where(is_kin, _KIN, _OTHER) * (_HARD_SIZE / size).clip(max=2)

    def spread(position: Floats, length: float) -> Floats:  # (cells, things), each column summing to 1
        steps = (np.arange(_CELLS) + 0.5) / _CELLS * length
        bell = np.exp(
            -0.5 * ((steps[:, None] - position) / (_SPREAD * np.hypot(scene.width, scene.height))) ** 2
        )
        return np.asarray(bell / (bell.sum(axis=0) + 1e-9))

    cells = (spread(y, scene.height) * weight) @ spread(x, scene.width).T + _ANYWHERE / _CELLS**2
    if category_id in scene.complete:
        return np.concatenate([np.zeros(len(scene.things) + len(scene.faint)), _OVERLOOKED * cells.ravel()])
    if not scene.top_down:  # The top of a slanted view is the distance, where nothing is found at all.
        cells[: _CELLS // 4] += _FAR / (_CELLS**2 // 4)
    faint = [_FAINT * thing.score * (category_id in thing.resembles) for thing in scene.faint]
    return np.concatenate([np.zeros(len(scene.things)), faint, cells.ravel()])


def hidden_twins(scene: Scene, people: Collection[int]) -> Floats:  # (things,)
    """The missed objects to expect in each box: more in small ones, and in a rider's, which may be two."""
    bounds = bounds_of([thing.box for thing in scene.things])
    twins = _TWIN * (18 / (bounds[:, 2:] - bounds[:, :2]).min(axis=1)).clip(max=2) ** 1.5
    mounts = [
        thing.box
        for thing in (*scene.things, *scene.faint)
        if thing.score > 0.2 and not thing.is_area and {thing.category_id, *thing.resembles} - {None, *people}
    ]
    for i, _, _ in overlaps([thing.box for thing in scene.things], mounts, 0.15):
        if scene.things[i].category_id in people:
            twins[i] = max(twins[i], _PILLION)
    return twins * [thing.category_id not in scene.complete for thing in scene.things]


def colour_share(scene: Scene, colour: Colour | None) -> Floats | float:
    """How much of `expected` is left once a sentence names this colour."""
    if colour is None:
        return 1
    faint = [thing.colours.get(colour, Grade.UNSURE) > Grade.CLEARLY_FALSE for thing in scene.faint]
    return np.concatenate(
        [np.zeros(len(scene.things)), faint, np.full(_CELLS**2, _COLOUR_SHARES.get(colour, _RARE_COLOUR))]
    )
