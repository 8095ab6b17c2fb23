import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rea.errors import Invalid
from rea.formats import coco
from rea.formats.record import CategoryRecord, Dataset, ExpressionRecord, ImageRecord, RegionRecord
from rea.geometry.box import Box
from rea.terms import Split, Status
from tests.support import scenes


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("coco") / "labels.json"

    def read(document, encoding="utf-8"):
        path.write_bytes(json.dumps(document, ensure_ascii=False).encode(encoding))
        return coco.read(path)

    return read


quarters = st.integers(4, 4000).map(lambda number: number / 4)
regions = st.builds(
    RegionRecord,
    category=st.sampled_from(["car", "船"]),
    box=st.builds(Box, quarters, quarters, quarters, quarters, st.sampled_from([0, 30, 200.5])),
    outline=st.none()
    | st.lists(st.lists(st.tuples(quarters, quarters), min_size=5, max_size=8), min_size=1, max_size=2),
    is_ignore=st.booleans(),
    status=st.sampled_from([Status.ACCEPTED, Status.PROPOSED]),
    score=st.none() | st.just(0.5),
)


@given(st.lists(regions, min_size=1, max_size=4), st.sampled_from([[], ["car"], ["car", "船"]]))
def test_what_is_written_is_read_back(tmp_path_factory, regions, complete):
    expression = ExpressionRecord('the "é" one', range(len(regions)), Status.ACCEPTED, (4, 7))
    image = ImageRecord("f/a.jpg", (1000, 1000), complete, "f", Split.VAL, regions, [expression])
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    with path.open("wb") as file:
        coco.write(Dataset([CategoryRecord("car"), CategoryRecord("船")], [image]), file)

    [found] = coco.read(path).images

    assert (found.regions, list(found.complete), found.split) == (regions, complete, Split.VAL)
    assert found.expressions == [
        ExpressionRecord(expression.text, list(expression.targets), Status.ACCEPTED, (4, 7))
    ]
    assert path.read_bytes().isascii()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_other_tools_save_it_reads_like_a_clean_one(read, encoding):
    labels = scenes.street_labels()
    labels["images"][0] |= {"id": "0", "width": "800", "height": 500.0}
    for annotation in labels["annotations"]:
        annotation |= {
            "image_id": 0,
            "category_id": str(annotation["category_id"]),
            "iscrowd": None,
            "attributes": [],
        }
        annotation |= {"segmentation": {"counts": "ab", "size": [500, 800]}}
        del annotation["id"]
    assert [*read(labels, encoding).images] == [*read(scenes.street_labels()).images]


def test_cvats_rotation_is_kept(read):
    labels = scenes.street_labels()
    labels["annotations"][0]["attributes"] = {"rotation": 30.0, "occluded": False}
    assert next(iter(read(labels).images)).regions[0].box == Box(120, 380, 64, 32, 30)


@pytest.mark.parametrize(
    "fault",
    [{"bbox": [1, 2, 0, 4]}, {"bbox": [1, 2, float("nan"), 4]}, {"bbox": [1, 2, 3]}, {"category_id": 9}],
)
def test_a_bad_annotation_is_reported_with_its_sentence_and_its_image_is_not_complete(read, fault):
    labels = scenes.street_labels() | {
        "expressions": [{"image_id": 1, "text": "two cars", "annotation_ids": [1, 2]}]
    }
    labels["annotations"][1] |= fault
    dataset = read(labels)
    [image] = dataset.images
    assert len(dataset.problems) == 2
    assert (len(image.regions), image.expressions, image.complete) == (3, [], [])


def test_a_list_of_images_without_annotations_is_not_taken_for_empty_ground(read):
    labels = scenes.street_labels()
    del labels["annotations"]
    assert next(iter(read(labels).images)).complete == []


def test_what_is_not_coco_is_refused_with_the_cause(read):
    with pytest.raises(Invalid, match="not valid JSON"):
        read([{"image_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}])
    labels = scenes.street_labels()
    labels["images"].append({"id": 1, "file_name": "b.png"})
    with pytest.raises(Invalid, match="have the id 1"):
        read(labels)


def test_an_unknown_split_is_refused_since_it_would_be_trained_on(read):
    labels = scenes.street_labels()
    labels["images"][0]["split"] = "holdout"
    with pytest.raises(Invalid, match="'holdout' is none of train, val and test"):
        read(labels)
