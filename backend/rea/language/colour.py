"""Measures an object's colour from the pixels inside its outline, against the ground around it."""

from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from rea.geometry.box import Box, Outline, Point
from rea.language.meaning import Colour
from rea.language.scene import Colours, Grade

type Pixels = NDArray[np.uint8]  # (height, width, 3), sRGB
type _Samples = NDArray[np.float32]  # (pixels, 3), from 0 to 1

_SAMPLE = 40  # An object is thinned to about this many pixels a side.
_SMALLEST = 14  # Below this size in pixels, compression has smeared the colour.
_SHADE = 0.27  # On ground darker than this, everything looks dark and nothing white.


@dataclass(frozen=True, slots=True)
class _Range:
    """Pixels within these limits. Hues are degrees, and may run past 360."""

    value: tuple[float, float] = (0, 1)
    saturation: tuple[float, float] = (0, 1)
    chroma: tuple[float, float] = (0, 1)
    hue: tuple[float, float] = (0, 360)
    shade: tuple[float, float] = (0, inf)  # Its value as a share of the ground's.


@dataclass(frozen=True, slots=True)
class _Test:
    sure: _Range  # What anyone would call this colour.
    enough: float  # The share of such pixels that makes it true. Windows and shadow take the rest.
    possible: _Range  # What someone might.
    little: float  # The share of those under which it is false.
    wariness: float  # How much the same colour on the ground counts against it.


def _hued(
    sure: tuple[float, float], possible: tuple[float, float], *, saturation: float, chroma: float
) -> _Test:
    return _Test(
        _Range(hue=sure, saturation=(saturation, 1), chroma=(chroma, 1)),
        0.22,
        _Range(hue=possible, saturation=(0.7 * saturation, 1), chroma=(0.7 * chroma, 1)),
        0.19,
        2,
    )


_TESTS = frozendict(
    {
        Colour.WHITE: _Test(_Range((0.76, 1), (0, 0.17)), 0.28, _Range((0.66, 1), (0, 0.28)), 0.24, 1),
        Colour.DARK: _Test(
            _Range(shade=(0, 0.72), chroma=(0, 0.14)),
            0.52,
            _Range(shade=(0, 0.9), chroma=(0, 0.25)),
            0.55,
            0.5,
        ),
        Colour.RED: _hued((330, 372), (305, 385), saturation=0.33, chroma=0.13),
        Colour.YELLOW: _hued((40, 64), (22, 72), saturation=0.42, chroma=0.28),
        Colour.GREEN: _hued((105, 170), (85, 185), saturation=0.35, chroma=0.2),
        # Paint and glass mirror the sky, so blue must be stronger to count.
        Colour.BLUE: _hued((195, 235), (180, 255), saturation=0.47, chroma=0.22),
    }
)


