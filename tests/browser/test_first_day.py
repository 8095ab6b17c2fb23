"""An owner's first day: from an empty project to an export, an endpoint and a trained model."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support import scenes
from tests.support.browser import click, drag, press, saved, write
from tests.support.endpoint import StandInEndpoint, car_park, place_of, sentence_about
from tests.support.services import wait_for


def test_from_a_new_project_to_a_coco_file(page, api, tmp_path):
    folder = tmp_path / "flight"
    folder.mkdir()
    (folder / "<i>a.png").write_bytes(scenes.street())
    (folder / "broken.jpg").write_text("no image")
    page.goto("/")
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("First streets")
    page.get_by_text("Oriented", exact=True).click()
    page.get_by_role("button", name="Create").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(folder)
    expect(page.get_by_text("flight/broken.jpg: It is not a JPEG")).to_be_visible()
    expect(page.get_by_text("<i>a.png").first).to_be_visible()

    # Pairs: accept, undo, redo, reject, and correct a sentence.
    page.get_by_role("link", name=re.compile(r"Review \d+ pairs")).click()
    sentence = page.get_by_test_id("sentence")
    first = sentence.inner_text()
    press(page, "a")
    expect(sentence).not_to_have_text(first)
    press(page, "z")
    expect(sentence).to_have_text(first)
    press(page, "Shift+Z", "x")
    write(page, "e", "the <b>car</b> I mean")
    expect(page).to_have_url(re.compile("pair="))
    project_id = int(re.search(r"projects/(\d+)", page.url)[1])
    press(page, "v")

    # Image: draw a duplicate, merge it, and correct the box that is kept.
    expect(page.get_by_text("Boxes (4)")).to_be_visible()
    expect(page.get_by_text("the <b>car</b> I mean")).to_be_visible()
    press(page, "f", "d", "3")
    drag(page, (90, 366), (154, 398))
    expect(page.get_by_text("Boxes (5)")).to_be_visible()
    press(page, "m")
    expect(page.get_by_text("Boxes (4)")).to_be_visible()
    press(page, "z")
    expect(page.get_by_text("Boxes (5)")).to_be_visible()
    press(page, "Shift+Z", "Escape")
    click(page, (122, 382))
    drag(page, (122, 382), (132, 382))
    drag(page, (164, 398), (184, 408))
    press(page, "w", "w", "l")
    page.get_by_label("Search the categories").fill("bu")
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "c")
    expect(page.get_by_text("Judge every draft first")).to_be_visible()
    press(page, "Shift+A", "c")
    saved(page)

    press(page, "Escape")
    expect(page).not_to_have_url(re.compile("region="))
    page.reload()
    expect(page.get_by_role("button", name="Complete: reopen")).to_be_visible()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_text("Image: complete")).to_be_visible()
    press(page, "?")
    expect(page.get_by_role("dialog").get_by_text("No such object", exact=True)).to_be_visible()
    press(page, "Escape")

    page.get_by_role("link", name="First streets").click()
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Start the export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    exported = json.loads(download.value.path().read_text())
    [bus] = [annotation for annotation in exported["annotations"] if annotation["category_id"] == 5]
    assert bus["rotated_bbox"] == pytest.approx([142, 387, 84, 42, 4], abs=2)
    assert (len(exported["annotations"]), exported["images"][0]["complete"]) == (4, True)
    [image] = api.images({"id": project_id})
    verdicts = [(e["status"], e["text"]) for e in api.sheet(image).expressions if e["status"] != "proposed"]
    assert [status for status, _ in verdicts] == ["accepted", "rejected", "accepted"]
    assert (verdicts[0][1], verdicts[2][1]) == (first, "the <b>car</b> I mean")
    assert "the <b>car</b> I mean" in [expression["text"] for expression in exported["expressions"]]


@pytest.fixture
def endpoint(api):
    with StandInEndpoint() as endpoint:
        yield endpoint
        api.client.delete("/api/endpoint").raise_for_status()


def test_an_endpoint_is_set_tried_and_used(page, api, endpoint):
    project = api.project("Quays", categories=["car"])
    endpoint.entities = [{"name": "crane", "place": []}]
    page.goto(f"/projects/{project['id']}/language")
    page.get_by_role("button", name="Set an endpoint").click()
    page.get_by_label("Address").first.fill(endpoint.url)
    page.get_by_label("Model", exact=True).fill("seer")
    page.get_by_role("button", name="Test connection").click()
    expect(page.get_by_text("It saw a test picture")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("seer describes each image")).to_be_visible()
    api.upload(project, car_park())
    wait_for(lambda: any(api.sheet(image).authors["seer"] for image in api.images(project)))

    page.get_by_label("The project's guidelines").fill("Be brief.")
    page.get_by_role("button", name="Try", exact=True).click()
    expect(page.get_by_test_id("trial")).to_contain_text("Cars <b>stand</b> about.")
    page.get_by_role("button", name="Use these prompts").click()
    expect(page.get_by_label("Version")).to_contain_text("Version 2, in use")
    page.get_by_role("link", name="Quays").click()
    expect(page.get_by_role("button", name="crane (1 image)")).to_be_visible()

    page.get_by_role("link", name=re.compile(r"Review \d+ pairs")).click()
    page.get_by_label("Order").select_option("confident")
    expect(page).to_have_url(re.compile("order=confident"))
    expect(page.get_by_text("Sentence: from seer")).to_be_visible()
    [image] = api.images(project)
    expect(page.get_by_text("uncalibrated")).to_be_visible()
    page.get_by_label("Scene", exact=True).fill("A quay.")
    press(page, "Enter")
    write(page, "e", "the vague car")
    expect(page.get_by_test_id("sentence")).not_to_have_text("the vague car")
    wait_for(lambda: api.images(project)[0]["flagged_pairs"])
    page.goto(f"/projects/{project['id']}/pairs?order=doubtful")
    expect(page.get_by_test_id("fix").locator("del")).to_have_text("vague")
    press(page, "y")
    saved(page)

    sheet = api.sheet(image)
    [mended] = [expression for expression in sheet.expressions if expression["status"] == "accepted"]
    assert (mended["text"], sheet.image["scene_text"]) == (
        sentence_about(place_of(sheet.target(mended))),
        "A quay.",
    )


def test_a_round_is_trained_promoted_downloaded_and_rolled_back(page, api, project):
    page.goto(training := f"/projects/{project['id']}/training")
    expect(page.get_by_text("mark 6 more images complete").first).to_be_visible()
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.get_by_role("button", name="Save").click()
    wait_for(lambda: api.get(training)["nightly"]["zone"] == "Asia/Tokyo")
    api.upload(project, scenes.yards(8))

    generator = page.get_by_role("region", name="Generator")
    generator.get_by_label("Minutes").fill("0.1")
    generator.get_by_role("button", name="Train now").click()
    expect(page.get_by_role("cell", name=re.compile("romoted: "))).to_be_visible(timeout=120_000)
    expect(page.get_by_role("columnheader", name="AP")).to_be_visible()
    if page.get_by_role("button", name="Promote").is_visible():
        page.get_by_role("button", name="Promote").click()
    expect(page.get_by_text("Drafts come from the generator, round 1")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "generator-round-1.zip"
    page.get_by_role("button", name="Roll back").click()
    expect(page.get_by_text("Drafts come from the stock models")).to_be_visible()
