"""Nobody takes in an orthomosaic at once, so a sentence about one holds within a window of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from math import ceil, floor

lazy import numpy as np

from rea.geometry.box import Bounds, Box
from rea.language.scene import Patch, Scene, Thing
lazy from rea.geometry.overlap import Floats, bounds_of

LARGEST_FRAME = 8192  # Pixels a side. Cameras' frames are no larger, and are described whole.
SIDE = 2048


@dataclass(frozen=True, slots=True)
class Window:
    """Whole pixels of the image, with the right and the bottom left out."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def bounds(self) -> Bounds:
        return self.left, self.top, self.right, self.bottom

    @property
    def box(self) -> Box:
        return Box.from_bounds(*self.bounds)

    def holds(self, box: Box) -> bool:
        """By its centre, so that of windows side by side only one does."""
        return self.left <= box.cx < self.right and self.top <= box.cy < self.bottom


def windows_of(width: int, height: int) -> list[Window]:
    """Equal windows that cover a large image, row by row. An ordinary image has none."""
    if max(width, height) <= LARGEST_FRAME:
        return []
    return [Window(left, top, right, bottom) for top, bottom in _cuts(height) for left, right in _cuts(width)]


def window_at(x: float, y: float, width: int, height: int) -> Window | None:
    """The one that holds this point, or is nearest to it. None on an ordinary image."""
    if max(width, height) <= LARGEST_FRAME:
        return None
    (left, right), (top, bottom) = _cut_at(x, width), _cut_at(y, height)
    return Window(left, top, right, bottom)


def window_around(boxes: Sequence[Box], width: int, height: int) -> Window | None:
    """The window of the first box, grown to show all of them whole. None on an ordinary image."""
    if not boxes or (home := window_at(boxes[0].cx, boxes[0].cy, width, height)) is None:
        return None
    lefts, tops, rights, bottoms = zip(home.bounds, *(box.bounds for box in boxes), strict=True)
    return Window(
        max(floor(min(lefts)), 0),
        max(floor(min(tops)), 0),
        min(ceil(max(rights)), width),
        min(ceil(max(bottoms)), height),
    )


class Cropper:
    """Gives a scene as it looks in any window, with coordinates from the window's corner."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._things, self._faint = (bounds_of([t.box for t in some]) for some in (scene.things, scene.faint))

    def __call__(self, window: Bounds) -> Scene:
        scene = self._scene
        if window == scene.bounds:
            return scene
        left, top, right, bottom = window
        return replace(
            scene,
            width=round(right - left),
            height=round(bottom - top),
            things=self._seen(scene.things, self._things, window),
            faint=self._seen(scene.faint, self._faint, window),
            patches=[
                Patch((x0 - left, y0 - top, x1 - left, y1 - top), patch.ground)
                for patch in scene.patches
                for x0, y0, x1, y1 in [patch.bounds]
                if x1 > left and y1 > top and x0 < right and y0 < bottom
            ],
        )

    def _seen(self, things: Sequence[Thing], bounds: Floats, window: Bounds) -> list[Thing]:
        """What the window cuts in two is a rival, but too little of it may show for a target."""
        shown = bounds.clip(0, self._scene.bounds[2:] * 2)
        touches = ((shown[:, 2:] > window[:2]) & (shown[:, :2] < window[2:])).all(axis=1)
        is_whole = ((shown[:, :2] >= window[:2]) & (shown[:, 2:] <= window[2:])).all(axis=1)
        seen = []
        for index in np.flatnonzero(touches).tolist():
            thing = things[index]
            thing = replace(
                thing, box=replace(thing.box, cx=thing.box.cx - window[0], cy=thing.box.cy - window[1])
            )
            if thing.category_id and not is_whole[index]:
                thing = replace(thing, category_id=None, resembles=thing.resembles | {thing.category_id})
            seen.append(thing)
        return seen


def _cut_at(position: float, length: int) -> tuple[int, int]:
    return next((cut for cut in _cuts(length) if position < cut[1]), _cuts(length)[-1])


@lru_cache(maxsize=64)
def _cuts(length: int) -> list[tuple[int, int]]:
    count = ceil(length / SIDE)
    return list(pairwise(length * step // count for step in range(count + 1)))
