"""Label Studio's tasks. A box is in percent, and turns about its own first corner."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, field

from rea.errors import Invalid
from rea.formats import json_stream
from rea.formats.collector import Collector, Page
from rea.formats.entries import (
    Number,
    Word,
    as_list,
    parsed,
    rounded,
    stated_size,
    stated_split,
    stated_status,
)
from rea.formats.output import Output, size_of
from rea.formats.record import Dataset, ImageRecord
from rea.formats.source import LabelSet, Surroundings
from rea.formats.xml_stream import element, encoded
from rea.geometry.box import Box
from rea.terms import Status

FILE, CONFIG = "tasks.json", "label_config.xml"
_OURS, _IGNORE = "REA-Engine", "ignore"
_PICTURE = re.compile(r"\.(jpe?g|png|tiff?|webp)(\?|$)", re.IGNORECASE)
_SHAPELESS = ("ellipse", "keypoint", "textarea", "choices")  # The last two repeat their region's shape.


class _Value(Struct):
    x: Number | None = None
    y: Number | None = None
    width: Number = 0
    height: Number = 0
    rotation: Number | None = 0
    points: Sequence[tuple[Number, Number]] = ()
    rectanglelabels: Sequence[Word] = ()
    polygonlabels: Sequence[Word] = ()
    labels: Sequence[Word] = ()
    choices: Sequence[Word] = ()
    text: Word | list[Word] = []


class _Result(Struct):
    id: Word | None = None
    type: str = ""
    original_width: Number | None = None
    original_height: Number | None = None
    value: _Value = field(default_factory=_Value)
    score: Number | None = None
    status: str | None = None


class _Work(Struct):
    result: Sequence[_Result]
    was_cancelled: bool = False
    ground_truth: bool = False
    model_version: Word | None = None


class _Task(Struct):
    data: dict[str, Any]
    annotations: Sequence[_Work] = ()
    predictions: Sequence[_Work | int] = ()  # An export gives only their ids unless it is asked for more.


def collect(labels: LabelSet, around: Surroundings, into: Collector) -> None:
    [file] = labels.files
    with into.reading(file):
        for line, raw in json_stream.entries(file):
            with into.entry(line):
                task = parsed(raw, _Task)
                done = [work for work in task.annotations if not work.was_cancelled]
                guesses = [work for work in task.predictions if isinstance(work, _Work)][-1:]
                # Of several people's work, the ground truth or else the last. It was made from the guesses.
                chosen = sorted(done, key=lambda work: work.ground_truth)[-1:]
                guesses = [work for work in guesses if not done or work.model_version == _OURS]
                page = _page(task, [*work.result for work in chosen + guesses], into)
                page.is_complete = bool(done) and parsed(task.data.get("complete"), bool | None) is not False
                for work in chosen + guesses:
                    status = None if chosen and work is chosen[0] else Status.PROPOSED
                    for key, results in _regions(work):
                        with into.entry(line, page):
                            page.size = page.size or around.size_of(page.other_path, file.name)
                            _region(results, (status is None, key), status, page, line, into)


def _page(task: _Task, results: Sequence[_Result], into: Collector) -> Page:
    texts = [value for value in task.data.values() if isinstance(value, str)]
    address = task.data.get("image") or next(filter(_PICTURE.search, texts), None)
    if not isinstance(address, str):
        raise Invalid("Its `data` names no image.")
    size = next(filter(None, (stated_size(r.original_width, r.original_height) for r in results)), None)
    page = into.page(
        address, size, is_complete=False, split=stated_split(parsed(task.data.get("split"), str | None))
    )
    path = unquote(address.partition("?d=")[2] or address.partition("?")[0])
    _, is_uploaded, name = path.rpartition("/upload/")
    page.other_path = (
        re.sub(r"^(\d+/)?([0-9a-f]{8}-)?", "", name) if is_uploaded else path
    )  # It gains a prefix.
    return page


def _regions(work: _Work) -> Iterator[tuple[object, list[_Result]]]:
    """A region's box, class and text are results with one id."""
    by_id: defaultdict[object, list[_Result]] = defaultdict(list)
    for place, result in enumerate(work.result):
        by_id[result.id or place].append(result)
    return (
        (key, results)
        for key, results in by_id.items()
        if any(r.original_width for r in results) or _shaped(results)
    )


def _shaped(results: Sequence[_Result]) -> list[_Result]:
    return [result for result in results if result.value.x is not None or result.value.points]


