"""Every format against itself, and against the examples of its own description."""

import json
import math
import pickle
import shutil
from dataclasses import replace
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rea.formats import qwen
from rea.formats.record import ExpressionRecord, ImageRecord, RegionRecord
from rea.geometry.box import Box
from rea.geometry.cutting import cut
from rea.terms import Split, Status
from tests.support.datasets import NAMES, READABLE, SIZE, UTM, Found, written

# What each format is known to hold. It is stated here, apart from the code that it checks.
ANGLE = {"coco", "refcoco", "grefcoco", "mdetr", "dota", "yolo-obb", "voc", "cvat", "label-studio", "geojson"}
TEXT = {"coco", "refcoco", "grefcoco", "mdetr", "odvg", "voc", "cvat", "label-studio", "geojson"}
ANY_TARGETS = {"coco", "grefcoco", "mdetr", "odvg"}
ONLY_TARGETS = {"mdetr", "odvg"}
NO_IGNORE = {"yolo", "yolo-obb"}
COMPLETE = {"coco", "dota", "yolo", "yolo-obb", "voc", "visdrone", "cvat", "label-studio"}
PIXELS = {"voc": 0.71, "visdrone": 0.71, "dota": 0.03}  # How far rounding may move a corner.

CAR, TURNED = Box(120, 210, 40, 20), Box(120, 210, 40, 20, 30)
PATHS = "flight 1/DJI_0001.JPG", "flight 2/DJI_0001.JPG", "flight 2/DJI_0001.png", "é 中.v2.jpg"

boxes = st.builds(
    Box,
    *(st.floats(100, 900), st.floats(100, 400), st.floats(3, 120), st.floats(3, 120)),
    st.sampled_from([0, 0, 90, 180]) | st.floats(1, 359),
).map(Box.rounded)
words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
texts = st.lists(words, min_size=1, max_size=3).map(" ".join)


@st.composite
def images(draw, path):
    shapes = draw(st.lists(boxes, min_size=1, max_size=4, unique_by=lambda box: (box.cx, box.cy)))
    regions = [RegionRecord(draw(st.sampled_from(NAMES)), box, status=Status.ACCEPTED) for box in shapes]
    targets = st.lists(st.integers(0, len(regions) - 1), max_size=3, unique=True)
    said = [ExpressionRecord(t, draw(targets), Status.ACCEPTED) for t in draw(st.sets(texts, max_size=3))]
    regions += [RegionRecord("car", box, is_ignore=True) for box in draw(st.lists(boxes, max_size=1))]
    split = draw(st.sampled_from(Split))
    return ImageRecord(path, SIZE, NAMES, None, split, regions, said, georeference=UTM, has_namesake=True)


def street(box=CAR, text="the red car"):
    said = [ExpressionRecord(text, [0], Status.ACCEPTED, (4, 11))]
    regions = [RegionRecord("car", box, status=Status.ACCEPTED)]
    return ImageRecord("a.jpg", SIZE, NAMES, None, Split.TRAIN, regions, said, georeference=UTM)


def is_same(found, region, name):
    """Corner for corner, so that the heading must survive too."""
    box = region.box if name in ANGLE else Box.from_bounds(*region.box.bounds)
    distance = max(map(math.dist, found.box.corners, box.corners, strict=True))
    is_alike = (found.category, found.is_ignore) == (region.category, region.is_ignore)
    return distance <= PIXELS.get(name, 0.01) and (is_alike or (region.is_ignore and found.is_ignore))


@pytest.mark.parametrize("name", READABLE)
@settings(max_examples=12)
@given(st.tuples(*map(images, PATHS)))
def test_what_a_format_can_hold_survives_export_and_import(tmp_path_factory, name, originals):
    folder = tmp_path_factory.getbasetemp() / mkdtemp(dir=tmp_path_factory.getbasetemp()) / "out"
    originals = [*originals, replace(street(), path="z.jpg")]
    written(folder, name, originals)

    found = Found(folder, [image.path for image in originals])

    assert ({labels.format for labels in found.sets}, found.problems) == ({name}, [])
    for image in originals:
        said = [e for e in image.expressions if name in TEXT and (len(e.targets) == 1 or name in ANY_TARGETS)]
        named = {*expression.targets for expression in said}
        kept = [r for i, r in enumerate(image.regions) if name not in ONLY_TARGETS or i in named]
        kept = [region for region in kept if not (region.is_ignore and name in NO_IGNORE)]
        if not kept and not said:
            assert image.path not in found.images
            continue
        back = found.images[image.path]
        assert len(back.regions) == len(kept)
        assert all(any(is_same(other, region, name) for other in back.regions) for region in kept)
        targets = {e.text: [back.regions[place] for place in e.targets] for e in back.expressions}
        assert len(back.expressions) == len(said)
        for expression in said:
            pairs = zip(targets[expression.text], expression.targets, strict=True)
            assert all(is_same(other, image.regions[place], name) for other, place in pairs)
        assert bool(back.complete) == (name in COMPLETE)
        assert back.split == image.split
    shutil.rmtree(folder.parent)


