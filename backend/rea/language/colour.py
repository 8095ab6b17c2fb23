"""Measures an object's colour from the pixels inside its outline."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from rea.geometry.box import Box, Outline
from rea.language.meaning import Colour
from rea.language.scene import Colours, Grade

type Pixels = NDArray[np.uint8]  # (height, width, 3), sRGB

_SAMPLE = 48  # A crop is thinned to about this many pixels a side.
_SMALLEST = 14  # Below this size in pixels, compression has smeared the colour.

# Hues in degrees: where a colour's name is surely used, and where someone might use it.
_HUES = frozendict(
    {
        Colour.RED: ((343, 372), (305, 392)),
        Colour.YELLOW: ((42, 64), (20, 80)),
        Colour.GREEN: ((95, 165), (65, 190)),
        Colour.BLUE: ((200, 240), (172, 270)),
    }
)


class Colourimeter:
    """Grades colours within one image, allowing for its exposure and colour cast."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels
        step = max(1, max(pixels.shape) // 200)
        overview = pixels[::step, ::step].reshape(-1, 3).astype(np.float32) / 255
        value, chroma = overview.max(axis=1), np.ptp(overview, axis=1)
        is_dark = np.median(value) < 0.24
        # Grey images have no chroma. False-colour thermal ones have nothing else.
        is_grey, is_false_colour = (
            np.quantile(chroma, 0.999) < 0.04,
            np.quantile(chroma / (value + 1e-3), 0.1) > 0.6,
        )
        self._readable = not (is_dark or is_grey or is_false_colour)

        neutral = overview[(chroma < 0.2 * value) & (value > 0.3)]
        cast = neutral.mean(axis=0) if len(neutral) > len(overview) / 20 else np.ones(3, dtype=np.float32)
        self._black = min(float(np.quantile(value, 0.005)), 0.2) * 0.7  # Haze lifts it.
        self._gain = cast.mean() / cast / (np.clip(np.quantile(value, 0.998), 0.75, 1) - self._black)

    def measure(self, box: Box, outline: Outline | None = None) -> Colours:
        """Empty, which is unsure of every colour, where none can be told."""
        if not self._readable or len(rgb := self._inside(box, outline)) < 8:
            return {}
        rgb = ((rgb / 255 - self._black) * self._gain).clip(0, 1)
        value, chroma = rgb.max(axis=1), np.ptp(rgb, axis=1)
        saturation = chroma / (value + 1e-3)
        red, green, blue = rgb.T
        hue = np.degrees(np.arctan2(np.sqrt(3) * (green - blue), 2 * red - green - blue))

        def within(low: float, high: float) -> NDArray[np.bool_]:
            return np.asarray((hue - low) % 360 <= high - low)

        # For each colour: its sure pixels and the share of them that makes it true,
        # then its possible pixels and the share under which it is false.
        tests = {
            Colour.WHITE: (
                (value > 0.85) & (saturation < 0.13),
                0.36,
                (value > 0.66) & (saturation < 0.3),
                0.22,
            ),
            Colour.BLACK: ((value < 0.25) & (chroma < 0.1), 0.55, (value < 0.42) & (chroma < 0.2), 0.45),
        }
        for colour, (sure, possible) in _HUES.items():
            # Paint and glass mirror the sky, so blue must be stronger to count.
            vivid, tinted = (0.45, 0.25) if colour is Colour.BLUE else (0.35, 0.18)
            tests[colour] = (
                within(*sure) & (saturation > vivid) & (chroma > 0.2),
                0.26,
                within(*possible) & (saturation > tinted) & (chroma > 0.09),
                0.15,
            )
        grades = {
            colour: _grade(float(sure.mean()) / enough, float(possible.mean()) / little)
            for colour, (sure, enough, possible, little) in tests.items()
        }
        # Two-tone objects go by either name.
        nameable = box.size >= _SMALLEST and sum(grade > Grade.UNSURE for grade in grades.values()) == 1
        return grades if nameable else {colour: min(grade, Grade.UNSURE) for colour, grade in grades.items()}

    def _inside(self, box: Box, outline: Outline | None) -> NDArray[np.float32]:  # (pixels, 3)
        left, top, right, bottom = (max(0, round(edge)) for edge in box.bounds)
        step = max(1, round(box.size / _SAMPLE))
        crop = self._pixels[top:bottom:step, left:right:step]
        if not crop.size:
            return np.empty((0, 3), dtype=np.float32)
        mask = Image.new("1", (crop.shape[1], crop.shape[0]))
        for ring in outline or [_core(box)]:
            ImageDraw.Draw(mask).polygon(
                [((x - left) / step - 0.5, (y - top) / step - 0.5) for x, y in ring], fill=1
            )
        return crop[np.asarray(mask)].astype(np.float32)


def _core(box: Box) -> list[tuple[float, float]]:
    """Stands in for a missing outline: an octagon that leaves out the box's corners, where the ground shows."""
    wide = Box(box.cx, box.cy, box.w * 0.84, box.h * 0.4, box.angle).corners
    tall = Box(box.cx, box.cy, box.w * 0.4, box.h * 0.84, box.angle).corners
    return [wide[0], tall[0], tall[1], wide[1], wide[2], tall[2], tall[3], wide[3]]


def _grade(sure: float, possible: float) -> Grade:
    """Both arguments are shares of pixels, divided by their thresholds."""
    if sure >= 1:
        return Grade.CLEARLY_TRUE if sure >= 1.3 else Grade.TRUE
    if possible <= 1:
        return Grade.CLEARLY_FALSE if possible <= 0.7 else Grade.FALSE
    return Grade.UNSURE
