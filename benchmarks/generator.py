"""The generator that the installation's first project has in use: its SAM against stock SAM, and its time."""

import time
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from PIL import Image

from benchmarks.baseline import TiledDetector
from benchmarks.clicks import iou, sample
from benchmarks.truth import Labelled
from rea.geometry.box import Outline, Point
from rea.images import pixels
from rea.installation import Installation
from rea_worker.models.interfaces import Role, Segmenter
from rea_worker.models.stock import StockModels
from rea_worker.pipeline.outline import Cell, enclosing, outlines, trace
from rea_worker.pipeline.pointing import click_window
from rea_worker.pipeline.windows import View, view_of
from rea_worker.shelf import Shelf

CLICKS = 150


def mask_iou(found: Outline | None, true: Outline) -> float:
    a, b = (
        shapely.union_all([shapely.Polygon(ring).buffer(0) for ring in rings])
        for rings in (found or [], true)
    )
    return float(a.intersection(b).area / a.union(b).area)


def clicked(view: View, point: Point, length: float, segmenter: Segmenter) -> Outline | None:
    """By SAM alone, in a window that holds the object."""
    cell = Cell(click_window(point, length), (0, 0), segmenter.size)
    masks, quality = segmenter.prompted(
        view(cell.window, cell.side), cell.place(np.array([point])), [Role.ON]
    )
    return trace(masks[quality.argmax()], cell.window)


def from_boxes(data: Labelled, segmenter: Segmenter) -> str:
    fits = []
    for record in data.records:
        drawn = [region for region in record.regions if region.outline]
        view = view_of(pixels.read(data.folder / record.path))
        masks = outlines(view, [region.box for region in drawn], segmenter)
        fits += [mask_iou(mask, region.outline or []) for mask, region in zip(masks, drawn, strict=True)]
    return f"mask IoU {mean(fits):.3f} from {len(fits)} boxes"


def from_clicks(data: Labelled, segmenter: Segmenter) -> str:
    view, fits = lru_cache(1)(lambda path: view_of(pixels.read(data.folder / path))), []
    for path, region, point in sample(data, CLICKS):
        found = clicked(view(path), point, max(region.box.w, region.box.h), segmenter)
        fits.append(iou(enclosing(found) if found else None, region.box))
    return f"box IoU {mean(fits):.3f} from {len(fits)} clicks"


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


if __name__ == "__main__":
    labelled = Labelled.from_arguments(__doc__)
    with Installation.open() as installation, TemporaryDirectory() as folder:
        stock = StockModels(installation.settings)
        trained = Shelf(installation, stock).in_use(1)
        if trained.prompter is None:
            raise SystemExit("The first project has no generator in use.")
        frame, baseline = Path(folder, "frame.png"), TiledDetector(installation.settings.detector)
        Image.open(labelled.folder / labelled.records[0].path).resize((1920, 1080)).save(frame)
        actions: tuple[Callable[[], object], ...] = (
            partial(trained.prompter.find, pixels.read(frame), lambda: None),
            partial(baseline.count, frame),
        )
        ours, theirs = map(median, zip(*([*map(seconds, actions)] for _ in range(5)), strict=True))
        print(f"A full-HD frame: {ours:.2f} s; the tiled detector {theirs:.2f} s; ratio {ours / theirs:.2f}")
        has_outlines = any(region.outline for record in labelled.records for region in record.regions)
        score = from_boxes if has_outlines else from_clicks
        print(f"Stock SAM: {score(labelled, stock.segmenter)}")
        print(f"Tuned SAM: {score(labelled, trained.segmenter)}")
