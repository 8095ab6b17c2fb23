"""Label sets on their way in and out: previews, rival sets, filters, tiles, windows and downloads."""

import io
import json
import zipfile
from dataclasses import replace
from unittest.mock import Mock
from uuid import uuid4

import pytest
from PIL import Image
from sqlalchemy import select

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, ImageTerms, PairEntry, Region
from rea.datasets import bulk
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import box, change, new

CARS = "\n".join(f"0 {b.cx / 800} {b.cy / 500} {b.w / 800} {b.h / 500}" for b, _ in scenes.STREET[:3])
SLANTED = [replace(box, angle=5).corners for box, _ in scenes.STREET]
TURNED = "\n".join(" ".join(f"{x} {y}" for x, y in corners) + " car 0" for corners in SLANTED)


def described(file_name="a.png"):
    said = [("the left car", [1]), ("the red cars", [1, 2]), ("the boat", [])]
    expressions = [{"image_id": 1, "text": text, "annotation_ids": ids} for text, ids in said]
    return scenes.street_labels(file_name) | {"expressions": expressions}


@pytest.fixture
def bring(ana, project, work):
    def bring(files, into=project):
        job = ana.upload(into, {k: v.encode() if isinstance(v, str) else v for k, v in files.items()})
        work("import")
        return ana.get(f"/jobs/{job['id']}")

    return bring


@pytest.fixture
def export(ana, project):
    """Gives the zip's files and the summary."""

    def export(**query):
        response = ana.client.get(f"/api/projects/{project['id']}/export", params=query).raise_for_status()
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        return files, json.loads(response.headers["REA-Summary"])

    return export


def test_labels_inserted_in_bulk_end_as_those_placed_one_by_one(ana, installation, bring, monkeypatch):
    labels = described()
    labels["annotations"][2] |= {"iscrowd": 1, "segmentation": [[650, 380, 700, 380, 700, 400]]}

    def stored(image_id):
        with installation.db.read() as session:
            return [
                session.execute(select(table.__table__).where(table.image_id == image_id)).all()
                for table in (Region, Expression, PairEntry, ImageTerms)
            ]

    def imported(name):
        project = ana.project(name)
        bring({"a.png": scenes.street(), "labels.json": labels}, project)
        [image] = ana.images(project)
        rows = stored(image["id"])
        with installation.db.write() as session:
            recheck(Sheet.load(session, image["id"], lock=True))
        assert [*map(sorted, rows)] == [*map(sorted, stored(image["id"]))]
        labels["annotations"].reverse()
        assert bring({"again.json": labels}, project)["message"] == "Added 0 images."
        labels["annotations"].reverse()
        keys = "is_complete", "accepted_regions", "accepted_pairs", "open_pairs", "open_regions"
        return [image[key] for key in keys], ana.export(project)

    monkeypatch.setattr("rea.datasets.labels.recheck", one_by_one := Mock(wraps=recheck))
    quickly = imported("In bulk")
    assert one_by_one.call_count == 1  # For `again.json`.
    monkeypatch.setattr(bulk, "rows_of", lambda *_: None)
    assert quickly == imported("One by one")
    assert quickly[0] == [True, 4, 3, 0, 0]


def test_labels_keep_what_the_database_could_take_for_its_own_marks(ana, project, bring):
    labels = described()
    texts = ['the "car", \\N', "null", "a\\tb \\. [é] {中} \\", "\\."]
    labels["expressions"] = [{"image_id": 1, "text": text, "annotation_ids": [1]} for text in texts]
    bring({"a.png": scenes.street(), 'null "a".json': labels})
    sheet = ana.sheet(ana.images(project)[0])
    assert [(e["text"], e["made_by"]) for e in sheet.expressions] == [
        (text, 'null "a".json') for text in texts
    ]
    assert ana.get(f"/projects/{project['id']}/search/pairs", text="the car")["total"] == 1


