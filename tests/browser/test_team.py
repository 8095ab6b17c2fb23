import re

from playwright.sync_api import expect

from tests.support.browser import click, press, serious_findings
from tests.support.referee import change
from tests.support.server import PASSWORD

MARKUP = "<img src=x onerror=alert(1)> is <b>blue</b>"


def tabs(page):
    return page.get_by_role("navigation", name="Project")


def test_an_invited_viewer_signs_up_and_is_offered_only_what_they_may_do(browser, page, project):
    page.goto(f"/projects/{project['id']}/team")
    page.get_by_label("Invite as").select_option("viewer")
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_role("textbox", name="Invitation link").input_value()
    assert serious_findings(page) == []

    with browser.new_page() as guest:
        guest.goto(link)
        guest.get_by_label("Name").fill("Cat <i>")
        guest.get_by_label("Password", exact=True).fill(PASSWORD)
        guest.get_by_role("button", name="Create my account").click()

        expect(guest.get_by_role("heading", name="No images yet")).to_be_visible()
        expect(tabs(guest).get_by_text("Statistics")).to_be_visible()
        expect(tabs(guest).get_by_text(re.compile("Settings|Second look|Writing"))).to_have_count(0)
        expect(guest.get_by_role("button", name="Add images")).to_have_count(0)
        guest.goto(link)
        expect(guest.get_by_text("This invitation is used")).to_be_visible()

    page.reload()
    expect(page.get_by_label("Role of Cat <i>")).to_have_value("viewer")


def test_a_second_look_reaches_an_owner_and_the_statistics(api, page, project, street, join):
    [image], base = street(), f"/projects/{project['id']}"
    sheet = api.sheet(image)
    pair, other = (sheet.about(sheet.at(*car))[0] for car in ((120, 380), (420, 120)))
    api.edit(image, change(pair, status="accepted"), change(other, status="accepted"))
    api.put(f"{base}/sampling", {"share": 1})
    ben, _ = join("referee")

    ben.goto(f"{base}/second-look")
    sentence = ben.get_by_role("heading", level=1)
    for _ in range(2):  # He picks the same car for both sentences, and so is right about one.
        text = sentence.inner_text()
        click(ben, (120, 380))
        expect(ben.get_by_role("button", name="Every detail is true")).to_be_enabled()
        ben.get_by_label("Comment").fill(MARKUP)
        assert serious_findings(ben) == []
        press(ben, "Enter", "a")
        expect(ben.get_by_text(text, exact=True)).to_have_count(0)
    expect(ben.get_by_text("No pair waits for your second look")).to_be_visible()

    page.goto(f"{base}/quality")
    expect(page.get_by_text("1 of 2 pairs")).to_be_visible()
    page.get_by_role("link", name="Settle them").click()
    expect(page.get_by_role("heading", name=other["text"])).to_be_visible()
    expect(page.get_by_text(f"ben picked differently: “{MARKUP}”")).to_be_visible()
    press(page, "x")
    expect(page.get_by_text("No open disagreement")).to_be_visible()

    tabs(page).get_by_text("Statistics").click()
    bar = page.get_by_role("link", name="car: 1 pair")
    expect(bar).to_be_visible()
    assert serious_findings(page) == []
    bar.click()
    expect(page.get_by_text(pair["text"], exact=True)).to_be_visible()
    expect(page.get_by_text(other["text"], exact=True)).to_have_count(0)


def test_a_deleted_project_is_restored_from_the_list(page, project):
    page.goto(f"/projects/{project['id']}")
    page.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name="Delete the project").click()
    page.get_by_role("button", name="Delete", exact=True).click()

    row = page.get_by_role("row", name=project["name"])
    tile = page.get_by_role("link", name=re.compile(rf"{project['name']}\b"))
    expect(row).to_be_visible()
    expect(tile).to_have_count(0)
    row.get_by_role("button", name="Restore").click()
    expect(tile).to_be_visible()
