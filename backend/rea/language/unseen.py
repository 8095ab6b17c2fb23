"""Guesses where objects that have no box may be, so that sentences keep clear of those places.

A stock detector misses most small objects, and it misses them where it has found others, however
faintly. So "the car nearest the bottom edge", among large cars, is far safer than "the topmost car".
"""

from dataclasses import replace

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import Floats
from rea.language.meaning import Colour
from rea.language.scene import Grade, Scene, Thing

_CELLS = 16  # A side of the grid of probes.
_SPREAD = 0.04  # How far from a found object its missed neighbours lie, as a share of the diagonal.
_HARD_SIZE = 30  # Pixels. Around smaller objects more are missed, around larger ones fewer.

# Missed objects to expect: for a faint detection, times its score; around a found object of the same
# category, or of another; and anywhere on the image.
_FAINT, _KIN, _OTHER, _ANYWHERE = 0.3, 0.03, 0.002, 0.1

# The share of missed objects that a reader could take for each colour.
_COLOUR_SHARES = frozendict({Colour.WHITE: 0.5, Colour.DARK: 0.6, Colour.BLUE: 0.2, Colour.RED: 0.2})
_RARE_COLOUR = 0.1


def with_probes(scene: Scene) -> Scene:
    """Appends the faint detections and a grid, as things of no category. A fact then shows which it covers."""
    size = float(np.median([thing.box.size for thing in scene.things]))
    steps = (np.arange(_CELLS) + 0.5) / _CELLS
    grid = [Box(x * scene.width, y * scene.height, size, size) for y in steps for x in steps]
    probes = [Thing(None, box) for box in (*(thing.box for thing in scene.faint), *grid)]
    return replace(scene, things=[*scene.things, *probes])


def expected(scene: Scene, category_id: int) -> Floats:
    """The number of missed objects to expect at each thing of `with_probes(scene)`."""
    if category_id in scene.complete:
        return np.zeros(len(scene.things) + len(scene.faint) + _CELLS**2)
    found = [thing for thing in scene.things if not thing.is_area]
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
    faint = [_FAINT * thing.score * (category_id in thing.resembles) for thing in scene.faint]
    return np.concatenate([np.zeros(len(scene.things)), faint, cells.ravel()])


def at_arms_length(target: Thing) -> float:
    """The missed objects to expect right beside a target: the smaller it is, the likelier a hidden twin."""
    return 0.1 * min(2, 18 / min(target.box.w, target.box.h)) ** 1.5


def colour_share(scene: Scene, colour: Colour | None) -> Floats | float:
    """How much of `expected` is left once a sentence names this colour."""
    if colour is None:
        return 1
    faint = [thing.colours.get(colour, Grade.UNSURE) > Grade.CLEARLY_FALSE for thing in scene.faint]
    return np.concatenate(
        [np.zeros(len(scene.things)), faint, np.full(_CELLS**2, _COLOUR_SHARES.get(colour, _RARE_COLOUR))]
    )
