import io
import json
import zipfile

import pytest
from PIL import Image

from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import box, change, new
from tests.support.scoring import average_precision


def test_only_accepted_work_is_exported_and_the_rest_is_counted(ana, project, image, work):
    ana.upload(project, {"b.png": scenes.street(1)})
    work()
    sheet = ana.sheet(image)
    pair = sheet.about(sheet.at(680, 390))[0]
    ana.edit(image, change(pair, status="accepted"))

    response = ana.client.get(f"/api/projects/{project['id']}/export")

    exported, summary = response.json(), json.loads(response.headers["REA-Summary"])
    [annotation], [expression] = exported["annotations"], exported["expressions"]
    assert annotation["bbox"] == pytest.approx([648, 374, 64, 32], abs=1.1)
    assert "score" not in annotation
    assert (expression["text"], expression["annotation_ids"]) == (pair["text"], [annotation["id"]])
    assert expression["text"][slice(*expression["target_span"])] == "blue car"
    assert (summary["images"], summary["images_left_out"], summary["proposed_regions_left_out"]) == (1, 1, 7)
    assert ana.export(project, complete_only=True)["images"] == []
    assert len(ana.export(project, include_proposed=True)["annotations"]) == 8


@one_stack
def test_a_turned_box_has_its_hull_its_corners_and_its_heading(ana, project, image, car):
    ana.edit(image, new("region", box=box(120, 210, 40, 20, 210), category_id=car))
    [annotation] = ana.export(project)["annotations"]
    assert annotation["rotated_bbox"] == [120, 210, 40, 20, 210]
    assert annotation["bbox"] == pytest.approx([97.7, 191.3, 44.6, 37.3], abs=0.05)
    assert annotation["segmentation"][0] == pytest.approx(
        [132.3, 228.7, 97.7, 208.7, 107.7, 191.3, 142.3, 211.3], abs=0.05
    )
    assert annotation["area"] == 800


@one_stack
def test_pycocotools_scores_an_export_perfect_against_itself(ana, project, image, car, tmp_path):
    ana.edit(
        image,
        new("region", box=box(600, 100, angle=30), category_id=car),
        new("region", box=box(50, 50), category_id=car, is_ignore=True),
    )
    path = tmp_path / "export.json"
    path.write_bytes(ana.client.get(f"/api/projects/{project['id']}/export?include_proposed=true").content)
    assert average_precision(path) == pytest.approx(1)


def test_an_export_with_images_imports_as_the_same_project(ana, project, image, car, work):
    sheet = ana.sheet(image)
    turned = new("region", box=box(600, 100, angle=30), category_id=car)
    ana.edit(
        image,
        turned,
        change(sheet.expressions[0], status="accepted"),
        new("expression", text='<b>"é"</b> =1', target_ids=[]),
    )
    archive = ana.client.get(
        f"/api/projects/{project['id']}/export?include_proposed=true&with_images=true"
    ).content

    copy = ana.project("Copy", categories=[])
    ana.upload(copy, {"export.zip": archive})
    work("import")

    again, first = (ana.export(one, include_proposed=True) for one in (copy, project))
    for entry in again["annotations"] + again["expressions"]:
        assert entry.pop("origin") == "imported"
    for entry in first["annotations"] + first["expressions"]:
        del entry["origin"]
    assert again == first


@one_stack
def test_exported_pixels_are_upright_and_carry_no_position(ana, project, work):
    tags = Image.Exif()
    tags[0x0112] = 6
    tags[0x8825] = {1: "S", 2: (33.0, 30.0, 0.0), 3: "E", 4: (151.0, 15.0, 0.0)}
    ana.upload(project, {"a.jpg": scenes.encoded(scenes.picture(), "JPEG", exif=tags)})
    work()
    [image] = ana.images(project)
    assert (image["width"], image["latitude"], image["longitude"]) == (500, -33.5, 151.25)
    assert ana.sheet(image).at(120, 120)  # The red car, a quarter turn on.

    content = ana.client.get(
        f"/api/projects/{project['id']}/export?include_proposed=true&with_images=true"
    ).content

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        picture = Image.open(io.BytesIO(archive.read("a.jpg")))
        assert "latitude" not in archive.read("annotations.json").decode()
    assert (picture.size, dict(picture.getexif())) == ((500, 800), {})
    assert picture.getpixel((120, 120)) == pytest.approx((208, 36, 43), abs=8)


@one_stack
def test_a_projects_name_cannot_break_the_download_header(ana):
    project = ana.project('a"; b=../é')
    header = ana.client.get(f"/api/projects/{project['id']}/export").headers["Content-Disposition"]
    assert header == "attachment; filename*=utf-8''a-b-%C3%A9-coco.json"