@one_stack
def test_importing_again_restores_no_sentence_that_a_person_has_changed(ana, project, bring):
    bring({"a.png": scenes.street(), "labels.json": (labels := described())})
    [image] = ana.images(project)
    left, both, _ = ana.sheet(image).expressions
    ana.edit(image, change(left, text="the lower car"), change(both, target_ids=both["target_ids"][:1]))
    labels["expressions"].reverse()
    assert bring({"labels.json": labels})["message"] == "Added 0 images."


def test_a_preview_changes_nothing_and_its_choices_are_kept(ana, project, work):
    base = f"/projects/{project['id']}/uploads/{uuid4()}"
    files = {
        "images/a.png": scenes.street(),
        "labelTxt/a.txt": TURNED.encode(),
        "labels/a.txt": f"{CARS}\n1 .5 .6 .15 .09\n0 .5 .5 0 0".encode(),
        "classes.txt": b"auto\nlorry",
    }
    for path, content in files.items():
        ana.client.put(f"/api{base}/files", params={"path": path}, content=content)

    def preview(choices):
        job = ana.post(f"{base}/preview", choices)
        work("preview")
        return ana.get(f"/projects/{project['id']}/previews/{job['id']}")["preview"]

    first, second = preview({}), preview({"preferred": ["labels/a.txt"]})

    assert [(s["format"], s["regions"], s["yields_to"]) for s in first["label_sets"]] == [
        ("dota", 4, None),
        ("yolo", 0, "labelTxt/a.txt"),
    ]
    assert second["categories"] == [{"name": "auto", "regions": 3}, {"name": "lorry", "regions": 1}]
    assert second["problems"] == ["labels/a.txt, line 5: Its box has no width or no height."]
    assert second["samples"][0]["boxes"][0]["box"] == box(120, 380)
    assert ana.images(project) == []

    ana.post(f"{base}/import", {"preferred": ["labels/a.txt"], "categories": {"Auto": "car", "lorry": None}})
    work("import")
    exported = ana.export(project)
    assert [category["name"] for category in exported["categories"]] == ["car", "truck"]
    assert [annotation["category_id"] for annotation in exported["annotations"]] == [1, 1, 1]


@one_stack
def test_two_forms_of_the_same_boxes_come_once_and_different_boxes_add_up(ana, project, bring):
    people = scenes.street_labels() | {"categories": [{"id": 1, "name": "person"}]}
    people["annotations"] = [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 5, 9]}]
    job = bring(
        {
            "a.png": scenes.street(),
            "coco.json": scenes.street_labels(),
            "dota/a.txt": TURNED,
            "people.json": people,
        }
    )
    assert job["message"].startswith("Added 1 image, 5 regions.")
    assert "Left out coco.json" in job["message"]
    assert sum("rotated_bbox" in entry for entry in ana.export(project)["annotations"]) == 4
    assert ana.get(f"/projects/{project['id']}")["box_kind"] == "oriented"


@one_stack
def test_the_same_boxes_under_other_names_are_relabelled_and_not_doubled(ana, project, bring):
    bring({"a.png": scenes.street(), "labels.json": scenes.street_labels()})
    bring({"a.txt": CARS, "classes.txt": "van"})
    assert [entry["category_id"] for entry in ana.export(project)["annotations"]] == [3, 3, 3, 2]


@one_stack
def test_an_export_in_a_poorer_format_imports_again_without_loss(ana, project, bring, export):
    labels = scenes.street_labels()
    labels["annotations"][0] |= {"rotated_bbox": [120, 380, 64, 32, 30]}
    labels["annotations"][1] |= {"segmentation": [[388, 104, 452, 104, 452, 136]]}
    labels["annotations"][2] |= {"bbox": [10.5, 10.5, 3, 3]}
    bring({"a.png": scenes.street(), "license_plates.json": labels})
    before = ana.export(project)["annotations"]
    assert bring(export(format="visdrone")[0])["message"] == "Added 0 images."
    assert ana.export(project)["annotations"][:2] == before[:2]