def _region(
    results: Sequence[_Result], key: object, status: Status | None, page: Page, line: int, into: Collector
) -> None:
    shaped = [result for result in _shaped(results) if not result.type.startswith(_SHAPELESS)]
    if not shaped or page.size is None:
        raise Invalid(
            f"Its result of type `{results[0].type}` has no rectangle or polygon. Only those can be read."
        )
    value, values = shaped[0].value, [result.value for result in results]
    across, down = page.size[0] / 100, page.size[1] / 100
    ring = [(round(x * across, 3), round(y * down, 3)) for x, y in value.points]
    if value.x is None:
        box = Box.around(ring)
    elif value.y is None:
        raise Invalid("Its rectangle has no `y`.")
    else:
        angle, w, h = (value.rotation or 0) % 360, value.width * across, value.height * down
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        centre = value.x * across + (w * cos - h * sin) / 2, value.y * down + (w * sin + h * cos) / 2
        box = Box(*rounded([*centre, w, h, angle]))
    names = chain.from_iterable([*v.rectanglelabels, *v.polygonlabels, *v.labels] for v in values)
    into.region(
        *(page, str(next(names, "object")), box),
        key=key,
        outline=[ring] if len(ring) > 2 else None,
        is_ignore=any(_IGNORE in v.choices for v in values),
        status=status,
        score=shaped[0].score if status else None,
    )
    for result in results:
        for text in as_list(result.value.text):
            into.expression(page, str(text), [key], line, status=status or stated_status(result.status))


def emit(dataset: Dataset, out: Output) -> None:
    targets = {category.name for category in dataset.categories if not category.is_landmark}
    with out.open(FILE) as file, json_stream.writing_list(file) as tasks:
        for image in dataset.images:
            out.add_picture(image, image.path)
            data = {"image": image.path, "split": image.split, "complete": targets <= {*image.complete}}
            task: dict[str, object] = {"data": data}
            accepted, proposed = _results(image)
            if accepted or data["complete"]:
                task["annotations"] = [{"result": accepted}]
            if proposed:
                task["predictions"] = [{"model_version": _OURS, "result": proposed}]
            tasks.extend([task])
    per_region = {"toName": "image", "perRegion": "true"}
    classes = (element("Label", value=category.name) for category in dataset.categories)
    config = element(
        "View",
        element("Image", name="image", value="$image", zoom="true"),
        element("RectangleLabels", *classes, name="label", toName="image"),
        element("TextArea", name="expr", editable="true", **per_region),
        element("Choices", element("Choice", value=_IGNORE), name="kind", **per_region),
    )
    with out.open(CONFIG) as file:
        file.write(encoded(config))


def _results(image: ImageRecord) -> tuple[list[object], list[object]]:
    """Those of the accepted regions, and those of the proposed."""
    width, height = size_of(image)
    texts: defaultdict[tuple[int, bool], list[str]] = defaultdict(list)
    for expression in image.expressions:
        texts[expression.targets[0], expression.status == Status.PROPOSED].append(expression.text)
    accepted: list[object] = []
    proposed: list[object] = []
    for place, region in enumerate(image.regions):
        box, (x, y) = region.box, region.box.corners[0]
        shares = rounded([100 * x / width, 100 * y / height, 100 * box.w / width, 100 * box.h / height], 7)
        shape = dict(zip(("x", "y", "width", "height"), shares, strict=True)) | {"rotation": box.angle % 360}
        sure, drafts = texts[place, False], texts[place, True]
        parts: list[tuple[str, str, str, list[str], dict[str, object]]] = [
            ("rectanglelabels", "label", "rectanglelabels", [region.category], _score(region.score)),
            ("textarea", "expr", "text", sure, {}),
            ("textarea", "expr", "text", drafts, {"status": Status.PROPOSED}),
            ("choices", "kind", "choices", [_IGNORE] * region.is_ignore, {}),
        ]
        (proposed if region.status == Status.PROPOSED else accepted).extend(
            {"id": f"r{place + 1}", "type": kind, "from_name": control, "to_name": "image"}
            | {"original_width": width, "original_height": height, "image_rotation": 0}
            | {"value": shape | {key: words}}
            | more
            for kind, control, key, words, more in parts
            if words
        )
    return accepted, proposed


def _score(score: float | None) -> dict[str, object]:
    return {} if score is None else {"score": round(score, 4)}
