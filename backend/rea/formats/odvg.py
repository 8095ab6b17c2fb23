"""ODVG, which Grounding DINO trains on: a line of JSON for each sentence, or for each image's objects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from io import StringIO
from typing import Annotated, Any

from pydantic import BeforeValidator

from rea.errors import Invalid
from rea.formats import json_stream
from rea.formats.collector import Collector, Page
from rea.formats.entries import Entry, Four, Sized, Span, StatedStatus, as_list, joined, rounded, stated_split
from rea.formats.grouping import grouped
from rea.formats.output import Output, size_of
from rea.formats.record import Dataset
from rea.formats.source import LabelSet, SourceFile, Surroundings
from rea.geometry.box import Box
from rea.terms import Split, Status

FILE = "annotations_odvg.jsonl"


def _boxes(value: object) -> object:
    return value if isinstance(value, list) and value and isinstance(value[0], list) else [value]


class _Region(Entry):
    bbox: Annotated[list[Four], BeforeValidator(_boxes)]
    phrase: Annotated[Sequence[str], BeforeValidator(as_list)] = ()
    tokens_positive: Sequence[Span] = ()
    category: str = "object"  # Only detection lines, and our own, have one.
    status: StatedStatus | None = None


class _Grounding(Entry):
    caption: str
    regions: list[_Region]
    status: StatedStatus | None = None


class _Detection(Entry):
    instances: list[_Region]


class _Line(Sized):
    filename: str
    split: str = ""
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
        for bounds in region.bbox:
            # A box is repeated for each sentence that names it.
            if (key := repr((region.category, bounds))) not in seen:
                into.region(page, region.category, Box.from_bounds(*bounds), key=key, status=region.status)
                seen.add(key)
            yield key

    problems = into.counts["problems"]
    for line, raw in lines:
        with into.entry(line):
            entry = _Line.model_validate(raw)
            if not (entry.detection or entry.grounding):
                raise Invalid("It has neither `grounding` nor `detection`.")
            split = stated_split(entry.split)
            page = page or into.page(entry.filename, entry.size, is_complete=False)
            page.split = Split.strictest([page.split, split])
            has_objects |= entry.detection is not None
            for instance in entry.detection.instances if entry.detection else ():
                with into.entry(line):
                    list(keys_of(page, instance))
            if said := entry.grounding:
                for text, span, regions in _sentences(said):
                    keys = [*keys_of(page, region) for region in regions]
                    into.expression(page, text, keys, line, status=said.status, span=span)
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
        by_phrase[" ".join(region.phrase)].append(region)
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
