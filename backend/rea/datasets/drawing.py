"""Draws street scenes from above, for the sample project. The same seed gives the same scene."""

from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from rea.geometry.box import Box
from rea.language.meaning import Ground
from rea.language.scene import Patch

WIDTH, HEIGHT = 1440, 900
CATEGORIES = ("car", "truck", "bus", "boat")

_FINE = 2  # Drawn at twice the size and reduced, for smooth edges.
_SIZES = frozendict(car=(58, 26), truck=(104, 34), bus=(136, 34), boat=(84, 30))
_PAINTS = ("#f6f6f4", "#f6f6f4", "#1b1c20", "#1b1c20", "#d0242b", "#1f5fd0", "#f2c318", "#9aa0a6", "#1f9d55")
_GLASS, _ASPHALT, _MARKING = "#33414f", "#696c70", "#e4e4dc"


@dataclass(frozen=True, slots=True)
class DrawnObject:
    category: str
    box: Box


@dataclass(frozen=True, slots=True)
class Drawing:
    picture: Image.Image
    objects: list[DrawnObject]
    patches: list[Patch]


def draw_scene(seed: int) -> Drawing:
    artist = _Artist(Random(seed))
    artist.draw()
    picture = artist.picture.reduce(_FINE).filter(ImageFilter.GaussianBlur(0.4))
    grain = np.random.default_rng(seed).normal(0, 3, (HEIGHT, WIDTH, 1))
    picture = Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))
    caption = ImageDraw.Draw(picture)
    caption.text(
        (12, 8),
        "Drawn by REA-Engine. Not a photograph.",
        "white",
        ImageFont.load_default(16),
        stroke_width=2,
        stroke_fill="#333",
    )
    return Drawing(picture, artist.objects, artist.patches)


