"""Overlap of turned boxes as the polygons that they are, and suppression by it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely

from rea.geometry.box import Box
from rea_worker.models.interfaces import Found


def rotated_overlaps(
    first: Sequence[Box], second: Sequence[Box], least: float
) -> list[tuple[int, int, float]]:
    """Index pairs whose IoU is above `least`, with it, best first."""
    if not first or not second:
        return []
    a, b = (np.asarray(shapely.polygons([box.corners for box in boxes])) for boxes in (first, second))
    i, j = shapely.STRtree(b).query(a)
    shared = shapely.area(shapely.intersection(a[i], b[j]))
    iou = shared / (shapely.area(a)[i] + shapely.area(b)[j] - shared)
    return [(int(i[k]), int(j[k]), float(iou[k])) for k in np.argsort(-iou, kind="stable") if iou[k] > least]


def suppress(best_first: Sequence[Found], *, same_kind: float, any_kind: float) -> list[Found]:
    """Rotated NMS, at one IoU within a category and another between categories."""
    boxes, beaten_by = [one.box for one in best_first], defaultdict(list)
    for i, j, iou in rotated_overlaps(boxes, boxes, same_kind):
        if i < j and (iou > any_kind or best_first[i].category_id == best_first[j].category_id):
            beaten_by[j].append(i)
    kept = set[int]()
    for j in range(len(boxes)):
        if kept.isdisjoint(beaten_by[j]):
            kept.add(j)
    return [best_first[j] for j in sorted(kept)]