@one_stack
def test_in_a_yolo_set_an_image_with_no_label_file_is_background(ana, project, bring):
    pictures = {f"images/val/{name}.png": scenes.street(ord(name)) for name in "ab"}
    bring(pictures | {"labels/val/a.txt": CARS, "data.yaml": "names: [car, truck]"})
    found = [(i["accepted_regions"], i["is_complete"], i["flight"]["split"]) for i in ana.images(project)]
    assert found == [(3, True, "val"), (0, True, "val")]


@one_stack
@pytest.mark.parametrize("name", ["yolo", "refcoco", "cvat"])
def test_images_with_one_stem_stay_paired_with_their_own_labels(ana, project, bring, export, name):
    paths = ["a.png", "a.jpg", "é 中/a.png", "b/A.png"]
    files = {}
    for count, path in enumerate(paths, 1):
        labels = described(path) | {"expressions": described()["expressions"][:1]}
        files[path] = scenes.encoded(scenes.picture((), seed=count).point(lambda _, n=count: 50 * n))
        files[f"{count}.json"] = labels | {"annotations": labels["annotations"][:count]}
    bring(files)
    exported, _ = export(format=name, with_images=True)

    copy = ana.project("Copy", categories=[])
    assert bring(exported, copy)["problems"] == []

    for image in ana.images(copy):
        thumbnail = Image.open(io.BytesIO(ana.client.get(image["thumbnail_url"]).content))
        assert image["accepted_regions"] == round(thumbnail.getpixel((9, 9))[0] / 50)
    assert len(ana.images(copy)) == 4
    assert export(format=name, with_images=True)[0] == exported


@one_stack
def test_an_export_says_what_it_will_drop_and_counts_what_it_did(ana, project, bring, export, car):
    unfinished = described("b.png")
    unfinished["images"][0]["complete"] = False
    bring({"a.png": scenes.street(), "b.png": scenes.street(1), "a.json": described(), "b.json": unfinished})
    ana.client.patch(f"/api/projects/{project['id']}", json={"box_kind": "oriented"}).raise_for_status()
    ana.edit(
        ana.images(project)[0],
        new("region", box=box(10, 50, angle=30), category_id=car),
        new("region", box=box(600, 50), category_id=car, is_ignore=True),
    )
    ahead = {n: ana.get(f"/projects/{project['id']}/export/summary", format=n) for n in ("yolo", "refcoco")}

    files, summary = export(format="yolo")

    assert all(any(words in line for line in ahead["yolo"]["warnings"]) for words in ("no angle", "no text"))
    assert "several or none" in ahead["refcoco"]["warnings"][0]
    assert (sorted(files), ahead["yolo"]["images"]) == (["data.yaml", "labels/train/a.txt"], 1)
    assert {key: count for key, count in summary.items() if count} == {
        "images": 1,
        "regions": 5,
        "images_left_out": 1,
        "incomplete_images_left_out": 1,
        "ignore_regions_left_out": 1,
        "expressions_left_out": 3,
        "boxes_clipped": 1,
        "boxes_made_upright": 1,
        "images_validated_on": 1,
    }
    assert export(format="refcoco")[1]["expressions_left_out"] == 4
    refused = ana.client.get(f"/api/projects/{project['id']}/export?format=qwen")
    assert "qwen2.5-vl" in refused.json()["detail"]