class _Artist:
    def __init__(self, random: Random) -> None:
        self.picture = Image.new("RGB", (WIDTH * _FINE, HEIGHT * _FINE), "#6f8f55")
        self.objects: list[DrawnObject] = []
        self.patches: list[Patch] = []
        self._random, self._pen = random, ImageDraw.Draw(self.picture, "RGBA")

    def draw(self) -> None:
        x, y = self._random.randint(560, 880), self._random.randint(400, 500)
        plots = [
            (0, 0, x - 90, y - 90),
            (x + 90, 0, WIDTH, y - 90),
            (0, y + 90, x - 90, HEIGHT),
            (x + 90, y + 90, WIDTH, HEIGHT),
        ]
        uses = [self._car_park, self._lake, self._buildings, self._park]
        self._random.shuffle(uses)
        for use, plot in zip(uses, plots, strict=True):
            use(*plot)
        self._crossroads(x, y)

    def _crossroads(self, x: int, y: int) -> None:
        for half, colour in ((88, "#b3aea2"), (66, _ASPHALT)):
            self._fill(Box(WIDTH / 2, y, WIDTH, 2 * half), colour)
            self._fill(Box(x, HEIGHT / 2, 2 * half, HEIGHT), colour)
        self.patches += [
            Patch((0, y - 66, WIDTH, y + 66), Ground.ROAD),
            Patch((x - 66, 0, x + 66, HEIGHT), Ground.ROAD),
        ]
        for step in range(20, WIDTH, 56):
            if abs(step - x) > 130:
                self._fill(Box(step, y, 28, 3), _MARKING)
            if abs(step - y) > 130:
                self._fill(Box(x, step, 3, 28), _MARKING)
        for stripe in range(-56, 57, 16):
            for side in (-96, 96):
                self._fill(Box(x + side, y + stripe, 32, 8), _MARKING)
                self._fill(Box(x + stripe, y + side, 8, 32), _MARKING)

        for length, crossing, heading in ((WIDTH, x, 0), (WIDTH, x, 180), (HEIGHT, y, 90), (HEIGHT, y, 270)):
            along = self._random.randint(10, 120)
            while along < length - 150:
                category = self._random.choices(("car", "truck", "bus"), (7, 1.5, 1))[0]
                middle, lane = along + _SIZES[category][0] / 2, 33 if heading in {0, 270} else -33
                if abs(middle - crossing) > 75 + _SIZES[category][0] / 2:
                    cx, cy = (middle, y + lane) if length == WIDTH else (x + lane, middle)
                    self._vehicle(category, cx, cy, heading + self._random.uniform(-3, 3))
                along += _SIZES[category][0] + self._random.choice((22, 30, 130, 240, 330))

    def _car_park(self, left: int, top: int, right: int, bottom: int) -> None:
        self._fill(Box.from_bounds(left + 30, top + 36, right - 30, bottom - 30), "#77797c")
        self.patches.append(Patch((left + 30, top + 36, right - 30, bottom - 30), Ground.CAR_PARK))
        for row, heading in ((top + 86, 270), (bottom - 80, 90)):
            for bay in range(left + 60, right - 90, 44):
                self._fill(Box(bay, row, 2, 70), _MARKING)
                self._fill(Box(bay + 44, row, 2, 70), _MARKING)
                if self._random.random() < 0.35:
                    self._vehicle("car", bay + 22, row, heading + self._random.uniform(-5, 5))

    def _lake(self, left: int, top: int, right: int, bottom: int) -> None:
        for inset, colour in ((26, "#cdbf96"), (36, "#47798c")):
            shore = [edge * _FINE for edge in (left + inset, top + inset + 10, right - inset, bottom - inset)]
            self._pen.rounded_rectangle(shore, 90 * _FINE, colour)
        self.patches.append(Patch((left + 40, top + 50, right - 40, bottom - 40), Ground.WATER))
        for x in range(left + 120, right - 110, 135):
            if self._random.random() < 0.8:
                self._vehicle(
                    "boat", x, self._random.uniform(top + 110, bottom - 100), self._random.uniform(0, 360)
                )

    def _buildings(self, left: int, top: int, right: int, bottom: int) -> None:
        for x in range(left + 100, right - 70, 165):
            roof = Box(x, (top + bottom) / 2, 125, self._random.uniform(0.45, 0.7) * (bottom - top))
            self._fill(Box(roof.cx + 9, roof.cy + 9, roof.w, roof.h), "#00000050")
            self._fill(roof, self._random.choice(("#a3705c", "#8c8f96", "#b39c7d")))
            self._fill(Box(roof.cx + roof.w / 4, roof.cy, roof.w / 2, roof.h), "#00000028")

    def _park(self, left: int, top: int, right: int, bottom: int) -> None:
        for _ in range(26):
            x, y = self._random.uniform(left + 35, right - 35), self._random.uniform(top + 50, bottom - 35)
            radius = self._random.uniform(16, 30)
            for shift, scale, colour in ((7, 1, "#00000040"), (0, 1, "#3f6638"), (-4, 0.65, "#4f7a42")):
                self._pen.circle(((x + shift) * _FINE, (y + shift) * _FINE), radius * scale * _FINE, colour)

    def _vehicle(self, category: str, x: float, y: float, heading: float) -> None:
        length, width = _SIZES[category]
        box, paint = Box(x, y, length, width, heading).rounded(), self._random.choice(_PAINTS)

        def part(outline: list[tuple[float, float]], colour: str, shift: float = 0) -> None:
            """Given as shares of the length and of the half width, from the tail; mirrored about the axis."""
            points = np.array([*outline, *((along, -across) for along, across in reversed(outline))])
            corner, ahead, _, behind = np.array(box.corners)
            placed = corner + points[:, :1] * (ahead - corner) + (points[:, 1:] + 1) / 2 * (behind - corner)
            self._pen.polygon(((placed + shift) * _FINE).ravel().tolist(), colour)

        hull = [(0, 0.8), (0.1, 1), (0.55, 1), (0.8, 0.65), (1, 0)]
        body = hull if category == "boat" else [(0, 0.7), (0.04, 1), (0.93, 1), (1, 0.65)]
        part(body, "#00000060", shift=3)
        part(body, paint)
        match category:
            case "car":
                part([(0.6, 0.7), (0.73, 0.85)], _GLASS)
                part([(0.14, 0.75), (0.22, 0.65)], _GLASS)
            case "truck":
                part([(0.72, 1), (0.76, 1)], "#2a2a2c")
                part([(0.89, 0.8), (0.95, 0.8)], _GLASS)
            case "bus":
                part([(0.93, 0.85), (0.97, 0.75)], _GLASS)
                for hatch in (0.2, 0.45, 0.7):
                    part([(hatch, 0.4), (hatch + 0.08, 0.4)], "#80808080")
            case _:
                part([(0.1, 0.55), (0.3, 0.6)], "#b89968")
                part([(0.52, 0.65), (0.6, 0.5)], _GLASS)
        self.objects.append(DrawnObject(category, box))

    def _fill(self, box: Box, colour: str) -> None:
        self._pen.polygon([(x * _FINE, y * _FINE) for x, y in box.corners], colour)
