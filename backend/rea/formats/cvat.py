"""CVAT for images 1.1. A box is given before its rotation, which is about its centre."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from xml.etree.ElementTree import Element

from rea.errors import Invalid
from rea.formats.collector import Collector, Page
from rea.formats.entries import rounded
from rea.formats.output import Output, size_of
from rea.formats.record import AttributeRecord, CategoryRecord, Dataset, ImageRecord, RegionRecord
from rea.formats.source import LabelSet, Surroundings, number
from rea.formats.xml_stream import Node, element, encoded, leaves, nodes
from rea.geometry.box import Box
from rea.terms import Split, Status

FILE = "annotations.xml"
_TASK_IDS = frozendict({split: number for number, split in enumerate(Split, 1)})
_SENTENCE = re.compile(r"(expression|description|caption|sentence|text)([ _-]?\d+)?", re.IGNORECASE)


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    with into.reading(labels.files[0]):
        for node in nodes(labels.files[0], {"meta", "image", "track"}):
            with into.entry(node.line):
                if node.tag == "meta":
                    for label in node.children(".//labels/label"):
                        if label.words("type") != "tag":
                            into.category(label.words("name"), attributes=list(_choices(label)))
                elif node.tag == "image":
                    _image(node, into)
                elif node.tag == "track":
                    raise Invalid("It is a video's track. Export the task as CVAT for images.")
                elif node.tag != "annotations":
                    raise Invalid(f"It is not CVAT, whose root is <annotations>, but has <{node.tag}>.")


def _choices(label: Node) -> Iterator[AttributeRecord]:
    for attribute in label.children("attributes/attribute"):
        if attribute.words("input_type") in {"select", "radio"}:
            values = [value.strip() for value in attribute.words("values").splitlines() if value.strip()]
            yield AttributeRecord(attribute.words("name"), values)


def _image(node: Node, into: Collector) -> None:
    width, height = map(round, node.numbers("width", "height"))
    page = into.page(node.get("name", ""), (width, height), is_complete=node.get("complete") != "false")
    page.split = Split.named(subset := node.get("subset", ""))
    if page.split is None and subset.lower() not in {"", "default"}:
        into.note(f"Its subset {subset[:40]!r} is none of train, val and test, so it comes in as train.")
    page.other_path = f"images/{subset}/{page.path}"
    for key, shape in enumerate(node.children("*")):
        if shape.tag != "tag":
            with into.entry(shape.line, page):
                _shape(shape, key, page, into)


def _shape(node: Node, key: int, page: Page, into: Collector) -> None:
    outline = None
    if node.tag == "box":
        box = Box.from_bounds(*node.numbers("xtl", "ytl", "xbr", "ybr"))
        box = Box(box.cx, box.cy, box.w, box.h, number(node.get("rotation", "0"), "rotation") % 360)
    elif node.tag == "polygon":
        pairs = [point.partition(",") for point in node.get("points", "").strip("; ").split(";")]
        ring = [(number(x, "x"), number(y, "y")) for x, _, y in pairs]
        box, outline = Box.around(ring), [ring] if len(ring) > 2 else None
    elif node.tag == "mask":
        left, top, width, height = node.numbers("left", "top", "width", "height")
        box = Box.from_bounds(left, top, left + width, top + height)
    else:
        raise Invalid(f"It is a <{node.tag}>. Only boxes, polygons and masks can be read.")
    stated = {child.get("name", ""): child.words(".") for child in node.children("attribute")}
    into.region(
        *(page, node.get("label", ""), box),
        key=key,
        outline=outline,
        is_ignore="true" in {stated.get("ignore", "").lower(), stated.get("iscrowd", "").lower()},
        status=Status.PROPOSED if node.get("status") == Status.PROPOSED else None,
        attributes={name: text for name, text in stated.items() if not _SENTENCE.fullmatch(name)},
    )
    for child in node.children("attribute"):
        if _SENTENCE.fullmatch(child.get("name", "")) and (text := child.words(".")):
            status = Status.PROPOSED if child.get("status") == Status.PROPOSED else None
            into.expression(page, text, [key], child.line, status=status)


def emit(dataset: Dataset, out: Output) -> None:
    targets = {category.name for category in dataset.categories if not category.is_landmark}
    sizes, most_sentences = Counter[Split](), 1
    with TemporaryFile() as images, out.open(FILE) as file:
        for image in dataset.images:
            split = image.split or Split.TRAIN
            out.add_picture(image, f"images/{split}/{image.path}")
            boxes = _boxes(image)
            most_sentences = max([most_sentences, *(len(_sentences_in(box)) for box in boxes)])
            width, height = size_of(image)
            node = element("image", *boxes, id=sizes[split], name=image.path, width=width, height=height)
            node.attrib |= {"subset": split, "task_id": str(_TASK_IDS[split])}
            sizes[split] += 1
            if not targets <= {*image.complete}:
                node.set("complete", "false")
            images.write(encoded(node))
        labels = element("labels", *(_label(category, most_sentences) for category in dataset.categories))
        # Only a project has splits: a task for each.
        tasks = (
            element(
                "task", *leaves(id=_TASK_IDS[split], name=split, size=size, mode="annotation", subset=split)
            )
            for split, size in sizes.items()
        )
        meta = element("meta", element("project", labels, element("tasks", *tasks)))
        file.write(b'<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n')
        file.write(encoded(meta))
        images.seek(0)
        shutil.copyfileobj(images, file)
        file.write(b"</annotations>\n")


def _boxes(image: ImageRecord) -> list[Element]:
    said: defaultdict[int, list[Element]] = defaultdict(list)
    for expression in image.expressions:
        others = said[expression.targets[0]]
        node = element("attribute", text=expression.text, name=_sentence_name(len(others)))
        if expression.status == Status.PROPOSED:
            node.set("status", expression.status)
        others.append(node)
    return [_box(region, said[place]) for place, region in enumerate(image.regions)]


def _box(region: RegionRecord, sentences: Sequence[Element]) -> Element:
    box = region.box
    xtl, ytl, xbr, ybr = rounded(Box(box.cx, box.cy, box.w, box.h).bounds)
    stated = {**region.attributes} | ({"ignore": "true"} if region.is_ignore else {})
    node = element(
        "box",
        *sentences,
        *(element("attribute", text=value, name=name) for name, value in stated.items()),
        label=region.category,
        occluded=0,
        xtl=xtl,
        ytl=ytl,
        xbr=xbr,
        ybr=ybr,
        z_order=0,
    )
    if box.angle:
        node.set("rotation", str(round(box.angle % 360, 3)))
    if region.status == Status.PROPOSED:
        node.attrib |= {"source": "auto", "status": region.status}
    return node


def _sentences_in(box: Element) -> list[Element]:
    return [child for child in box if _SENTENCE.fullmatch(child.get("name", ""))]


def _sentence_name(place: int) -> str:
    return f"expression_{place + 1}" if place else "expression"


def _label(category: CategoryRecord, sentences: int) -> Element:
    """CVAT drops any attribute that its label does not declare."""
    kinds = [(_sentence_name(place), "text", "", "") for place in range(sentences)]
    kinds += [("ignore", "checkbox", "false", "false")]
    kinds += [(a.name, "select", "", "\n".join(a.values)) for a in category.attributes]
    attributes = (
        element(
            "attribute", *leaves(name=name, mutable=False, input_type=kind, default_value=first, values=rest)
        )
        for name, kind, first, rest in kinds
    )
    return element("label", *leaves(name=category.name), element("attributes", *attributes))
