"""Pascal VOC, with roLabelImg's `robndbox` and DIOR-RSVG's `description`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from xml.etree.ElementTree import Element

from rea.errors import Invalid
from rea.formats.collector import Collector, Page
from rea.formats.entries import rounded
from rea.formats.output import Output, size_of
from rea.formats.record import Dataset, ImageRecord, RegionRecord
from rea.formats.source import LabelSet, SourceFile, Surroundings
from rea.formats.xml_stream import Node, element, encoded, leaves, nodes
from rea.geometry.box import Box
from rea.terms import Split

_OURS = "REA-Engine"
_CLASSES = "labelmap.txt"  # CVAT and Datumaro know only VOC's own twenty without it.
_IGNORED = re.compile(r"don'?t[ _-]?care|ignored?([ _-]regions?)?", re.IGNORECASE)


def collect(labels: LabelSet, around: Surroundings, into: Collector) -> None:
    by_stem = dict(_listed(labels.nearby(around, "ImageSets/Main"), into))
    by_number = dict(_listed(around.files_in(labels.folder / ".."), into))
    first_pixel = _first_pixel(labels.files)
    for file in around.files_in(labels.folder / ".."):
        if file.name.name.lower() == _CLASSES:
            with into.reading(file):
                for name in (line.partition(":")[0] for _, line in file.lines() if not line.startswith("#")):
                    if not re.fullmatch(f"background|{_IGNORED.pattern}", name, re.IGNORECASE):
                        into.category(name)
    for file in labels.files:
        with into.reading(file):
            page = into.page(file.stem, None, is_complete=True)
            page.split = by_stem.get(file.name.stem, file.split)
            if file.path.stat().st_size == 0:  # It may as well be a failed save as empty ground.
                page.is_complete = False
                continue
            for key, node in zip(count(), nodes(file, {"object"})):
                if page.is_refused:
                    break
                if node.tag != "object":
                    _header(node, page)
                    continue
                with into.entry(node.line, page):
                    _object(node, key, first_pixel, page, into)
    # DIOR-RSVG splits objects, numbered through its files. An image goes with the strictest of its own.
    numbers = count()
    for page in into.pages if into.counts["expressions"] and not by_stem else ():
        splits = [by_number.get(str(next(numbers))) for _ in range(page.regions)]
        page.split = Split.strictest(splits) or page.split


def _header(root: Node, page: Page) -> None:
    if root.tag != "annotation":
        raise Invalid(f"It is not VOC, whose root is <annotation>, but has <{root.tag}>.")
    for size in root.children("size[width][height]"):
        width, height = map(round, size.numbers("width", "height"))
        page.size = (width, height) if width and height else None
    page.other_path = root.words("filename")
    if page.expressions and root.words("source/database") != _OURS:
        page.is_complete = False  # DIOR-RSVG lists only the objects that it describes.


def _object(node: Node, key: int, first_pixel: int, page: Page, into: Collector) -> None:
    if turned := node.children("robndbox"):
        cx, cy, w, h, radians = turned[0].numbers("cx", "cy", "w", "h", "angle")
        box = Box(cx, cy, w, h, round(math.degrees(radians), 3) % 360)
    elif upright := node.children("bndbox"):
        left, top, right, bottom = upright[0].numbers("xmin", "ymin", "xmax", "ymax")
        box = Box.from_bounds(left - first_pixel, top - first_pixel, right, bottom)
    else:
        raise Invalid("It has neither <bndbox> nor <robndbox>.")
    name = node.words("name")
    is_difficult = node.words("difficult").lower() in {"1", "true"}
    into.region(page, None if _IGNORED.fullmatch(name) else name, box, key=key, is_ignore=is_difficult)
    for description in node.children("description"):
        if text := description.words("."):
            into.expression(page, text, [key], description.line)


def _first_pixel(files: Sequence[SourceFile]) -> int:
    """True VOC counts pixels from 1. DIOR-RSVG counts from 0, and so does a set with a 0 anywhere in it."""
    for file in files:
        try:
            with file.path.open("rb") as stream:
                text = stream.read(2**20)
        except OSError:
            continue  # Reported when it is read.
        if _OURS.encode() in text:
            return 1
        if re.search(rb"<[xy]min>\s*(-|0[.\s<])|</bndbox>\s*<description>", text):
            return 0
    return 1


def _listed(lists: Iterable[SourceFile], into: Collector) -> Iterator[tuple[str, Split]]:
    for file in lists:
        if file.name.suffix.lower() == ".txt" and (split := Split.named(file.name.stem)):
            with into.reading(file):
                yield from ((stem, split) for _, stem in file.lines())


def emit(dataset: Dataset, out: Output) -> None:
    stems = defaultdict(list)
    for image in dataset.images:
        stem, _ = out.flat_name(image)
        stems[image.split or Split.TRAIN].append(stem)
        out.add_picture(image, f"JPEGImages/{stem}.jpg")  # VOC's loaders look for nothing else.
        width, height = size_of(image)
        texts = defaultdict(list)
        for expression in image.expressions:
            texts[expression.targets[0]].append(expression.text)
        root = element(
            "annotation",
            *leaves(folder="JPEGImages", filename=f"{stem}.jpg"),
            element("source", *leaves(database=_OURS)),
            element("size", *leaves(width=width, height=height, depth=3)),
            *(_element(region, texts[place], image, out) for place, region in enumerate(image.regions)),
        )
        with out.open(f"Annotations/{stem}.xml") as file:
            file.write(encoded(root))
    names = dict.fromkeys(["background", *(category.name for category in dataset.categories)])
    out.write_lines(_CLASSES, [f"{name}:::" for name in names if ":" not in name])
    for split, listed in stems.items():
        out.write_lines(f"ImageSets/Main/{split}.txt", listed)


def _element(region: RegionRecord, texts: Sequence[str], image: ImageRecord, out: Output) -> Element:
    """DIOR-RSVG's loader takes the third child for the box, and the fourth for the sentence."""
    box, (left, top, right, bottom) = region.box, out.whole_pixels(region, image)
    node = element(
        "object",
        *leaves(name=region.category, pose="Unspecified"),
        element("bndbox", *leaves(xmin=left + 1, ymin=top + 1, xmax=right, ymax=bottom)),
        *[*leaves(description=text) for text in texts],
        *leaves(truncated=0, difficult=int(region.is_ignore)),
    )
    if box.angle:
        cx, cy, w, h = rounded([box.cx, box.cy, box.w, box.h])
        turned = leaves(cx=cx, cy=cy, w=w, h=h, angle=round(math.radians(box.angle % 360), 7))
        node.extend([*leaves(type="robndbox"), element("robndbox", *turned)])
    return node
