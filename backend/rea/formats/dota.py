"""DOTA: a text file for each image, and in it a line for each object: four corners, class, difficulty."""

from itertools import batched

from rea.errors import Invalid
from rea.formats.collector import Collector
from rea.formats.entries import rounded
from rea.formats.output import Output
from rea.formats.record import Dataset
from rea.formats.source import LabelSet, Surroundings, is_number, number
from rea.geometry.box import Box
from rea.terms import Split

HEADERS = ("imagesource:", "gsd:")


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    for file in labels.files:
        with into.reading(file):
            page = into.page(file.stem, None, is_complete=True, split=file.split)
            for line, fields in into.rows(file):
                if fields[0].lower().startswith(HEADERS):
                    continue
                with into.entry(line, page):
                    if len(fields) < 9:
                        raise Invalid(f"It has {len(fields)} fields, but DOTA has 8 numbers and a class.")
                    values = (number(field, "corner") for field in fields[:8])
                    box = Box.from_corners([(x, y) for x, y in batched(values, 2, strict=True)])
                    words = fields[8:]
                    difficulty = words.pop() if len(words) > 1 and is_number(words[-1]) else "0"
                    into.region(page, " ".join(words), box, is_ignore=number(difficulty, "difficulty") != 0)


def class_of(category: str) -> str:
    return "-".join(category.split())


def emit(dataset: Dataset, out: Output) -> None:
    for image in dataset.images:
        (stem, suffix), split = out.flat_name(image), image.split or Split.TRAIN
        out.add_picture(image, f"{split}/images/{stem}{suffix}")
        lines = []
        for region in image.regions:
            corners = " ".join(f"{value:.2f}" for value in rounded([*p for p in region.box.corners], 2))
            lines.append(f"{corners} {class_of(region.category)} {region.is_ignore:d}")
        out.write_lines(f"{split}/labelTxt/{stem}.txt", lines)
