"""Which boxes cover the same object."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
lazy import shapely

from rea.geometry.box import Box

type Floats = NDArray[np.float64]

SAME_OBJECT = 0.5  # IoU


def bounds_of(boxes: Sequence[Box]) -> Floats:  # (N, 4)
    return np.array([box.bounds for box in boxes], dtype=np.float64).reshape(-1, 4)


def touching(first: Floats, second: Floats) -> NDArray[np.intp]:  # (2, pairs)
    """Index pairs of bounds that meet, found without trying every pair."""
    a, b = (shapely.box(x[:, 0], x[:, 1], x[:, 2], x[:, 3]) for x in (first, second))
    return shapely.STRtree(b).query(a)


def overlaps(first: Sequence[Box], second: Sequence[Box], least: float) -> list[tuple[int, int, float]]:
    """Index pairs whose upright bounds have an IoU of `least` or more, with it, best first.

    Bounds, so that a detector's upright box matches the turned box that a person made of it.
    """
    if not first or not second:
        return []
    a, b = bounds_of(first), bounds_of(second)
    i, j = touching(a, b)
    a, b = a[i], b[j]
    shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).prod(axis=1)
    iou = shared / ((a[:, 2:] - a[:, :2]).prod(axis=1) + (b[:, 2:] - b[:, :2]).prod(axis=1) - shared)
    return [(int(i[k]), int(j[k]), float(iou[k])) for k in np.argsort(-iou, kind="stable") if iou[k] >= least]
