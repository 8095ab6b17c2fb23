"""MDETR's COCO, as RefDrone uses it. Each of its `images` is one sentence, with its targets' boxes."""

import re
from dataclasses import dataclass, field
from itertools import count

from rea.errors import Invalid
from rea.formats import coco, json_stream, visdrone
from rea.formats.collector import Collector, Page
from rea.formats.entries import Span, StatedStatus, joined, key_of, stated_split
from rea.formats.output import Output
from rea.formats.record import Dataset, ExpressionRecord
from rea.formats.source import LabelSet, Surroundings
from rea.terms import Split, Status

FILE = "annotations_mdetr.json"
_NO_TARGET = {"category_id": -1, "bbox": [0, 0, 0, 0], "area": -1, "iscrowd": -1, "empty": True}


class _Image(coco.Image):
    caption: str
    dataset_name: str = ""
    status: StatedStatus | None = None


class _Annotation(coco.Annotation):
    tokens_positive: list[Span] | None = None


@dataclass(slots=True)
class _Sentence:
    image: _Image
    page: Page
    keys: list[int] = field(default_factory=list)
    span: Span | None = None
    line: int | None = None  # Of its last annotation.
    is_whole: bool = True


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    [file] = labels.files
    with into.reading(file):
        names, images = coco.header(file, _Image, into)
        stated = next(filter(None, map(Split.named, re.split(r"[\W_]", file.name.stem))), None)
        pages: dict[str, Page] = {}
        for image in images.values():
            if image.file_name not in pages:
                split = stated_split(image.split) or stated
                pages[image.file_name] = into.page(
                    image.file_name, image.size, is_complete=False, split=split
                )
                pages[image.file_name].flight = image.flight
        sentences = {key: _Sentence(image, pages[image.file_name]) for key, image in images.items()}
        # RefDrone's boxes have VisDrone's numbers, from 1, while its list of categories counts from 0.
        from_zero = [names.get(str(number)) for number in range(10)] == list(visdrone.CATEGORIES[1:11])
        shifted = {str(int(key) + 1): name for key, name in names.items() if from_zero and key.isdecimal()}
        seen: set[int] = set()
        for key, value in json_stream.members(file):
            if key == "annotations":
                for line, raw, sentence in coco.owned(json_stream.listed(key, value), sentences, into):
                    sentence.line = line
                    if not (raw.get("empty") is True or key_of(raw.get("category_id")) == "-1"):
                        is_shifted = from_zero and sentence.image.dataset_name.lower() == "refdrone"
                        _target(raw, sentence, shifted if is_shifted else names, seen, into)
        for said in sentences.values():
            if said.is_whole:
                keys = said.keys if said.line else None
                into.expression(
                    said.page, said.image.caption, keys, said.line, status=said.image.status, span=said.span
                )


def _target(raw: object, sentence: _Sentence, names: dict[str, str], seen: set[int], into: Collector) -> None:
    was_whole, sentence.is_whole = sentence.is_whole, False
    with into.entry(sentence.line):
        entry = _Annotation.model_validate(raw)
        if entry.category_id not in names:
            raise Invalid(f"There is no category {entry.category_id}.")
        # A box is repeated for each sentence that names it.
        key = hash((sentence.page.path, entry.category_id, repr((entry.bbox, entry.rotated_bbox))))
        if key not in seen:
            entry.add_to(sentence.page, names[entry.category_id], key, into)
            seen.add(key)
        sentence.keys.append(key)
        sentence.span = sentence.span or joined(entry.tokens_positive or (), sentence.image.caption)
        sentence.is_whole = was_whole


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
