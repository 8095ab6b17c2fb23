"""The one box type. x runs right, y down, and the angle is in degrees, clockwise on screen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Self

from pydantic import Field

type Point = tuple[float, float]
type Bounds = tuple[float, float, float, float]  # left, top, right, bottom

type Coordinate = Annotated[float, Field(ge=-1e7, le=1e7, allow_inf_nan=False)]
type Length = Annotated[float, Field(gt=0, le=1e7, allow_inf_nan=False)]
type Outline = list[list[tuple[Coordinate, Coordinate]]]  # One ring for each piece of the object.


@dataclass(frozen=True, slots=True)
class Box:
    cx: Coordinate
    cy: Coordinate
    w: Length
    h: Length
    angle: Coordinate = 0

    @classmethod
    def from_bounds(cls, left: float, top: float, right: float, bottom: float) -> Self:
        return cls((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)

    @classmethod
    def from_corners(cls, corners: Sequence[Point]) -> Box:
        """The smallest box around a quadrilateral. Its own top left is the corner nearest the first."""
        first, second, third, fourth = corners
        if (third[0] - first[0]) * (fourth[1] - second[1]) < (third[1] - first[1]) * (fourth[0] - second[0]):
            second, fourth = fourth, second  # They ran anticlockwise.
        heading = math.atan2(
            second[1] - first[1] + third[1] - fourth[1], second[0] - first[0] + third[0] - fourth[0]
        )

        def turn_of(edge: tuple[Point, Point]) -> float:
            (x0, y0), (x1, y1) = edge
            return heading + math.remainder(math.atan2(y1 - y0, x1 - x0) - heading, math.pi / 2)

        def extent(turn: float) -> Bounds:
            """Along the axes, turned by so much."""
            cos, sin = math.cos(turn), math.sin(turn)
            us, vs = [x * cos + y * sin for x, y in corners], [y * cos - x * sin for x, y in corners]
            return min(us), min(vs), max(us), max(vs)

        # The smallest lies along a side or, if the corners are not convex, a diagonal.
        extents = {turn: extent(turn) for turn in dict.fromkeys(map(turn_of, combinations(corners, 2)))}
        turn = min(extents, key=lambda turn: _area(*extents[turn]))
        box, cos, sin = cls.from_bounds(*extents[turn]), math.cos(turn), math.sin(turn)
        shape = box.cx * cos - box.cy * sin, box.cx * sin + box.cy * cos, box.w, box.h
        cx, cy, w, h = (round(value, 3) for value in shape)
        return cls(cx, cy, w, h, round(math.degrees(turn), 3) % 360)

    @classmethod
    def around(cls, points: Sequence[Point]) -> Self:
        xs, ys = [x for x, _ in points], [y for _, y in points]
        return cls.from_bounds(min(xs), min(ys), max(xs), max(ys))

    @property
    def area(self) -> float:
        return self.w * self.h

    @property
    def size(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.area)

    @property
    def corners(self) -> list[Point]:
        """Clockwise from the box's own top left."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        x, y = self.w / 2, self.h / 2
        return [
            (self.cx + dx * cos - dy * sin, self.cy + dx * sin + dy * cos)
            for dx, dy in ((-x, -y), (x, -y), (x, y), (-x, y))
        ]

    @property
    def bounds(self) -> Bounds:
        """The upright box that encloses this one."""
        x, y = self.w / 2, self.h / 2
        if self.angle:
            cos, sin = abs(math.cos(math.radians(self.angle))), abs(math.sin(math.radians(self.angle)))
            x, y = x * cos + y * sin, x * sin + y * cos
        return self.cx - x, self.cy - y, self.cx + x, self.cy + y

    def touches(self, width: float, height: float) -> bool:
        """Whether any of it lies on an image of this size."""
        left, top, right, bottom = self.bounds
        return right > 0 and bottom > 0 and left < width and top < height

    def rounded(self) -> Box:
        return Box(
            *(round(float(value), 2) + 0.0 for value in (self.cx, self.cy, self.w, self.h, self.angle))
        )


def _area(left: float, top: float, right: float, bottom: float) -> float:
    return (right - left) * (bottom - top)
