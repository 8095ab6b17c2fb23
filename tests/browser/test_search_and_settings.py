import re
from functools import partial

from playwright.sync_api import expect

from tests.support.browser import press, serious_findings
from tests.support.referee import new


def test_a_search_lives_in_the_address_and_is_reviewed_as_a_queue(page, api, project, street):
    first, _ = street(2)
    markup = "<img src=x onerror=alert(1)> blue <b>thing</b>"
    api.edit(first, new("expression", text=markup, target_ids=[api.sheet(first).at(680, 390)["id"]]))
    page.goto(f"/projects/{project['id']}/search")
    results = page.get_by_role("region", name="Results")

    page.get_by_label("Words in a sentence").fill("blue")
    expect(page).to_have_url(re.compile("text=blue"))
    expect(results.get_by_text(markup)).to_be_visible()
    page.get_by_role("combobox", name="Status").click()
    page.get_by_role("option", name="Proposed").click()
    expect(page).to_have_url(re.compile("status=proposed"))
    page.reload()

    find = partial(api.get, f"/projects/{project['id']}/search/pairs", text="blue", status="proposed")
    before = find()["total"]
    expect(results.get_by_role("status")).to_have_text(f"{before} pairs")
    expect(page.get_by_label("Words in a sentence")).to_have_value("blue")
    assert serious_findings(page) == []
    page.get_by_role("link", name="Review these").click()
    expect(page.get_by_test_id("sentence")).to_contain_text("blue")
    with page.expect_response("**/edits/*"):
        press(page, "a")
    assert find()["total"] == before - 1


def test_settings_keep_attributes_and_guidelines_and_restore_and_merge_categories(page, api, project):
    page.goto(f"/projects/{project['id']}")
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("button", name="Attributes of truck").click()
    page.get_by_label("Attribute", exact=True).fill("state")
    page.get_by_placeholder("Values, such as").press_sequentially("parked,moving,")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Attributes of truck")).to_have_text("1")

    page.get_by_role("button", name="Remove truck").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    page.get_by_role("button", name="Restore truck").click()
    page.get_by_role("button", name="Merge truck").click()
    page.get_by_placeholder("Merge into").click()
    page.get_by_role("option", name="car").click()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_label("name of truck")).to_have_count(0)

    page.get_by_role("tab", name="Guidelines").click()
    page.get_by_role("textbox", name="Guidelines").fill("Box every wheel.")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.keyboard.press("Escape")

    now = api.get(f"/projects/{project['id']}")
    assert now["guidelines"] == "Box every wheel."
    assert [(one["name"], one["attributes"]) for one in now["categories"]] == [
        ("car", [{"name": "state", "values": ["parked", "moving"], "placement": "before"}])
    ]
