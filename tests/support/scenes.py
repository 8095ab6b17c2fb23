"""Plain scenes for tests: coloured rectangles on grey, which the stand-in models can find."""

import io

import numpy as np
from PIL import Image, ImageDraw

from rea.geometry.box import Box

RED, BLUE, YELLOW, GREEN = "#d0242b", "#1f5fd0", "#f2c318", "#1f9d55"
STREET = (
    (Box(120, 380, 64, 32), RED),
    (Box(420, 120, 64, 32), RED),
    (Box(680, 390, 64, 32), BLUE),
    (Box(400, 300, 120, 44), YELLOW),  # Large enough to be a truck.
)


def picture(objects=STREET, size=(800, 500), seed=0):
    grain = np.random.default_rng(seed).integers(118, 130, (size[1], size[0], 1), dtype=np.uint8)
    image = Image.fromarray(grain.repeat(3, axis=2))
    for box, colour in objects:
        ImageDraw.Draw(image).polygon(box.corners, colour)
    return image


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def street(seed=0):
    return encoded(picture(seed=seed))


def street_labels(file_name="a.png"):
    """The street's true boxes, as COCO."""
    return {
        "categories": [{"id": 1, "name": "car"}, {"id": 2, "name": "truck"}],
        "images": [{"id": 1, "file_name": file_name, "width": 800, "height": 500}],
        "annotations": [
            {
                "id": number,
                "image_id": 1,
                "category_id": 1 + (box.w > 100),
                "bbox": [*box.bounds[:2], box.w, box.h],
            }
            for number, (box, _) in enumerate(STREET, 1)
        ],
    }
