"""Plain scenes for tests: coloured rectangles on grey, which the stand-in models can find."""

import io
from functools import cache
from itertools import product
from random import Random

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


@cache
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


def yards(count, folder="yard", *, first_seed=0, shuffled=False):
    """Files to import: small scenes of red cars and blue trucks, with their true boxes as COCO."""
    files, labels = {}, {"categories": street_labels()["categories"], "images": [], "annotations": []}
    for seed in range(first_seed, first_seed + count):
        random, objects = Random(seed), []
        for x, y in random.sample(list(product((40, 110, 180, 250), (40, 100, 160))), 8):
            category_id = random.choice((1, 2))
            box = Box(x + random.randint(-12, 12), y + random.randint(-12, 12), random.randint(24, 34), 22)
            objects.append((box, RED if category_id == 1 else BLUE))
            labels["annotations"].append(
                {
                    "image_id": seed,
                    "category_id": random.choice((1, 2)) if shuffled else category_id,
                    "bbox": [*box.bounds[:2], box.w, box.h],
                }
            )
        labels["images"].append({"id": seed, "file_name": f"{seed:03}.png"})
        files[f"{folder}/{seed:03}.png"] = encoded(picture(objects, (300, 200), seed))
    return files | {f"{folder}/labels.json": labels}
