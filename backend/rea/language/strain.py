"""How hard a true sentence is on its reader. In blind readings, these are what make readers miss."""

from math import hypot, log2

import numpy as np

from rea.geometry.box import Box
from rea.geometry.overlap import Floats, bounds_of, shared_areas, touching
from rea.language.scene import Scene

MOST = 2.0  # Past this a sentence is a puzzle, and is drafted only for a box that a person has just drawn.

# An object is plain to see from this many pixels, and share of the diagonal.
_PLAIN_SIZE, _PLAIN_SHARE = (28, 0.018)
_LARGEST_VIEW = 2600  # The diagonal of the most pixels that a reader takes in at once.
_CLEAR_LEAD = 0.07  # Of a superlative over its runner-up, as a share of the diagonal.


def to_see(scene: Scene) -> Floats:  # (things,)
    """Small objects are hard to see, and so are those that others hide or that the border cuts."""
    bounds = bounds_of([thing.box for thing in scene.things])
    sides = bounds[:, 2:] - bounds[:, :2]
    i, j = touching(bounds, bounds)
    is_object = np.array([thing.id is not None and not thing.is_area for thing in scene.things], dtype=bool)
    # A far larger box, such as a field's, lies under it.
    is_over = (i != j) & is_object[j] & (sides[j].prod(axis=1) < 9 * sides[i].prod(axis=1))
    covered = np.bincount(i, shared_areas(bounds[i], bounds[j]) * is_over, len(bounds)) / sides.prod(axis=1)
    is_cut = ((bounds[:, :2] < 2) | (bounds[:, 2:] > (scene.width - 2, scene.height - 2))).any(axis=1)
    smallness = np.array([_smallness(thing.box, scene) for thing in scene.things])
    is_whole_anyway = np.array([thing.is_landmark for thing in scene.things], dtype=bool)  # A road, say.
    return np.asarray(smallness + (1.2 * covered.clip(max=1) + 0.6 * is_cut) * ~is_whole_anyway)


def to_compare(lead: float, rivals: int) -> float:
    """`lead` is a share of the diagonal. Each rival is one more object to look at."""
    return 1.5 * max(0, 1 - lead / _CLEAR_LEAD) + 0.08 * log2(rivals)


def _smallness(box: Box, scene: Scene) -> float:
    plain = max(_PLAIN_SIZE, _PLAIN_SHARE * min(hypot(scene.width, scene.height), _LARGEST_VIEW))
    return 1.5 * max(0, log2(plain / box.size))