def test_exports_are_filtered_by_split_and_by_origin(ana, project, bring):
    for seed, split in enumerate(("train", "val")):
        bring({f"{split}/a.png": scenes.street(seed), f"{split}/a.json": described()})
    sheet = ana.sheet(image := ana.images(project)[0])
    ana.edit(
        image,
        change(sheet.at(680, 390), box=box(684, 390)),
        new("expression", text="the yellow truck", target_ids=[sheet.at(400, 300)["id"]]),
    )
    assert [entry["file_name"] for entry in ana.export(project, splits="val")["images"]] == ["val/a.png"]
    assert ana.get(f"/projects/{project['id']}/export/summary", splits="val")["regions"] == 4

    exported = ana.export(project, origins=["written", "corrected"])

    assert [(entry["text"], entry["origin"]) for entry in exported["expressions"]] == [
        ("the yellow truck", "written")
    ]
    assert [entry["origin"] for entry in exported["annotations"]] == ["corrected", "imported"]
    assert [entry["complete"] for entry in exported["images"]] == [False]


@one_stack
def test_tiles_show_each_object_where_its_label_says(bring, export):
    bring({"a.png": scenes.street(), "a.json": described()})
    files, summary = export(tile=400, overlap=0.25)
    labels, colours = json.loads(files["annotations.json"]), []
    for entry in labels["annotations"]:
        tile = Image.open(io.BytesIO(files[labels["images"][entry["image_id"] - 1]["file_name"]]))
        left, top, width, height = entry["bbox"]
        assert (tile.size, max(left + width, top + height) <= 400) == ((400, 400), True)
        if not entry["iscrowd"]:
            colours.append("#{:02x}{:02x}{:02x}".format(*tile.getpixel((left + width / 2, top + height / 2))))
    assert set(colours) == {scenes.RED, scenes.BLUE, scenes.YELLOW}
    assert (summary["images"], labels["expressions"]) == (6, [])
    assert summary["slivers"] == len(labels["annotations"]) - len(colours) > 0


@one_stack
def test_a_sentence_about_a_mosaic_leaves_with_its_window_as_an_image(ana, project, bring, export, car):
    mosaic = scenes.picture([(scenes.Box(5000, 100, 64, 32), scenes.RED)], size=(9000, 200))
    bring({"map.png": scenes.encoded(mosaic)})
    [image] = ana.images(project)
    region = new("region", box=box(5000, 100), category_id=car)
    ana.edit(image, region, new("expression", text="the red car", target_ids=[region["id"]]))

    files, _ = export(format="odvg", with_images=True)

    [line] = map(json.loads, files["annotations_odvg.jsonl"].splitlines())
    window = Image.open(io.BytesIO(files[line["filename"]]))
    left, top, right, bottom = line["grounding"]["regions"][0]["bbox"]
    assert window.size == (line["width"], line["height"]) == (1800, 200)
    assert window.getpixel(((left + right) / 2, (top + bottom) / 2)) == (208, 36, 43)


@one_stack
def test_an_export_job_has_a_download_and_only_owners_get_originals(ana, project, bring, join, work):
    bring({"a.png": scenes.street(), "a.json": described()})
    cy, path = join("cy", "viewer"), f"/projects/{project['id']}/exports"
    plain, originals = cy.post(path, {"format": "mdetr"}), ana.post(path, {"originals": True})
    assert cy.client.get(f"/api{path}/{plain['id']}").status_code == 404

    work("export")

    assert len(cy.get(f"{path}/{plain['id']}")["images"]) == 3
    assert cy.client.get(f"/api{path}/{originals['id']}").status_code == 403
    assert cy.client.post(f"/api{path}", json={"originals": True}).status_code == 403
    with zipfile.ZipFile(io.BytesIO(ana.client.get(f"/api{path}/{originals['id']}").content)) as archive:
        assert archive.read("a.png") == scenes.street()


@one_stack
def test_sentences_with_no_boxes_wait_for_a_model(bring):
    files = {"a.png": scenes.street(), "list.csv": "image;sentence\na.png;the red car\nb.png;the bus"}
    job = bring(files)
    assert "find their boxes: 1 sentence." in job["message"]
    assert job["problems"] == ["list.csv: b.png: No such image came with the labels, or is in the project."]
