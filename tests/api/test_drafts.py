import pytest

from rea.errors import Unavailable
from rea.geometry.box import Box
from rea.jobs.tables import JobKind
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import box, change, new


@pytest.fixture
def draft_again(ana, project, models, work):
    """With another model, which puts every box a little elsewhere."""

    def draft_again():
        models.names, models.detector.shift = (
            (f"{models.names[0]}+", *models.names[1:]),
            models.detector.shift + 2,
        )
        ana.post(f"/projects/{project['id']}/drafts")
        work()

    return draft_again


def test_an_upload_is_drafted_by_itself(ana, project, image, car, truck):
    sheet = ana.sheet(image)
    assert [sheet.at(b.cx, b.cy)["category_id"] for b, _ in scenes.STREET] == [car, car, car, truck]
    assert "blue car on the " in sheet.about(sheet.at(680, 390))[0]["text"]
    assert sheet.image["conditions"]["view"] == "top_down"
    assert ana.get(f"/projects/{project['id']}/queue") == [image["id"]]


@one_stack
def test_drafting_again_with_nothing_outdated_runs_no_model_and_changes_nothing(
    ana, project, image, models, work
):
    before, calls = ana.sheet(image), models.detector.calls
    ana.post(f"/projects/{project['id']}/drafts")
    work()
    after = ana.sheet(image)
    assert (after.regions, after.expressions, models.detector.calls) == (
        before.regions,
        before.expressions,
        calls,
    )


def test_drafting_again_keeps_peoples_work_and_brings_back_nothing(ana, image, truck, draft_again):
    sheet = ana.sheet(image)
    rejected, corrected, described = sheet.at(120, 380), sheet.at(420, 120), sheet.at(680, 390)
    ana.edit(
        image,
        change(rejected, status="rejected"),
        change(corrected, box=box(600, 60), category_id=truck),
        *(change(pair, status="rejected") for pair in sheet.about(described)),
    )
    before = ana.sheet(image)

    draft_again()

    after = ana.sheet(image)
    assert len(after.regions) == 4
    assert [after[rejected], after[corrected]] == [before[rejected], before[corrected]]
    assert after[described] == before[described] | {"needs_sentence": True}
    assert {pair["status"] for pair in after.about(described)} == {"rejected"}
    assert after.at(402, 302)["id"] != sheet.at(400, 300)["id"]


def test_a_verdict_accepts_what_was_shown_though_the_draft_was_replaced(ana, project, image, draft_again):
    shown = ana.sheet(image)
    target = shown.at(680, 390)
    pair = shown.about(target)[0]
    draft_again()
    assert pair["id"] not in [expression["id"] for expression in ana.sheet(image).expressions]

    ana.edit(
        image,
        change(pair, status="accepted", text=pair["text"]),
        change(target, status="accepted", box=target["box"]),
    )

    assert ana.sheet(image).at(680, 390)["box"] == target["box"]  # And no second box beside it.
    assert [expression["text"] for expression in ana.export(project)["expressions"]] == [pair["text"]]


@one_stack
def test_a_relabelled_region_is_reworded_and_a_drawn_one_gets_a_sentence(ana, image, car, work):
    relabelled = ana.sheet(image).at(400, 300)
    drawn = new("region", box=box(740, 50), category_id=car)
    ana.edit(image, change(relabelled, category_id=car), drawn)
    work(JobKind.DESCRIBE)

    sheet = ana.sheet(image)
    assert "yellow car" in sheet.about(relabelled)[0]["text"]
    assert sheet.about(drawn)
    assert not any(expression["flag"] or "truck" in expression["text"] for expression in sheet.expressions)


def test_drafts_follow_a_rename_and_accepted_text_does_not(ana, project, image, car, work):
    accepted = ana.sheet(image).about(ana.sheet(image).at(680, 390))[0]
    ana.edit(image, change(accepted, status="accepted"))
    ana.client.patch(
        f"/api/projects/{project['id']}/categories/{car}", json={"name": "Sedans"}
    ).raise_for_status()
    work()

    sheet = ana.sheet(image)
    assert sheet[accepted]["text"] == accepted["text"]
    assert "red sedan" in sheet.about(sheet.at(120, 380))[0]["text"]


