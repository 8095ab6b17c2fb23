"""A referee's day, in Chromium, against `rea serve`."""

import json
import re

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import scenes
from tests.support.endpoint import StandInEndpoint, car_park, place_of, sentence_about
from tests.support.referee import Referee, change
from tests.support.server import PASSWORD, Command, Server
from tests.support.services import program, wait_for

expect.set_options(timeout=30_000)


@pytest.fixture
def server(tmp_path):
    with Server(Command({}), tmp_path / "log") as server:
        yield server


@pytest.fixture
def page(server):
    """Signed in as the first admin, through the set-up link."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.setup_link)
        sign_in(page, "Create the admin")
        expect(page.get_by_role("button", name="New project")).to_be_visible()
        yield page
        browser.close()
        assert errors == []


@pytest.fixture
def api(server, page):
    """The same user, through the API."""
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    with httpx2.Client(base_url=server.url, cookies=cookies) as client:
        yield Referee(client)


def sign_in(page, button):
    page.get_by_label("Name").fill("ana")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name=button).click()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.get_by_role("status").filter(has_text="Saved")).to_be_visible()


def on_screen(page, x, y):
    """Where a point of the street is while the whole image is in view."""
    frame = page.locator(".map").bounding_box()
    scale = min((frame["width"] - 16) / 800, (frame["height"] - 16) / 500)
    return frame["x"] + frame["width"] / 2 + (x - 400) * scale, frame["y"] + frame["height"] / 2 + (
        y - 250
    ) * scale


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=4)
    page.mouse.up()


def open_sample(page):
    page.get_by_role("button", name="Try the sample").click()
    sentence = page.get_by_test_id("sentence")
    expect(sentence).to_be_visible()
    return sentence


def test_from_an_empty_install_to_a_coco_file(page, api, tmp_path):
    folder = tmp_path / "flight"
    folder.mkdir()
    (folder / "<i>a.png").write_bytes(scenes.street())
    (folder / "broken.jpg").write_text("no image")
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("Streets")
    page.get_by_text("Oriented", exact=True).click()
    page.get_by_role("button", name="Create").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(folder)
    expect(page.get_by_text("flight/broken.jpg: It is not a JPEG")).to_be_visible()
    expect(page.get_by_text("<i>a.png")).to_be_visible()

    # Pairs: accept, undo, redo, reject, and correct a sentence.
    page.get_by_role("link", name=re.compile(r"Review \d+ pairs")).click()
    sentence = page.get_by_test_id("sentence")
    first = sentence.inner_text()
    press(page, "a")
    expect(sentence).not_to_have_text(first)
    press(page, "z")
    expect(sentence).to_have_text(first)
    press(page, "Shift+Z", "x", "e")
    page.get_by_label("Sentence").fill("the <b>car</b> I mean")
    press(page, "Enter", "v")

    # Image: draw a duplicate, merge it, and correct the box that is kept.
    expect(page.get_by_text("Boxes (4)")).to_be_visible()
    expect(page.get_by_text("the <b>car</b> I mean")).to_be_visible()
    press(page, "d", "3")
    drag(page, (90, 366), (154, 398))
    expect(page.get_by_text("Boxes (5)")).to_be_visible()
    press(page, "m")
    expect(page.get_by_text("Boxes (4)")).to_be_visible()
    press(page, "z")
    expect(page.get_by_text("Boxes (5)")).to_be_visible()
    press(page, "Shift+Z", "Escape")
    page.mouse.click(*on_screen(page, 122, 382))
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

    page.reload()
    expect(page.get_by_role("button", name="Complete: reopen")).to_be_visible()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_text("Image: complete")).to_be_visible()
    press(page, "?")
    expect(page.get_by_role("dialog").get_by_text("No such object", exact=True)).to_be_visible()
    press(page, "Escape")

    page.get_by_role("link", name="Streets").click()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    exported = json.loads(download.value.path().read_text())
    [bus] = [annotation for annotation in exported["annotations"] if annotation["category_id"] == 5]
    assert bus["rotated_bbox"] == pytest.approx([142, 387, 84, 42, 4], abs=2)
    assert (len(exported["annotations"]), exported["images"][0]["complete"]) == (4, True)
    [image] = api.images({"id": 1})
    verdicts = [(e["status"], e["text"]) for e in api.sheet(image).expressions if e["status"] != "proposed"]
    assert [status for status, _ in verdicts] == ["accepted", "rejected", "accepted"]
    assert (verdicts[0][1], verdicts[2][1]) == (first, "the <b>car</b> I mean")
    assert "the <b>car</b> I mean" in [expression["text"] for expression in exported["expressions"]]


def test_a_stale_edit_shows_both_versions_and_the_referee_chooses(page, api):
    open_sample(page)
    press(page, "e")
    image = api.images({"id": 1})[0]
    pair = api.sheet(image).expressions[0]
    api.edit(image, change(pair, text="a colleague's words"))
    page.get_by_label("Sentence").fill("my words")
    press(page, "Enter")

    expect(page.get_by_role("dialog").get_by_role("cell")).to_have_text(
        ["“a colleague's words”", "“my words”"]
    )
    page.get_by_role("button", name="Use mine").click()

    saved(page)
    assert api.sheet(image)[pair]["text"] == "my words"


def test_verdicts_survive_a_lost_network_a_reload_and_an_ended_session(page, api):
    sentence = open_sample(page)
    page.route("**/edits/*", lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.accept())
    for _ in range(3):
        shown = sentence.inner_text()
        press(page, "a")
        expect(sentence).not_to_have_text(shown)
    expect(page.get_by_text("3 edits not saved yet")).to_be_visible()
    page.context.clear_cookies()
    page.reload()
    page.unroute("**/edits/*")

    sign_in(page, "Sign in")

    saved(page)
    assert api.get("/projects/1")["progress"]["accepted_pairs"] == 3


def test_the_whole_sample_can_be_judged_by_one_key_and_a_held_key_judges_one_pair(page, api):
    sentence = open_sample(page)
    total = api.get("/projects/1")["progress"]["open_pairs"]
    for _ in range(5):
        page.keyboard.down("a")
    page.keyboard.up("a")
    saved(page)
    assert api.get("/projects/1")["progress"]["accepted_pairs"] == 1

    press(page, "s")
    for _ in range(total - 2):
        expect(sentence).to_be_visible()
        press(page, "a")
    page.get_by_role("button", name="Review the skipped pairs").click()
    expect(sentence).to_be_visible()
    press(page, "a")

    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    wait_for(lambda: api.get("/projects/1")["progress"]["accepted_pairs"] == total)


def test_an_endpoint_is_set_tried_and_used(page, api):
    project = api.project(categories=["car"])
    with StandInEndpoint() as endpoint:
        endpoint.entities = [{"name": "crane", "place": []}]
        page.goto(f"{page.url}projects/1/language")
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
        page.get_by_role("link", name="Streets").click()
        expect(page.get_by_role("button", name="crane (1 image)")).to_be_visible()

        page.get_by_role("link", name=re.compile(r"Review \d+ pairs")).click()
        page.get_by_label("Order").select_option("confident")
        expect(page).to_have_url(re.compile("order=confident"))
        expect(page.get_by_text("Sentence: from seer")).to_be_visible()
        [image] = api.images(project)
        expect(page.get_by_text("uncalibrated")).to_be_visible()
        page.get_by_label("Scene", exact=True).fill("A quay.")
        press(page, "Enter", "e")
        page.get_by_label("Sentence").fill("the vague car")
        press(page, "Enter")
        expect(page.get_by_test_id("sentence")).not_to_have_text("the vague car")
        wait_for(lambda: api.images(project)[0]["flagged_pairs"])
        page.goto(page.url.replace("confident", "doubtful"))
        expect(page.get_by_test_id("fix").locator("del")).to_have_text("vague")
        press(page, "y")
        saved(page)

    sheet = api.sheet(image)
    [mended] = [expression for expression in sheet.expressions if expression["status"] == "accepted"]
    assert (mended["text"], sheet.image["scene_text"]) == (
        sentence_about(place_of(sheet.target(mended))),
        "A quay.",
    )


def test_a_click_boxes_an_object_and_find_similar_its_look_alikes(page, api):
    project = api.project()
    labels = scenes.street_labels() | {"annotations": []}
    api.upload(project, {"a.png": scenes.street(), "labels.json": labels})
    [image] = wait_for(lambda: api.images(project, show="complete"))
    wait_for(lambda: api.images(project)[0]["drafting"] == "done")
    page.goto(f"{page.url}projects/1/images/{image['id']}")
    expect(page.get_by_role("button", name="Complete: reopen")).to_be_visible()

    press(page, "c", "p")
    page.mouse.click(*on_screen(page, 126, 383))
    expect(page.get_by_text("Boxes (1)")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("the .*red car"))).to_be_visible()
    press(page, "i")
    expect(page.get_by_text("Selected 1 look-alike")).to_be_visible()
    press(page, "a", "p")
    drag(page, (630, 360), (725, 415))
    expect(page.get_by_text("Boxes (3)")).to_be_visible()
    saved(page)

    sheet = api.sheet(image)
    assert [sheet.at(b.cx, b.cy)["status"] for b, _ in scenes.STREET[:3]] == ["accepted"] * 3
    assert sheet.at(680, 390)["box"]["w"] == pytest.approx(64, abs=3)


def test_a_round_is_trained_promoted_downloaded_and_rolled_back(page, api):
    project = api.project()
    page.goto(f"{page.url}projects/1/training")
    expect(page.get_by_text("mark 6 more images complete")).to_be_visible()
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.get_by_role("button", name="Save").click()
    wait_for(lambda: api.get("/projects/1/training")["nightly"]["zone"] == "Asia/Tokyo")
    api.upload(project, scenes.yards(8))

    page.get_by_label("Minutes", exact=True).fill("0.1")
    page.get_by_role("button", name="Train now").click()
    expect(page.get_by_role("cell", name=re.compile("romoted: "))).to_be_visible(timeout=300_000)
    expect(page.get_by_role("columnheader", name="AP")).to_be_visible()
    if page.get_by_role("button", name="Promote").is_visible():
        page.get_by_role("button", name="Promote").click()
    expect(page.get_by_text("Drafts come from the generator, round 1")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "generator-round-1.zip"
    page.get_by_role("button", name="Roll back").click()
    expect(page.get_by_text("Drafts come from the stock models")).to_be_visible()
