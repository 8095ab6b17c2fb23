"""One click to a box, through the HTTP API, with whatever model the installation's first project has in use.

Objects of 16 x 16 pixels and more are drawn at random, and clicked anywhere in the middle 30% of each side.
"""

import time
from pathlib import Path
from random import Random

import numpy as np
import typer

from benchmarks.server import rea, running, serving, sign_in
from benchmarks.truth import Labelled
from rea.formats.record import RegionRecord
from rea.geometry.box import Box, Point
from rea.geometry.overlap import bounds_of, ious


def sample(data: Labelled, count: int) -> list[tuple[str, RegionRecord, Point]]:
    """Each with its image's path and its click, image by image."""
    random = Random(0)
    objects = [(r.path, x) for r in data.records for x in r.regions if not x.is_ignore and x.box.area >= 256]
    return [
        (
            path,
            x,
            (
                x.box.cx + x.box.w * random.uniform(-0.15, 0.15),
                x.box.cy + x.box.h * random.uniform(-0.15, 0.15),
            ),
        )
        for path, x in sorted(random.sample(objects, min(count, len(objects))), key=lambda pair: pair[0])
    ]


def iou(found: Box | None, true: Box) -> float:
    return float(ious(bounds_of([found]), bounds_of([true]))[0, 0]) if found else 0


def main(images: Path, labels: Path, count: int = 300) -> None:
    seconds, fits, named = [], [], []
    with serving("Server", "--no-workers") as api, running("worker", "interactive"):
        sign_in(api)
        project = api.get("/projects/1").json()
        rea("import", project["name"], images)
        pages = (api.get(f"/projects/1/images?limit=500&offset={n}") for n in range(0, 5000, 500))
        ids = {image["name"]: image["id"] for page in pages for image in page.json()["images"]}
        names = {category["id"]: category["name"] for category in project["categories"]}
        for path, region, (x, y) in sample(Labelled.read(images, labels), count):
            started = time.perf_counter()
            found = (
                api.post(f"/images/{ids[path]}/segment", json={"clicks": [{"x": x, "y": y}]})
                .raise_for_status()
                .json()
            )
            seconds.append(time.perf_counter() - started)
            fits.append(iou(found and Box(**found["box"]), region.box))
            named.append(found is not None and names.get(found["category_id"]) == region.category)
    shares = ", ".join(f"IoU {least} for {np.mean(np.array(fits) >= least):.1%}" for least in (0.5, 0.7))
    print(f"{len(fits)} clicks: {shares}, the right category for {np.mean(named):.1%}")
    median, slow = 1000 * np.quantile(seconds[1:], [0.5, 0.9])
    print(
        f"{median:.0f} ms at the median, and {slow:.0f} ms for nine in ten. The first took {seconds[0]:.1f} s"
    )


if __name__ == "__main__":
    typer.run(main)