@pytest.mark.parametrize("name", ["coco", "grefcoco", "mdetr", "odvg", "cvat", "label-studio", "geojson"])
def test_drafts_come_back_as_drafts_on_an_image_that_is_not_complete(tmp_path, name):
    draft = RegionRecord("van", Box(500, 100, 40, 20), status=Status.PROPOSED, score=0.5)
    image = replace(street(), complete=[])
    image.regions.append(draft)
    image.expressions += [ExpressionRecord(f"guess {place}", [place], Status.PROPOSED) for place in (0, 1)]
    written(tmp_path / "out", name, [image], include_proposed=True)
    back = Found(tmp_path / "out").image
    assert [region.status == Status.PROPOSED for region in back.regions] == [False, True]
    assert [expression.status == Status.PROPOSED for expression in back.expressions] == [False, True, True]
    assert back.complete == []


EXAMPLES = {
    "dota": (
        "a.txt",
        "imagesource:GoogleEarth\r\ngsd:null\r\n107.7 191.3 142.3 211.3 132.3 228.7 97.7 208.7 car",
    ),
    "yolo-obb": ("a.txt", "0 0.10768 0.38268 0.14232 0.42268 0.13232 0.45732 0.09768 0.41732"),
    "voc": (
        "a.xml",
        "<annotation><filename>a</filename><object><type>robndbox</type><name>car</name><robndbox><cx>120</cx>"
        "<cy>210</cy><w>40</w><h>20</h><angle>0.5236</angle></robndbox></object></annotation>",
    ),
    "cvat": (
        "annotations.xml",
        '<annotations><image name="a.jpg" width="1000" height="500">'
        '<box label="car" xtl="100" ytl="200" xbr="140" ybr="220" rotation="30"/></image></annotations>',
    ),
    "label-studio": (
        "project-1.json",
        '[{"data":{"image":"/data/upload/1/8f3a2b1c-%61.jpg"},"annotations":[{"result":[{"id":"r1",'
        '"type":"rectanglelabels","original_width":1000,"original_height":500,"value":{"x":10.768,"y":38.268,'
        '"width":4,"height":4,"rotation":30,"rectanglelabels":["car"]}}]}]}]',
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_formats_own_pivot_and_corner_order_give_the_same_turned_box(tmp_path, name):
    (tmp_path / EXAMPLES[name][0]).write_text(EXAMPLES[name][1])
    found = Found(tmp_path)
    assert [labels.format for labels in found.sets] == [name]
    assert max(map(math.dist, found.image.regions[0].box.corners, TURNED.corners, strict=True)) < 0.1


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("yolo", "labels/train/a.txt", "0 0.12000000 0.42000000 0.04000000 0.04000000\n"),
        ("visdrone", "train/annotations/a.txt", "100,200,40,20,1,4,0,0\n"),
        ("dota", "train/labelTxt/a.txt", "100.00 200.00 140.00 200.00 140.00 220.00 100.00 220.00 car 0\n"),
        ("voc", "Annotations/a.xml", "<xmin>101</xmin><ymin>201</ymin><xmax>140</xmax><ymax>220</ymax>"),
        ("odvg", "annotations_odvg.jsonl", '"bbox":[100.0,200.0,140.0,220.0],"phrase":"red car"'),
        ("mdetr", "annotations_mdetr.json", '"tokens_positive":[[4,7],[8,11]]'),
    ],
)
def test_an_upright_box_is_written_as_the_format_describes(tmp_path, name, file, text):
    written(tmp_path / "out", name, [street()])
    assert "".join(text.split()) in "".join((tmp_path / "out" / file).read_text().split())


@pytest.mark.parametrize(
    ("family", "answer"),
    [
        ("qwen3-vl", '[{"bbox_2d": [100, 400, 140, 440], "label": "the (image) car"}]'),
        ("qwen2.5-vl", '[{"bbox_2d": [101, 202, 141, 222], "label": "the (image) car"}]'),
        ("qwen2-vl", "<|box_start|>(100,400),(140,440)<|box_end|>"),
        ("ms-swift", '"bbox": [[100.0, 200.0, 140.0, 220.0]]'),
    ],
)
def test_qwens_boxes_are_on_the_scale_of_its_family(tmp_path, family, answer):
    written(tmp_path / "out", "qwen", [street(text="the <image> car")], family=family)
    text = (tmp_path / "out/conversations.json").read_text()
    [entry] = json.loads(text)
    assert answer in (entry["conversations"][1]["value"] if "conversations" in entry else json.dumps(entry))
    assert text.count("<image>") == 1


