import re

import pytest
from playwright.sync_api import expect

from rea.geometry.box import Box
from tests.support import scenes
from tests.support.browser import click, drag, open_image, press, saved, serious_findings, write
from tests.support.referee import box, new


def test_many_boxes_are_selected_relabelled_described_and_filtered(page, api, project, street):
    [image] = street()
    truck = project["categories"][1]["id"]
    open_image(page, image)

    press(page, "Shift+S")
    drag(page, (40, 450), (40, 40), (560, 40), (480, 200), (250, 220), (200, 450))
    expect(page.get_by_text("2 boxes selected", exact=True)).to_be_visible()
    press(page, "2")
    write(page, "t", "the two red trucks")
    press(page, "Escape")
    write(page, "Shift+T", "the green boat")
    saved(page)
    sheet = api.sheet(image)
    reds = sheet.at(120, 380), sheet.at(420, 120)
    assert [(region["status"], region["category_id"]) for region in reds] == [("accepted", truck)] * 2
    written = {row["text"]: {*row["target_ids"]} for row in sheet.expressions if row["origin"] == "person"}
    assert written == {"the two red trucks": {region["id"] for region in reds}, "the green boat": set()}

    # A verdict on all is a verdict on what is shown.
    page.get_by_role("group", name="Categories shown").get_by_role("button", name="truck").click()
    expect(page.get_by_text("Boxes (1)")).to_be_visible()
    press(page, "Shift+A")
    page.get_by_role("group", name="Categories shown").get_by_role("button", name="truck").click()
    page.get_by_role("slider", name="Least confidence").press("End")
    expect(page).to_have_url(re.compile("least=1"))
    page.get_by_role("button", name="Reject the 1 hidden draft").click()
    saved(page)
    sheet = api.sheet(image)
    assert [sheet.at(680, 390)["status"], sheet.at(400, 300)["status"]] == ["accepted", "rejected"]
    assert serious_findings(page) == []


def test_turned_boxes_ignored_areas_and_areas_to_blur_are_drawn(page, api, project, street):
    api.client.patch(f"/api/projects/{project['id']}", json={"box_kind": "oriented"}).raise_for_status()
    [image] = street()
    open_image(page, image)

    press(page, "d")
    click(page, (-4, 100), (76, 160), (58, 184))
    drag(page, (67, 172), (83, 184))  # The grip of its far end.
    press(page, "Shift+I")
    drag(page, (600, 40), (700, 100))
    press(page, "Shift+R")
    drag(page, (200, 40), (240, 80))
    drag(page, (220, 60), (260, 60))
    saved(page)

    sheet = api.sheet(image)
    assert sheet.at(35, 148)["box"] == pytest.approx(box(35, 148, 120, 30, 36.9), abs=2)
    assert sheet.at(650, 70)["is_ignore"]
    assert sheet.image["redactions"] == [pytest.approx(box(260, 60, 40, 40), abs=2)]
    press(page, "n")
    saved(page)
    assert api.sheet(image).image["redactions"] == []


def test_attributes_and_landmarks_become_words(page, api, project, street):
    car = f"/api/projects/{project['id']}/categories/{project['categories'][0]['id']}"
    attributes = [{"name": "state", "values": ["parked", "moving"]}]
    api.client.patch(car, json={"attributes": attributes}).raise_for_status()
    [image] = street()
    open_image(page, image)

    click(page, (420, 120))
    press(page, "Shift+L", "2", "Shift+B")
    page.get_by_label("Search the landmarks").fill("bus stop")
    press(page, "Enter")
    expect(page.get_by_text("New bus stop")).to_be_visible()
    click(page, (90, 410), (150, 440))
    saved(page)

    sheet = api.sheet(image)
    assert sheet.at(420, 120)["attributes"] == {"state": "moving"}
    request = {"target_ids": [sheet.at(120, 380)["id"]]}
    assert any(
        "bus stop" in wording["text"] for wording in api.post(f"/images/{image['id']}/wordings", request)
    )


