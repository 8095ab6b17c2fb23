"""The pictures that an endpoint sees: an overview with numbered objects, and a sheet of their crops.

Marks are white and black, so that they lend nothing a colour, and never lie on a marked object.
"""

from collections.abc import Sequence
from itertools import product
from math import ceil

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rea.geometry.box import Box
from rea.geometry.overlap import Floats, bounds_of
from rea.language.colour import Pixels
from rea_worker.pipeline.windows import scaled, square_around

LEGEND = "The first picture is an aerial image with numbered frames. The second has a close-up of each."

# The most that OpenAI's models take without reducing it: six tiles.
_LONG, _SHORT = 1536, 768
_LARGEST_CELL, _CAPTION = 256, 18
_CLEARANCE = 3  # Pixels between an object and its mark.


def overview(pixels: Pixels, boxes: Sequence[Box] = ()) -> Image.Image:
    """The whole image, with the boxes numbered from 1."""
    step = max(1, max(pixels.shape) // (3 * _LONG))
    height, width = pixels.shape[:2]
    scale = min(_LONG / max(width, height), _SHORT / min(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    clean = Image.fromarray(pixels[::step, ::step]).resize(size, Image.Resampling.LANCZOS)
    marked, bounds = clean.copy(), bounds_of(boxes) * scale
    pen, taken = ImageDraw.Draw(marked), bounds
    frames = bounds + _CLEARANCE * np.array([-1, -1, 1, 1])
    for frame in frames:
        _frame(pen, frame)
    tags = []
    for number, frame in enumerate(frames, 1):
        tags.append(tag := _place_for_tag(frame, 4 + 9 * len(str(number)), taken, size))
        taken = np.vstack([taken, tag])
        middle = (tag[:2] + tag[2:]) / 2
        pen.line([*middle, *middle.clip(frame[:2], frame[2:])], "white")
    for number, tag in enumerate(tags, 1):
        pen.rectangle(tag.tolist(), "black")
        pen.text(((tag[:2] + tag[2:]) / 2).tolist(), str(number), "white", _font(), anchor="mm")
    # In a crowd, one object's mark cannot help crossing the next. Larger objects lose nothing by it.
    for left, top, right, bottom in bounds.round().astype(int).tolist():
        if max(right - left, bottom - top) <= 32:
            marked.paste(clean.crop((left, top, right, bottom)), (left, top))
    return marked


def crop_sheet(pixels: Pixels, boxes: Sequence[Box]) -> Image.Image:
    """A captioned crop around each box, cut from the full-size image and as a rule enlarged."""
    height = 512 if len(boxes) <= 27 else _SHORT  # Half the tiles, while crops stay 170 pixels wide.
    cell, rows = max(
        (min(_LARGEST_CELL, height // rows, _LONG // ceil(len(boxes) / rows)), rows)
        for rows in range(1, min(len(boxes), 12) + 1)
    )
    columns, side = ceil(len(boxes) / rows), cell - _CAPTION
    sheet = Image.new("RGB", (columns * cell, ceil(len(boxes) / columns) * cell))
    for place, box in enumerate(boxes):
        window = square_around(box, times=1.5, plus=24)
        crop = Image.fromarray(scaled(pixels, window, side))
        bounds = np.subtract(box.bounds, window[:2] * 2) * side / (window[2] - window[0])
        _frame(ImageDraw.Draw(crop), bounds + 2 * _CLEARANCE * np.array([-1, -1, 1, 1]))
        x, y = place % columns * cell, place // columns * cell
        sheet.paste(crop, (x + _CAPTION // 2, y + _CAPTION))
        ImageDraw.Draw(sheet).text((x + cell / 2, y + 10), str(place + 1), "white", _font(), anchor="mm")
    return sheet


def _frame(pen: ImageDraw.ImageDraw, bounds: Floats) -> None:
    pen.rectangle((bounds + np.array([-1, -1, 1, 1])).tolist(), outline="black")
    pen.rectangle(bounds.tolist(), outline="white")


def _place_for_tag(frame: Floats, width: int, taken: Floats, size: tuple[int, int]) -> Floats:
    """The nearest place around the frame that covers the least."""
    half = np.array([width, 15]) / 2
    centre, reach = (frame[:2] + frame[2:]) / 2, (frame[2:] - frame[:2]) / 2 + half
    ways = np.array([(0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)])
    middles = np.array([centre + way * (reach + gap) for gap, way in product((1, 14, 30, 50), ways)])
    middles = middles.clip(half, np.maximum(size - half, half))
    places = np.hstack([middles - half, middles + half])  # (places, 4)
    shared = np.minimum(places[:, None, 2:], taken[:, 2:]) - np.maximum(places[:, None, :2], taken[:, :2])
    shares = shared.clip(min=0).prod(axis=2) / (taken[:, 2:] - taken[:, :2]).prod(axis=1)
    return np.asarray(places[(shares.sum(axis=1) + 0.001 * np.arange(len(places))).argmin()])


def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(15)
