"""MDETR's COCO, as RefDrone uses it. Each of its `images` is one sentence, with its targets' boxes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

from rea import limits
from rea.errors import Invalid
from rea.formats import coco, json_stream, visdrone
from rea.formats.collector import Collector, Page
from rea.formats.entries import Span, joined, key_of, parsed, stated_split, stated_status
from rea.formats.grouping import grouped
from rea.formats.output import Output
from rea.formats.record import Dataset, ExpressionRecord
from rea.formats.source import LabelSet, SourceFile, Surroundings
from rea.terms import Split, Status

FILE = "annotations_mdetr.json"
_NO_TARGET = {"category_id": -1, "bbox": [0, 0, 0, 0], "area": -1, "iscrowd": -1, "empty": True}


type _Listed = tuple[int, Any]  # An entry as the file has it, after its line.


class _Image(coco.Image, kw_only=True):
    caption: str
    dataset_name: str | None = None
    status: str | None = None


class _Annotation(coco.Annotation, kw_only=True):
    tokens_positive: list[Span] | None = None


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    [file] = labels.files
    with into.reading(file):
        names = coco.categories(file, into)
        stated = next(filter(None, map(Split.named, re.split(r"[\W_]", file.name.stem))), None)
        # RefDrone's boxes have VisDrone's numbers, from 1, while its list of categories counts from 0.
        from_zero = [names.get(str(number)) for number in range(10)] == list(visdrone.CATEGORIES[1:11])
        shifted = {str(n + 1): names[str(n)] for n in range(len(names)) if str(n) in names}
        for sentences in grouped(_sentences(file, into)):
            page, seen = None, set[str]()
            for line, raw, targets in sentences:
                image = parsed(raw, _Image)
                if page is None:
                    page = image.page(into, is_complete=False)
                    page.split = page.split or stated
                page.split = Split.strictest([page.split, stated_split(image.split)])
                is_shifted = from_zero and (image.dataset_name or "").lower() == "refdrone"
                with into.entry(line):
                    _add(image, line, targets, page, shifted if is_shifted else names, seen, into)


def _sentences(file: SourceFile, into: Collector) -> Iterator[tuple[str, tuple[int, Any, list[_Listed]]]]:
    """Each of `images` with its line and its annotations, after the name of its file."""

    def by_sentence() -> Iterator[tuple[str, tuple[bool, int, Any]]]:
        for line, raw in coco.listed(file, "images"):
            with into.entry(line):
                yield key_of(parsed(raw, _Image).id), (True, line, raw)
        for key, value in json_stream.members(file):
            for line, raw in json_stream.listed(key, value) if key == "annotations" else ():
                yield coco.owner_of(raw), (False, line, raw)

    for entries in grouped(by_sentence()):
        is_image, line, image = next(entries)
        if not is_image:
            coco.report_orphan(image, line, into)
            continue
        rest = [*islice(entries, limits.REGIONS_PER_IMAGE + 1)]
        if any(is_another and raw != image for is_another, _, raw in rest):
            raise Invalid(
                f"Two of its images have the id {key_of(image['id'])}, so its boxes cannot be placed."
            )
        if len(rest) > limits.REGIONS_PER_IMAGE:
            into.report(
                f"Its sentence is over the limit of {limits.REGIONS_PER_IMAGE:,} regions an image.", line
            )
        else:
            yield str(image["file_name"]), (line, image, [entry[1:] for entry in rest if not entry[0]])


def _add(
    image: _Image,
    line: int,
    targets: Sequence[_Listed],
    page: Page,
    names: Mapping[str, str],
    seen: set[str],
    into: Collector,
) -> None:
    boxed = [
        (at, raw)
        for at, raw in targets
        if raw.get("empty") is not True and key_of(raw.get("category_id")) != "-1"
    ]
    keys, span = [], None
    for at, raw in boxed:
        with into.entry(at):
            entry = parsed(raw, _Annotation)
            category = entry.category(names)
            # A box is repeated for each sentence that names it.
            if (key := repr((category, entry.bbox, entry.rotated_bbox))) not in seen:
                entry.add_to(page, category, key, into)
                seen.add(key)
            keys.append(key)
            span = span or joined(entry.tokens_positive or (), image.caption)
    if len(keys) == len(boxed):
        status = stated_status(image.status)
        into.expression(page, image.caption, keys if targets else None, line, status=status, span=span)


def emit(dataset: Dataset, out: Output) -> None:
    category_ids, entry_ids, annotation_ids = coco.numbered(dataset.categories), count(1), count(1)
    head, first_region = coco.head(dataset.categories), 1
    with out.open(FILE) as file, json_stream.writing_object(file, head, "images", "annotations") as lists:
        entries, annotations = lists
        for image_id, image in enumerate(dataset.images, 1):
            out.add_picture(image, image.path)
            for expression in image.expressions:
                number, spans = next(entry_ids), word_spans(expression)
                said = {"caption": expression.text, "dataset_name": "rea", "original_id": image_id}
                status = {"status": expression.status} if expression.status == Status.PROPOSED else {}
                entries.extend([coco.image_entry(number, image) | said | {"tokens_negative": []} | status])
                annotations.extend(
                    coco.annotation_entry(next(annotation_ids), number, category_ids, image.regions[place])
                    | {"empty": False, "original_id": first_region + place, "tokens_positive": spans}
                    for place in expression.targets
                )
                if not expression.targets:
                    ids = {"id": next(annotation_ids), "image_id": number, "original_id": -1}
                    annotations.extend([ids | _NO_TARGET | {"tokens_positive": []}])
            first_region += len(image.regions)


def word_spans(expression: ExpressionRecord) -> list[Span]:
    """Of the words that name its target; of all its words where that is not known."""
    start, end = expression.target_span or (0, len(expression.text))
    return [word.span() for word in re.compile(r"\S+").finditer(expression.text, start, end)]
