"""The Pairs view, the Grid view and the writing queue."""

import re

from playwright.sync_api import expect

from tests.support import scenes
from tests.support.browser import judge, open_pairs, press, saved, serious_findings


def progress(api, project):
    return api.get(f"/projects/{project['id']}")["progress"]


def test_the_whole_sample_can_be_judged_by_one_key(page, api):
    page.goto("/")
    page.get_by_role("button", name="Try the sample").click()
    expect(sentence := page.get_by_test_id("sentence")).to_be_visible()
    project = {"id": re.search(r"projects/(\d+)", page.url)[1]}
    total = progress(api, project)["open_pairs"]

    press(page, "s")
    for _ in range(total - 1):
        expect(sentence).to_be_visible()
        press(page, "a")
    page.get_by_role("button", name="Review the skipped pairs").click()
    judge(page)

    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    saved(page)
    assert progress(api, project)["accepted_pairs"] == total


def test_two_referees_get_different_images_and_a_link_opens_the_same_pair(page, project, street, join):
    street(6)
    theirs, _ = join("referee")
    sentence = open_pairs(page, project)
    expect(page).to_have_title(re.compile(r"^0\.png"))
    open_pairs(theirs, project)
    expect(theirs).to_have_title(re.compile(r"^5\.png"))

    expect(page).to_have_url(re.compile("pair="))
    first = page.url
    press(page, "s")
    expect(page).not_to_have_url(first)
    theirs.goto(page.url)
    expect(theirs.get_by_test_id("sentence")).to_have_text(sentence.inner_text())
    expect(theirs.get_by_text("ana is on this image too")).to_be_visible()


def test_another_wording_is_taken_with_a_key_and_stays_checked(page, api, project, street):
    [image] = street()
    draft = open_pairs(page, project).inner_text()
    press(page, "o")
    expect(page.get_by_text("Wording 1 of")).to_be_visible()
    wording = page.get_by_test_id("offer").inner_text()
    press(page, "a")
    saved(page)
    [taken] = [row for row in api.sheet(image).expressions if row["status"] == "accepted"]
    assert (taken["text"], taken["checked_by"]) == (wording, "meaning")
    assert wording != draft


def test_a_search_is_reviewed_as_a_queue(page, api, project, street):
    images = street(2)
    hits = [row for image in images for row in api.sheet(image).expressions if "truck" in row["text"]]
    page.goto(f'/projects/{project["id"]}/pairs?find={{"text":"truck"}}')

    for number in range(len(hits)):
        expect(page.get_by_text(f"{number} seen of {len(hits)} hits")).to_be_visible()
        press(page, "x")

    expect(page.get_by_text("That was the last hit")).to_be_visible()
    saved(page)
    rows = [row for image in images for row in api.sheet(image).expressions]
    assert {row["id"] for row in rows if row["status"] == "rejected"} == {row["id"] for row in hits}


def test_marked_crops_survive_a_reload_and_are_judged_and_undone_at_once(page, api, project, street):
    images = street(2)
    car, truck = (category["id"] for category in project["categories"])

    def verdicts():
        regions = [region for image in images for region in api.sheet(image).regions]
        return sorted((r["status"], r["category_id"]) for r in regions if r["status"] != "proposed")

    page.goto(f"/projects/{project['id']}/grid")
    expect(cells := page.locator(".cell")).to_have_count(6)
    cells.first.click()
    press(page, "ArrowRight", "2")
    assert serious_findings(page) == []
    page.reload()
    expect(page.get_by_role("button", name="Save 2 marks, accept the other 4")).to_be_visible()
    for crop in cells.locator("img").all():
        expect(crop).not_to_have_js_property("naturalWidth", 0)
    page.wait_for_timeout(400)  # A verdict any sooner counts as a slip.
    press(page, "a")
    saved(page)
    assert verdicts() == [*[("accepted", car)] * 4, ("accepted", truck), ("rejected", car)]

    press(page, "z")
    expect(page.get_by_role("button", name="Save 2 marks, accept the other 4")).to_be_visible()
    saved(page)
    assert verdicts() == []


def test_the_writing_queue_shows_a_target_and_no_draft(page, api, project, street):
    splits = {"written_splits": ["train", "val", "test"]}
    api.client.patch(f"/api/projects/{project['id']}", json=splits).raise_for_status()
    [image] = street(files={"a.png": scenes.street(), "labels.json": scenes.street_labels()})
    page.goto(f"/projects/{project['id']}/writing")
    expect(field := page.get_by_role("textbox", name="Sentence")).to_be_focused()
    expect(page.get_by_text("4 boxes left")).to_be_visible()
    assert serious_findings(page) == []

    page.keyboard.type("a red car")
    press(page, "Enter")
    expect(page.get_by_text("3 boxes left")).to_be_visible()
    expect(field).to_be_empty()
    press(page, "PageDown", "Escape", "x", "Escape", "n")

    expect(page.get_by_role("button", name="Go back to the skipped boxes")).to_be_visible()
    saved(page)
    sheet = api.sheet(image)
    assert [(row["text"], sheet.target(row)) for row in sheet.expressions] == [
        ("a red car", sheet.regions[0])
    ]
    assert [(r["status"], r["is_indescribable"]) for r in sheet.regions[1:]] == [
        ("accepted", False),
        ("accepted", True),
        ("rejected", False),
    ]


def test_a_viewer_can_look_but_neither_change_nor_hold_anything(api, project, street, join):
    [image] = street()
    page, _ = join("viewer")
    writes = []
    page.on("request", lambda request: request.method != "GET" and writes.append(request.url))
    sentence = open_pairs(page, project)
    first = sentence.inner_text()
    expect(page.get_by_text("Read only")).to_be_visible()
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)

    press(page, "a", "x", "n", "2", "b", "ArrowLeft")
    expect(sentence).to_have_text(first)
    judge(page, "s")
    press(page, "v")
    expect(page.get_by_text("Boxes (4)")).to_be_visible()
    press(page, "Shift+A", "c", "Shift+G")
    page.locator(".cell").first.click()
    expect(page.locator(".cell[aria-pressed=true]")).to_have_count(0)

    assert (writes, api.get(f"/images/{image['id']}/edits")) == ([], [])
