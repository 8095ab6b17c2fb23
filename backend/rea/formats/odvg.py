"""ODVG, which Grounding DINO trains on: a line of JSON for each sentence, or for each image's objects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from io import StringIO
from typing import Any

from msgspec import Struct

from rea.errors import Invalid
from rea.formats import json_stream
from rea.formats.collector import Collector, Page
from rea.formats.entries import (
    Four,
    Number,
    Span,
    Word,
    as_list,
    joined,
    parsed,
    rounded,
    stated_size,
    stated_split,
    stated_status,
)
from rea.formats.grouping import grouped
from rea.formats.output import Output, size_of
from rea.formats.record import Dataset
from rea.formats.source import LabelSet, SourceFile, Surroundings
from rea.geometry.box import Box
from rea.terms import Split, Status

FILE = "annotations_odvg.jsonl"


class _Region(Struct):
    bbox: list[object]  # One box or several. msgspec 0.23 crashes on a union of a bounded number and a tuple.
    phrase: Word | list[Word] = ""
    tokens_positive: Sequence[Span] = ()
    category: Word = "object"  # Only detection lines, and our own, have one.
    status: str | None = None

    @property
    def boxes(self) -> list[Four]:
        are_several = self.bbox and isinstance(self.bbox[0], list)
        return parsed(self.bbox if are_several else [self.bbox], list[Four])


class _Grounding(Struct):
    caption: str
    regions: list[_Region]
    status: str | None = None


class _Detection(Struct):
    instances: list[object]  # Each is parsed alone, so that a bad one costs only itself.


class _Line(Struct):
    filename: str | int
    width: Number | None = None
    height: Number | None = None
    split: str | None = None
    grounding: _Grounding | None = None
    detection: _Detection | None = None


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    [file] = labels.files

    def by_image() -> Iterator[tuple[str, tuple[int, Any]]]:
        for line, raw in _entries(file, into):
            yield str(raw.get("filename") if isinstance(raw, dict) else None), (line, raw)

    with into.reading(file):
        for lines in grouped(by_image()):
            _image(lines, into)


def _image(lines: json_stream.Entries, into: Collector) -> None:
    page, seen, has_objects = None, set[str](), False

    def keys_of(page: Page, region: _Region) -> Iterator[str]:
        category, status = str(region.category), stated_status(region.status)
        for bounds in region.boxes:
            # A box is repeated for each sentence that names it.
            if (key := repr((category, bounds))) not in seen:
                into.region(page, category, Box.from_bounds(*bounds), key=key, status=status)
                seen.add(key)
            yield key

    problems = into.counts["problems"]
    for line, raw in lines:
        with into.entry(line):
            entry = parsed(raw, _Line)
            if not (entry.detection or entry.grounding):
                raise Invalid("It has neither `grounding` nor `detection`.")
            split = stated_split(entry.split)
            page = page or into.page(
                str(entry.filename), stated_size(entry.width, entry.height), is_complete=False
            )
            page.split = Split.strictest([page.split, split])
            has_objects |= entry.detection is not None
            for instance in entry.detection.instances if entry.detection else ():
                with into.entry(line):
                    list(keys_of(page, parsed(instance, _Region)))
            if said := entry.grounding:
                for text, span, regions in _sentences(said):
                    keys = [*keys_of(page, region) for region in regions]
                    into.expression(page, text, keys, line, status=stated_status(said.status), span=span)
    if page:
        page.is_complete = has_objects and into.counts["problems"] == problems


def _entries(file: SourceFile, into: Collector) -> json_stream.Entries:
    """A broken line costs only itself, where the file does have one for each entry."""
    with closing(file.lines()) as lines:
        _, first = next(lines, (0, ""))
    if not (first.startswith("{") and first.endswith(("}", "},"))):
        yield from json_stream.entries(file)
        return
    for number, line in file.lines():
        found = []
        with into.entry(number):
            found = list(json_stream.entries_in(StringIO(line.rstrip(",")), number))
        yield from found


def _sentences(said: _Grounding) -> list[tuple[str, Span | None, list[_Region]]]:
    """A caption about one thing is its sentence. In a caption about several, each phrase is one."""
    by_phrase = defaultdict(list)
    for region in said.regions:
        by_phrase[" ".join(map(str, as_list(region.phrase)))].append(region)
    if len(by_phrase) > 1:
        return [(phrase, None, regions) for phrase, regions in by_phrase.items()]
    spans = said.regions[0].tokens_positive if said.regions else ()
    return [(said.caption, joined(spans, said.caption), said.regions)]


def emit(dataset: Dataset, out: Output) -> None:
    with out.open(FILE) as file:
        for image in dataset.images:
            out.add_picture(image, image.path)
            width, height = size_of(image)
            boxes = [rounded(out.clipped(region, image)) for region in image.regions]
            for expression in image.expressions:
                start, end = expression.target_span or (0, len(expression.text))
                regions = [
                    {
                        "bbox": boxes[place],
                        "phrase": expression.text[start:end],
                        "tokens_positive": [[start, end]],
                        "category": image.regions[place].category,
                    }
                    | _status(image.regions[place].status)
                    for place in expression.targets
                ]
                grounding = {"caption": expression.text, "regions": regions} | _status(expression.status)
                entry = {"filename": image.path, "height": height, "width": width, "grounding": grounding}
                file.write(json_stream.encoded(entry | {"split": image.split or Split.TRAIN}) + b"\n")


def _status(status: Status | None) -> dict[str, Status]:
    return {"status": status} if status == Status.PROPOSED else {}
