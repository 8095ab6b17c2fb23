import io
import zipfile
from uuid import uuid4

import pytest

from rea import limits
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import box, change, new


@pytest.fixture
def bring(ana, project, work):
    """Imports files and gives the finished job."""

    def bring(files, **query):
        job = ana.upload(project, files, **query)
        work("import")
        return ana.get(f"/jobs/{job['id']}")

    return bring


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@one_stack
def test_bad_files_are_named_and_stop_nothing(ana, project, bring):
    jpeg = scenes.encoded(scenes.picture(), "JPEG")
    job = bring(
        {
            "card/good.JPG": jpeg,
            "card/cut.jpg": jpeg[: len(jpeg) // 2],
            "card/empty.png": b"",
            "card/page.png": b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
            "card/.DS_Store": b"x",
            "card/Thumbs.db": b"x",
            "broken.zip": b"PK",
            "labels.json": b"{",
        }
    )
    reasons = dict(problem.split(": ", 1) for problem in job["problems"])
    assert reasons.keys() == {"card/cut.jpg", "card/empty.png", "card/page.png", "broken.zip", "labels.json"}
    assert "cut short" in reasons["card/cut.jpg"]
    assert [image["name"] for image in ana.images(project)] == ["card/good.JPG"]


@one_stack
def test_a_zip_is_unpacked_and_cannot_leave_its_folder(ana, project, bring):
    archive = zipped(
        {"set/é 中.png": scenes.street(), "__MACOSX/set/._a.png": "x", "../up.png": scenes.street(1)}
    )
    [problem] = bring({"a.ZIP": archive})["problems"]
    assert "../up.png" in problem
    assert [image["name"] for image in ana.images(project)] == ["set/é 中.png"]


@pytest.mark.parametrize(
    ("limit", "files"), [("ZIP_BYTES", "a.zip"), ("IMAGE_PIXELS", "a.png"), ("LABEL_FILE_BYTES", "a.json")]
)
@one_stack
def test_a_limit_is_named_when_it_is_passed(ana, project, work, monkeypatch, limit, files):
    job = ana.upload(
        project, {files: zipped({"a.png": scenes.street()}) if limit == "ZIP_BYTES" else scenes.street()}
    )
    monkeypatch.setattr(limits, limit, 1000)
    work()
    assert "limit" in ana.get(f"/jobs/{job['id']}")["problems"][0]


@one_stack
def test_an_upload_cannot_name_a_path_outside_its_folder(ana, project):
    address = f"/api/projects/{project['id']}/uploads/{uuid4()}/files"
    for path in ("../a.png", "/tmp/a.png", "a\\..\\..\\b.png", "C:\\a.png", "a\0.png", ""):
        assert ana.client.put(address, params={"path": path}, content=b"x").status_code == 422


def test_images_are_unique_by_content_and_labels_find_them_by_any_path(ana, project, bring):
    bring({"DJI_0001.png": scenes.street(1), "copy/same.png": scenes.street(1)})
    bring({"DJI_0001.png": scenes.street(2)})
    first, second = ana.images(project)
    assert first["name"] == "DJI_0001.png" != second["name"]

    bring({"labels.json": scenes.street_labels("D:\\survey\\copy\\SAME.png")})
    assert [image["accepted_regions"] for image in ana.images(project)] == [4, 0]

    assert (
        "either of two images" in bring({"labels.json": scenes.street_labels("DJI_0001.png")})["problems"][0]
    )
    bring({"DJI_0001.png": scenes.street(2), "labels.json": scenes.street_labels("DJI_0001.png")})
    assert [image["accepted_regions"] for image in ana.images(project)] == [4, 4]


def test_each_splits_labels_go_to_its_own_folder(ana, project, bring):
    few = scenes.street_labels("1.png")
    few["annotations"] = few["annotations"][:1]
    bring(
        {
            "train/images/1.png": scenes.street(1),
            "train/a.json": scenes.street_labels("1.png"),
            "val/images/1.png": scenes.street(2),
            "val/a.json": few,
        }
    )
    assert [(i["flight"]["split"], i["accepted_regions"]) for i in ana.images(project)] == [
        ("train", 4),
        ("val", 1),
    ]


def test_importing_again_adds_nothing_and_restores_nothing(ana, project, bring):
    labels = scenes.street_labels()
    bring({"a.png": scenes.street(), "labels.json": labels})
    [image] = ana.images(project)
    sheet = ana.sheet(image)
    ana.edit(
        image, change(sheet.at(120, 380), box=box(200, 50)), change(sheet.at(420, 120), status="rejected")
    )
    before = ana.sheet(image).regions

    labels["annotations"].reverse()
    labels["annotations"].append({"id": 9, "image_id": 1, "category_id": 1, "bbox": [10, 10, 20, 20]})
    assert bring({"a.png": scenes.street(), "renamed.json": labels})["message"].startswith(
        "Added 0 images, 1 region."
    )
    bring({"export.json": ana.export(project)})

    assert [(r["box"], r["status"]) for r in ana.sheet(image).regions[:-1]] == [
        (r["box"], r["status"]) for r in before
    ]


def test_labels_take_the_place_of_drafts(ana, project, image, bring, work):
    bring({"labels.json": scenes.street_labels()})
    work()
    sheet = ana.sheet(image)
    assert [region["origin"] for region in sheet.regions] == ["import"] * 4
    assert sheet.image["is_complete"]


@one_stack
def test_default_categories_that_nobody_has_used_give_way_to_those_of_labels(ana, work):
    def names_after_labels(project):
        ana.upload(project, {"labels.json": scenes.street_labels()})
        work()
        return [category["name"] for category in ana.get(f"/projects/{project['id']}")["categories"]]

    bare, in_use = ana.project("Bare", categories=[]), ana.post("/projects", {"name": "In use"})
    for project in (bare, in_use):
        ana.upload(project, {"a.png": scenes.street()})
    work()
    [boat] = [category["id"] for category in in_use["categories"] if category["name"] == "boat"]
    ana.edit(ana.images(in_use)[0], new("region", category_id=boat, box=box(700, 40)))

    assert names_after_labels(bare) == ["car", "truck"]
    assert ana.get(f"/projects/{bare['id']}/export/summary", format="yolo")["regions"] == 4
    assert names_after_labels(in_use) == ["car", "truck", "boat"]


@one_stack
def test_scored_boxes_are_proposed_and_a_files_own_word_wins(ana, project, bring):
    labels = scenes.street_labels()
    labels["images"][0] |= {"split": "test"}
    labels["annotations"][0] |= {"score": 0.4}
    labels["annotations"][1] |= {"score": 0.4, "status": "accepted"}
    bring({"a.png": scenes.street(), "labels.json": labels})
    sheet = ana.sheet(ana.images(project)[0])
    assert [region["status"] for region in sheet.regions] == ["proposed", "accepted", "accepted", "accepted"]
    assert (sheet.image["is_complete"], sheet.image["flight"]["split"]) == (False, "test")


@one_stack
def test_labels_can_come_in_as_proposals(ana, project, bring):
    bring({"a.png": scenes.street(), "labels.json": scenes.street_labels()}, status="proposed")
    [image] = ana.images(project)
    assert (image["open_regions"], image["complete_category_ids"]) == (4, [])


@one_stack
def test_labels_for_another_size_are_never_placed(ana, project, bring):
    labels = scenes.street_labels()
    labels["images"][0] |= {"width": 500, "height": 800}
    assert "500 x 800" in bring({"a.png": scenes.street(), "labels.json": labels})["problems"][0]
    assert ana.images(project)[0]["accepted_regions"] == 0