class Colourimeter:
    """Grades colours within one image, allowing for its exposure and colour cast."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels
        step = max(1, max(pixels.shape) // 200)
        overview = pixels[::step, ::step].reshape(-1, 3).astype(np.float32) / 255
        value, chroma = overview.max(axis=1), np.ptp(overview, axis=1)
        # Grey images have no chroma. False-colour ones, and lamplit streets, have little else.
        is_grey = np.quantile(chroma, 0.999) < 0.04
        is_tinted = np.quantile(chroma / (value + 1e-3), 0.1) > 0.6
        self._readable = not (np.median(value) < 0.22 or is_grey or is_tinted)

        neutral = overview[(chroma < 0.2 * value) & (value > 0.3)]
        cast = neutral.mean(axis=0) if len(neutral) > len(overview) / 20 else np.ones(3, dtype=np.float32)
        self._black = min(float(np.quantile(value, 0.005)), 0.2) * 0.7  # Haze lifts it.
        self._gain = cast.mean() / cast / (np.clip(np.quantile(value, 0.998), 0.8, 1) - self._black)

    def measure(self, box: Box, outline: Outline | None = None) -> Colours:
        """Empty, which is unsure of every colour, where none can be told."""
        if not self._readable:
            return {}
        grades = self._grades(box, None)
        if outline and grades and (within := self._grades(box, outline)):
            # An outline can be of the wrong thing, so the middle of the box must not disagree with it.
            return {
                colour: grade if grade * grades[colour] > 0 else Grade(int(grade / 2))
                for colour, grade in within.items()
            }
        return grades

    def _grades(self, box: Box, outline: Outline | None) -> Colours:
        inside, around = self._samples(box, outline)
        if min(len(inside), len(around)) < 8:
            return {}
        light = float(np.median(around.max(axis=1)))
        # On pale concrete a mid-grey car is not dark, and in deep shade any car may be.
        own, ground = (_Shares(samples, np.clip(light, 0.4, 0.62)) for samples in (inside, around))
        grades = {}
        for colour, test in _TESTS.items():
            # What the ground has too is more likely the light, or leaves overhead, than paint.
            sure = own.within(test.sure) * (1 - ground.within(test.sure)) ** test.wariness
            grades[colour] = _grade(sure / test.enough, own.within(test.possible) / test.little)
        if light < _SHADE:
            grades[Colour.WHITE] = max(grades[Colour.WHITE], Grade.UNSURE)
            grades[Colour.DARK] = min(grades[Colour.DARK], Grade.UNSURE)

        # Two-tone objects go by either name.
        true = [colour for colour, grade in grades.items() if grade > Grade.UNSURE]
        name = true[0] if len(true) == 1 and box.size >= _SMALLEST else None
        return {
            colour: grade if colour is name else min(grade, Grade.UNSURE) for colour, grade in grades.items()
        }

    def _samples(self, box: Box, outline: Outline | None) -> tuple[_Samples, _Samples]:
        """The object's pixels, and those of a band around its box."""
        wider = Box(box.cx, box.cy, box.w + 0.6 * box.size, box.h + 0.6 * box.size, box.angle)
        left, top, right, bottom = (max(0, round(edge)) for edge in wider.bounds)
        step = max(1, round(box.size / _SAMPLE))
        crop = self._pixels[top:bottom:step, left:right:step]
        parts = Image.new("L", (crop.shape[1], crop.shape[0]), 0)
        pen = ImageDraw.Draw(parts)
        for ring, part in ((box.corners, 1), *((ring, 2) for ring in outline or [_core(box)])):
            pen.polygon([((x - left) / step - 0.5, (y - top) / step - 0.5) for x, y in ring], fill=part)
        rgb = ((crop / 255 - self._black) * self._gain).clip(0, 1).astype(np.float32)
        labels = np.asarray(parts).reshape(crop.shape[:2])
        return rgb[labels == 2], rgb[labels == 0]


class _Shares:
    def __init__(self, rgb: _Samples, light: float) -> None:
        red, green, blue = rgb.T
        self._value = np.maximum(np.maximum(red, green), blue)
        self._chroma = self._value - np.minimum(np.minimum(red, green), blue)
        self._shade = self._value / light
        self._saturation = self._chroma / (self._value + 1e-3)
        self._hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue))

    def within(self, limits: _Range) -> float:
        inside = (self._hue - limits.hue[0]) % 360 <= limits.hue[1] - limits.hue[0]
        for measure, (low, high) in (
            (self._value, limits.value),
            (self._saturation, limits.saturation),
            (self._chroma, limits.chroma),
            (self._shade, limits.shade),
        ):
            inside &= (measure >= low) & (measure <= high)
        return float(np.count_nonzero(inside) / len(inside))


def _core(box: Box) -> list[Point]:
    """Stands in for a missing outline: an octagon without the box's corners, where the ground shows."""
    wide = Box(box.cx, box.cy, box.w * 0.84, box.h * 0.4, box.angle).corners
    tall = Box(box.cx, box.cy, box.w * 0.4, box.h * 0.84, box.angle).corners
    return [wide[0], tall[0], tall[1], wide[1], wide[2], tall[2], tall[3], wide[3]]


def _grade(sure: float, possible: float) -> Grade:
    """Both arguments are shares of pixels, divided by their thresholds."""
    if sure >= 1:
        return Grade.CLEARLY_TRUE if sure >= 1.3 else Grade.TRUE
    if possible <= 1:
        return Grade.CLEARLY_FALSE if possible <= 0.8 else Grade.FALSE
    return Grade.UNSURE
