"""Makes records fit an export: its filters, what its format can hold, and its windows and tiles."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from rea.datasets.choices import ExportOptions
from rea.formats.catalogue import Holds
from rea.formats.names import Format
from rea.formats.output import size_of
from rea.formats.record import Dataset, ExpressionRecord, ImageRecord, RegionRecord, Window
from rea.geometry.box import Box
from rea.geometry.cutting import cut, share_inside
from rea.geometry.overlap import bounds_of, touching

_LEAST_SHARE = 0.5  # Of an object that a tile must show for it to count as one.


class Shaper:
    def __init__(self, dataset: Dataset, options: ExportOptions, counts: Counter[str]) -> None:
        """`counts` goes by the fields of the export's summary."""
        self._options, self._counts = options, counts
        self._targets = {category.name for category in dataset.categories if not category.is_landmark}
        self._lacks = set(Holds) - set(options.holds)

    def shape(self, image: ImageRecord) -> Iterator[ImageRecord]:
        options, counts = self._options, self._counts
        if options.splits and image.split not in options.splits:
            counts["images_left_out"] += 1
            return
        if options.origins:
            image = self._of_origins(image)
        is_complete = bool(self._targets) and self._targets.issubset(image.complete)
        has_work = bool(image.regions or image.expressions)
        is_wanted = is_complete or ((has_work or options.include_proposed) and not options.needs_complete)
        if not is_wanted or (options.format == Format.GEOJSON and image.georeference is None):
            counts["images_left_out"] += 1
            counts["incomplete_images_left_out"] += has_work and not is_wanted
            return
        image = self._fitted(image)
        parts = self._tiles(image, options.tile) if options.tile else self._windows(image)
        is_held = False
        for part in parts:
            if Holds.UNSPOKEN_BOXES in self._lacks:
                if not part.expressions:
                    continue
            else:
                counts["incomplete_images"] += not is_complete
            counts["images"] += 1
            counts["regions"] += len(part.regions)
            counts["expressions"] += len(part.expressions)
            is_held = True
            yield part
        counts["images_left_out"] += not is_held

    def _of_origins(self, image: ImageRecord) -> ImageRecord:
        origins = self._options.origins
        image = self._with_expressions(image, lambda expression: expression.authorship in origins)
        named = {*expression.targets for expression in image.expressions}
        keep = [r.is_ignore or r.authorship in origins or i in named for i, r in enumerate(image.regions)]
        reopened = {region.category for region, kept in zip(image.regions, keep, strict=True) if not kept}
        image.complete = [name for name in image.complete if name not in reopened]
        return self._with_regions(image, keep)

    def _fitted(self, image: ImageRecord) -> ImageRecord:
        lacks = self._lacks
        if Holds.TEXT in lacks:
            image = self._with_expressions(image, lambda _: False)
        elif Holds.ANY_TARGETS in lacks:
            image = self._with_expressions(image, lambda expression: len(expression.targets) == 1)
        if self._options.format == Format.GEOJSON:
            image = self._with_expressions(image, lambda expression: expression.window is None)
        if Holds.UNSPOKEN_BOXES in lacks:
            named = {*expression.targets for expression in image.expressions}
            image = self._with_regions(image, [place in named for place in range(len(image.regions))])
        elif Holds.IGNORE_REGIONS in lacks:
            image = self._with_regions(image, [not region.is_ignore for region in image.regions])
        if Holds.ANGLE in lacks:
            self._counts["boxes_made_upright"] += sum(region.box.angle != 0 for region in image.regions)
            upright = [
                replace(r, box=Box.from_bounds(*r.box.bounds)) if r.box.angle else r for r in image.regions
            ]
            image = replace(image, regions=upright)
        return image

    def _with_expressions(self, image: ImageRecord, keep: Callable[[ExpressionRecord], bool]) -> ImageRecord:
        kept = list(filter(keep, image.expressions))
        self._counts["expressions_left_out"] += len(image.expressions) - len(kept)
        return replace(image, expressions=kept)

    def _with_regions(self, image: ImageRecord, keep: Sequence[bool]) -> ImageRecord:
        for region, kept in zip(image.regions, keep, strict=True):
            self._counts["ignore_regions_left_out" if region.is_ignore else "regions_left_out"] += not kept
        return image.with_regions({place: image.regions[place] for place, kept in enumerate(keep) if kept})

    def _windows(self, image: ImageRecord) -> Iterator[ImageRecord]:
        """The image with the sentences that hold in all of it, and then each window that has its own."""
        said: defaultdict[Window, list[ExpressionRecord]] = defaultdict(list)
        for expression in image.expressions:
            if expression.window:
                said[expression.window].append(expression)
        yield replace(image, expressions=[e for e in image.expressions if not e.window]) if said else image
        for window, places in _contents(image, sorted(said)):
            part = self._part(replace(image, expressions=said[window]), window, places)
            self._counts["windows"] += 1
            self._counts["expressions_left_out"] += len(said[window]) - len(part.expressions)
            yield part

    def _tiles(self, image: ImageRecord, side: int) -> Iterator[ImageRecord]:
        width, height = size_of(image)
        if max(width, height) <= side:
            yield image
            return
        lefts, tops = (_starts(length, side, self._options.overlap) for length in (width, height))
        tiles = [(x, y, min(x + side, width), min(y + side, height)) for y in tops for x in lefts]
        for tile, places in _contents(image, tiles):
            yield self._part(image, tile, places)

    def _part(self, image: ImageRecord, window: Window, places: Sequence[int]) -> ImageRecord:
        left, top, right, bottom = window
        named = {*expression.targets for expression in image.expressions}
        regions = {}
        for place in places:
            region = image.regions[place]
            if (box := cut(region.box, window)) is None or min(box.w, box.h) < 1 < min(
                region.box.w, region.box.h
            ):
                continue
            if box != region.box:
                is_sliver = place not in named and share_inside(region.box, window) < _LEAST_SHARE
                self._counts["slivers" if is_sliver else "boxes_clipped"] += not region.is_ignore
                if is_sliver and Holds.IGNORE_REGIONS in self._lacks:
                    continue
                region = replace(region, box=box, outline=None, is_ignore=region.is_ignore or is_sliver)
            regions[place] = _moved(region, -left, -top)
        path = PurePosixPath(image.path)
        suffix = path.suffix if path.suffix.lower() in {".jpg", ".jpeg"} else ".png"
        stem = f"{path.stem}_{path.suffix[1:]}"
        stem = stem if len(stem.encode()) <= 180 else f"{stem[:40]}-{image.sha256[:12]}"
        name = f"{stem}__{left}_{top}_{right}_{bottom}{suffix}"
        part = image.with_regions(regions)
        part.path, part.size, part.window = str(path.with_name(name)), (right - left, bottom - top), window
        return part


def _contents(image: ImageRecord, windows: Sequence[Window]) -> Iterator[tuple[Window, list[int]]]:
    """Each window, with the places of the regions that reach into it."""
    if windows:
        places = defaultdict(list)
        bounds = bounds_of([region.box for region in image.regions])
        for i, place in touching(np.array(windows, dtype=np.float64), bounds).T.tolist():
            places[i].append(place)
        yield from ((window, sorted(places[i])) for i, window in enumerate(windows))


def _starts(length: int, side: int, overlap: float) -> list[int]:
    """Evenly spread, so that the last tile ends at the edge and is as large as the others."""
    steps = math.ceil(max(length - side, 0) / (side * (1 - overlap)))
    return [(length - side) * step // steps for step in range(steps + 1)] if steps else [0]


def _moved(region: RegionRecord, dx: float, dy: float) -> RegionRecord:
    box = replace(region.box, cx=region.box.cx + dx, cy=region.box.cy + dy)
    outline = region.outline and [[(x + dx, y + dy) for x, y in ring] for ring in region.outline]
    return replace(region, box=box, outline=outline)
