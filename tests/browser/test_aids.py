"""What the screen shows a referee beside a sentence: its window, its rivals and suggested attributes."""

import re

from playwright.sync_api import expect

from rea.geometry.box import Box
from tests.support import scenes
from tests.support.browser import judge, open_pairs, press, saved, write
from tests.support.referee import new

RIVAL = "#ff6b6b"


def test_a_mosaic_is_reviewed_window_by_window(page, api, project, street):
    cars = [(Box(800, 300, 64, 32), scenes.RED), (Box(2500, 300, 64, 32), scenes.BLUE)]
    picture = scenes.picture(cars, size=(8500, 600))
    picture.paste("black", (3200, 0, 8500, 600))
    [image] = street(files={"mosaic.jpg": scenes.encoded(picture, "JPEG")})
    sentence, overview = open_pairs(page, project), page.get_by_role("img", name="Overview")
    expect(overview).to_have_attribute("viewBox", "0 0 1700 600")
    while "red" in sentence.inner_text():
        judge(page)

    expect(overview).to_have_attribute("viewBox", "1700 0 1700 600")
    expect(page.locator(".overview img")).to_have_attribute("src", re.compile("left=1700&top=0&side=1700"))
    expect(page.locator(".overview img")).to_have_js_property("naturalWidth", 1024)
    expect(page.get_by_text("Checked against every other box in this window")).to_be_visible()
    write(page, "Shift+T", "the green boat")
    saved(page)

    [absent] = [row for row in api.sheet(image).expressions if not row["target_ids"]]
    assert absent["window"] == {"left": 1700, "top": 0, "right": 3400, "bottom": 600}


def test_a_rival_is_lit_and_a_suggested_attribute_is_taken(page, api, project, street):
    car = f"/api/projects/{project['id']}/categories/{project['categories'][0]['id']}"
    attributes = [{"name": "state", "values": ["parked", "moving"]}]
    api.client.patch(car, json={"attributes": attributes}).raise_for_status()
    [image] = street()
    target = api.sheet(image).at(120, 380)
    api.edit(image, vague := new("expression", text="the red car", target_ids=[target["id"]]))

    page.goto(f"/projects/{project['id']}/pairs?image={image['id']}&pair={vague['id']}")
    rivals = page.locator(f".overview polygon[stroke='{RIVAL}']")
    expect(rivals).to_have_attribute("points", re.compile(r"^388[.\d]*,104"))  # The other red car.
    expect(page.get_by_role("button", name="parked suggested")).to_be_visible()
    press(page, "Shift+Y")

    expect(page.get_by_role("button", name="parked", pressed=True)).to_be_visible()
    saved(page)
    sheet = api.sheet(image)
    assert [sheet[target]["attributes"], sheet.at(420, 120)["attributes"]] == [{"state": "parked"}, {}]
