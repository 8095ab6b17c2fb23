"""Which boxes cover the same object."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
lazy import shapely

from rea.geometry.box import Box

type Floats = NDArray[np.float64]

SAME_OBJECT = 0.5  # IoU
DUPLICATE = 0.8  # Upright bounds of true neighbours, such as cars parked at a slant, stay below it.


def bounds_of(boxes: Sequence[Box]) -> Floats:  # (N, 4)
    return np.array([box.bounds for box in boxes], dtype=np.float64).reshape(-1, 4)


def touching(first: Floats, second: Floats) -> NDArray[np.intp]:  # (2, pairs)
    """Index pairs of bounds that meet, found without trying every pair."""
    a, b = (shapely.box(x[:, 0], x[:, 1], x[:, 2], x[:, 3]) for x in (first, second))
    return shapely.STRtree(b).query(a)


def shared_areas(a: Floats, b: Floats) -> Floats:  # (N, 4), (N, 4) -> (N,)
    """Of bounds that meet."""
    return np.asarray((np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).prod(axis=1))


def overlaps(first: Sequence[Box], second: Sequence[Box], least: float) -> list[tuple[int, int, float]]:
    """Index pairs whose upright bounds have an IoU of `least` or more, with it, best first.

    Bounds, so that a detector's upright box matches the turned box that a person made of it.
    """
    if not first or not second:
        return []
    a, b = bounds_of(first), bounds_of(second)
    i, j = touching(a, b)
    a, b = a[i], b[j]
    shared = shared_areas(a, b)
    iou = shared / ((a[:, 2:] - a[:, :2]).prod(axis=1) + (b[:, 2:] - b[:, :2]).prod(axis=1) - shared)
    return [(int(i[k]), int(j[k]), float(iou[k])) for k in np.argsort(-iou, kind="stable") if iou[k] >= least]


def ious(a: Floats, b: Floats) -> Floats:  # (N, 4), (M, 4) -> (N, M)
    """Of every pair, for short lists of bounds."""
    shared = (
        (np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])).clip(min=0).prod(axis=2)
    )
    return np.asarray(
        shared / ((a[:, None, 2:] - a[:, None, :2]).prod(2) + (b[:, 2:] - b[:, :2]).prod(1) - shared)
    )