def test_qwen25_sees_multiples_of_28_within_its_budget():
    assert [*map(qwen.resized, [(1000, 500), (8000, 6000), (20, 20)])] == [
        (1008, 504),
        (4116, 3080),
        (56, 56),
    ]


def test_refcocos_pickle_is_the_same_list_as_its_json(tmp_path):
    written(tmp_path / "out", "refcoco", [street(), replace(street(text="é 中"), path="b.jpg")])
    refs = pickle.loads((tmp_path / "out/refcoco/refs(unc).p").read_bytes())
    assert refs == json.loads((tmp_path / "out/refcoco/refs(unc).json").read_text())
    assert (refs[0]["ann_id"], refs[0]["sentences"][0]["tokens"]) == (1, ["the", "red", "car"])


def test_refdrones_boxes_count_from_one_while_its_categories_count_from_zero(tmp_path):
    names = [
        "pedestrian",
        "people",
        "bicycle",
        "car",
        "van",
        "truck",
        "tricycle",
        "awning-tricycle",
        "bus",
        "motor",
        "others",
    ]
    image = {"file_name": "a.jpg", "dataset_name": "RefDrone"}
    car = {"category_id": "4", "bbox": [100, 200, 40, 20], "empty": False}
    document = {
        "images": [
            image | {"id": n, "caption": text} for n, text in enumerate(["cars", "red cars", "a ship"])
        ],
        "annotations": [
            *(car | {"id": n, "image_id": n} for n in (0, 1)),
            {"id": 2, "image_id": 2, "category_id": -1, "bbox": [0, 0, 0, 0], "iscrowd": -1, "empty": True},
        ],
        "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
    }
    (tmp_path / "RefDrone_test_mdetr.json").write_text(json.dumps(document))
    found = Found(tmp_path).image
    assert [region.category for region in found.regions] == ["car"]
    assert ([e.targets for e in found.expressions], found.split) == ([[0], [0], []], Split.TEST)


def voc(*objects):
    box = "<bndbox><xmin>{}</xmin><ymin>200</ymin><xmax>140</xmax><ymax>220</ymax></bndbox>"
    parts = (f"<object><name>{name}</name>{box.format(left)}{more}</object>" for name, left, more in objects)
    return f"<annotation>{''.join(parts)}</annotation>"


def test_voc_counts_from_one_unless_its_own_numbers_show_otherwise(tmp_path):
    (tmp_path / "a.xml").write_text(voc(("car", 100, "")))
    assert Found(tmp_path).image.regions[0].box.bounds == (99, 199, 140, 220)
    (tmp_path / "b.xml").write_text(voc(("DontCare", 0, "")))
    found = Found(tmp_path, ["a.jpg", "b.jpg"])
    assert found.image.regions[0].box == CAR
    assert [(r.category, r.is_ignore) for r in found.images["b.jpg"].regions] == [("car", True)]


def test_dior_rsvg_is_unshifted_not_complete_and_split_by_its_objects(tmp_path):
    (tmp_path / "Annotations").mkdir()
    said = ("car", 100, "<description>the car</description>")
    (tmp_path / "Annotations/a.xml").write_text(voc(said, said))
    (tmp_path / "train.txt").write_text("0\n")
    (tmp_path / "test.txt").write_text("1\n")
    found = Found(tmp_path).image
    assert (found.regions[0].box, found.complete, found.split) == (CAR, [], Split.TEST)
    assert [expression.targets for expression in found.expressions] == [[0], [1]]


def test_a_box_over_the_edge_stays_a_rectangle_that_ultralytics_takes(tmp_path):
    summary = written(tmp_path / "out", "yolo-obb", [street(Box(10, 210, 60, 20, 30))])
    assert all(0 <= float(value) <= 1 for value in (tmp_path / "out/labels/train/a.txt").read_text().split())
    box = Found(tmp_path / "out").image.regions[0].box
    assert (summary.boxes_clipped, box.angle, box.h) == (1, pytest.approx(30, abs=0.01), pytest.approx(20))


@given(boxes, st.floats(0, 1), st.floats(0, 1))
def test_a_cut_box_keeps_its_heading_and_lies_in_both(box, x, y):
    window = left, top, right, bottom = box.cx - 1 - 60 * x, box.cy - 1 - 60 * y, 2000, box.cy + 70
    inside = cut(box, window)
    assert inside.angle == box.angle
    assert all(left - 1e-6 <= x <= right and top - 1e-6 <= y <= bottom + 1e-6 for x, y in inside.corners)
    cos, sin = math.cos(math.radians(box.angle)), math.sin(math.radians(box.angle))
    for dx, dy in ((x - box.cx, y - box.cy) for x, y in inside.corners):
        assert abs(dx * cos + dy * sin) <= box.w / 2 + 1e-6
        assert abs(dy * cos - dx * sin) <= box.h / 2 + 1e-6
