"""What is left of a box inside an edge."""

import math

lazy import shapely

from rea.geometry.box import Bounds, Box

_SLACK = 1e-6  # Pixels.


def share_inside(box: Box, window: Bounds) -> float:
    if _is_inside(box, window):
        return 1
    return shapely.Polygon(box.corners).intersection(shapely.box(*window)).area / box.area


def cut(box: Box, window: Bounds) -> Box | None:
    """The largest box with the same heading that lies in both. None if they hardly meet."""
    if _is_inside(box, window):
        return box
    left, top, right, bottom = box.bounds
    left, top = max(left, window[0]), max(top, window[1])
    right, bottom = min(right, window[2]), min(bottom, window[3])
    if right <= left or bottom <= top:
        return None
    if box.angle % 90 == 0:
        w, h = (right - left, bottom - top)[:: -1 if box.angle % 180 else 1]
        return Box((left + right) / 2, (top + bottom) / 2, w, h, box.angle)
    # For each of some spans across the box, the longest stretch along it whose corners stay inside.
    cos, sin = math.cos(math.radians(box.angle)), math.sin(math.radians(box.angle))
    marks = [box.h * (step / 16 - 0.5) for step in range(17)]
    reaches = [_reach(box.cx - v * sin, box.cy + v * cos, cos, sin, box.w / 2, window) for v in marks]
    area, u0, u1, v0, v1 = max(
        ((min(a[1], b[1]) - max(a[0], b[0])) * (v1 - v0), max(a[0], b[0]), min(a[1], b[1]), v0, v1)
        for v0, a in zip(marks, reaches, strict=True)
        for v1, b in zip(marks, reaches, strict=True)
        if v0 < v1
    )
    u, v = (u0 + u1) / 2, (v0 + v1) / 2
    inside = Box(box.cx + u * cos - v * sin, box.cy + u * sin + v * cos, u1 - u0, v1 - v0, box.angle)
    return inside if area > 0 else None


def _reach(x: float, y: float, dx: float, dy: float, most: float, window: Bounds) -> tuple[float, float]:
    """From where to where the line through (x, y) runs inside, up to `most` either way."""
    across = sorted([(window[0] - x) / dx, (window[2] - x) / dx])
    down = sorted([(window[1] - y) / dy, (window[3] - y) / dy])
    return max(across[0], down[0], -most), min(across[1], down[1], most)


def _is_inside(box: Box, window: Bounds) -> bool:
    left, top, right, bottom = box.bounds
    return min(left - window[0], top - window[1], window[2] - right, window[3] - bottom) >= -_SLACK