@one_stack
def test_labelled_images_are_described_and_not_proposed_again(ana, project, models, work):
    ana.upload(project, {"a.png": scenes.street(), "labels.json": scenes.street_labels()})
    work()
    sheet = ana.sheet(ana.images(project)[0])
    assert (models.detector.calls, len(sheet.regions)) == (0, 4)
    assert all(sheet.about(region) for region in sheet.regions)


@one_stack
def test_an_oriented_project_gets_angles(ana, work):
    project = ana.project(box_kind="oriented")
    ana.upload(project, {"a.png": scenes.encoded(scenes.picture([(Box(300, 200, 70, 30, 30), scenes.RED)]))})
    work()
    [region] = ana.sheet(ana.images(project)[0]).regions
    assert region["box"] == pytest.approx(box(300, 200, 70, 30, 30), abs=2.5)


@one_stack
def test_predictions_merge_though_their_angles_lie_either_side_of_upright(ana, project, work):
    labels = scenes.street_labels()
    labels["annotations"] = [
        labels["annotations"][0] | {"id": angle, "score": 0.6, "rotated_bbox": [120, 380, 64, 32, angle]}
        for angle in (1, 359)
    ]
    ana.upload(project, {"a.png": scenes.street(), "a.json": labels})
    work("import")
    statuses = [region["status"] for region in ana.sheet(ana.images(project)[0]).regions]
    assert sorted(statuses) == ["proposed", "rejected"]


@one_stack
def test_a_category_that_the_detector_lacks_comes_from_named_masks(ana, work):
    project = ana.project(categories=["tent"])
    ana.upload(project, {"a.png": scenes.encoded(scenes.picture([(Box(300, 200, 110, 100), scenes.GREEN)]))})
    work()
    sheet = ana.sheet(ana.images(project)[0])
    assert "green tent" in sheet.about(sheet.at(300, 200))[0]["text"]


@one_stack
def test_one_image_that_breaks_a_model_fails_alone(ana, project, models, work, monkeypatch):
    detect = models.detector.detect
    monkeypatch.setattr(
        models.detector,
        "detect",
        lambda pixels, labels: detect(pixels, labels) if len(pixels) > 99 else 1 / 0,
    )
    ana.upload(
        project, {"a.png": scenes.encoded(scenes.picture([], size=(90, 90))), "b.png": scenes.street()}
    )
    work()
    assert [image["drafting"] for image in ana.images(project)] == ["failed", "done"]
    assert "a.png: ZeroDivisionError" in ana.get(f"/projects/{project['id']}/jobs")[0]["problems"][0]


@one_stack
def test_a_missing_model_fails_the_job_and_a_retry_finishes_it(ana, project, models, work, monkeypatch):
    def unreachable(*_):
        raise Unavailable("Could not download the model.")

    with monkeypatch.context() as patch:
        patch.setattr(models.detector, "detect", unreachable)
        ana.upload(project, {"a.png": scenes.street()})
        work()
    job = ana.get(f"/projects/{project['id']}/jobs")[0]
    assert (job["status"], job["message"]) == ("failed", "Could not download the model.")

    ana.post(f"/jobs/{job['id']}/retry")
    work()
    assert ana.images(project)[0]["open_regions"] == 4


@one_stack
def test_the_sample_has_drafts_and_never_asks_for_a_model(ana, models, work):
    project = ana.post("/sample")
    assert project["progress"]["open_pairs"] >= 40
    models.detector = models.namer = models.segmenter = None
    ana.post(f"/projects/{project['id']}/categories", {"name": "tent"})
    work()
    assert {image["drafting"] for image in ana.images(project)} == {"done"}