def test_a_large_image_is_swept_before_it_is_complete(page, api, street):
    picture = scenes.picture([(Box(200, 200, 64, 32), scenes.RED)], (1300, 810))
    [image] = street(files={"large.jpg": scenes.encoded(picture, "JPEG")})
    open_image(page, image)
    expect(minimap := page.get_by_label("Minimap")).to_have_count(0)

    press(page, "c", "c")
    expect(page.get_by_text("Judge this part's drafts first")).to_be_visible()
    expect(minimap).to_be_visible()
    press(page, "Shift+A", "c", "c")
    saved(page)
    page.reload()
    page.get_by_role("button", name="Sweep, then mark complete").click()
    expect(page.get_by_text("Part 3 of 4")).to_be_visible()
    press(page, "c")
    assert not api.sheet(image).image["is_complete"]
    press(page, "c")
    saved(page)
    assert api.sheet(image).image["is_complete"]


def test_a_click_boxes_an_object_and_find_similar_its_look_alikes(page, api, street):
    [image] = street(
        files={"a.png": scenes.street(), "labels.json": scenes.street_labels() | {"annotations": []}}
    )
    open_image(page, image)
    expect(page.get_by_role("button", name="Complete: reopen")).to_be_visible()

    press(page, "c", "p")
    click(page, (126, 383))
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


def test_a_typed_sentence_gets_boxes_to_step_through(page, api, project, street):
    [image] = street()
    open_image(page, image)
    write(page, "/", "the car in the corner")
    expect(page.get_by_role("link", name="Go to Training")).to_be_visible()
    press(page, "Escape")

    # A trained model's answer: a box that is there, and then one that is not.
    known = api.sheet(image).at(120, 380)
    found = [
        {"box": known["box"], "score": 0.6, "category_id": known["category_id"], "region_id": known["id"]},
        {"box": box(700, 60), "score": 0.3, "category_id": known["category_id"], "region_id": None},
    ]
    page.route("**/locate", lambda route: route.fulfill(json=[{"text": "", "suggestions": found}]))
    for text, keys in ("the first", ["a"]), ("the second", ["s", "a"]):
        write(page, "/", text)
        expect(page.get_by_text("Box 1 of 2")).to_be_visible()
        press(page, *keys)

    saved(page)
    sheet = api.sheet(image)
    written = {row["text"]: sheet.target(row) for row in sheet.expressions if row["origin"] == "person"}
    assert written == {"the first": sheet[known], "the second": sheet.at(700, 60)}


def test_markup_shows_as_text(page, api, project, street):
    def markup(what):
        return f"<img src=x class=injected>{what}"

    path = f"/api/projects/{project['id']}"
    api.client.patch(path, json={"guidelines": markup("guidelines")}).raise_for_status()
    category = f"{path}/categories/{project['categories'][0]['id']}"
    api.client.patch(
        category, json={"name": markup("category"), "detector_labels": ["car"]}
    ).raise_for_status()
    [image] = street(files={markup("file.png"): scenes.street()})
    comment = {"kind": "image", "before": {"scene_text": ""}, "after": {"scene_text": markup("comment")}}
    sentence = new("expression", text=markup("sentence"), target_ids=[api.sheet(image).at(120, 380)["id"]])
    api.edit(image, sentence, comment)

    def shows(*names):
        for name in names:
            expect(page.get_by_text(markup(name)).first).to_be_visible()
        expect(page.locator(".injected")).to_have_count(0)

    page.goto(f"/projects/{project['id']}/pairs?image={image['id']}&pair={sentence['id']}")
    shows("file", "sentence", "category", "comment")
    press(page, "g")
    shows("guidelines")
    press(page, "g")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "v")
    expect(page.get_by_text("Boxes (4)")).to_be_visible()
    shows("file", "sentence", "category")
    press(page, "Shift+H")
    expect(page.get_by_role("tabpanel")).to_contain_text(markup("comment"))
    press(page, "Shift+G")
    expect(page.locator(".cell").first).to_be_visible()
    shows("file", "category")
