from playwright.sync_api import expect

from tests.support.browser import serious_findings


def test_an_admin_sees_what_is_down(page):
    page.goto("/")
    page.get_by_role("button", name="ana").click()
    page.get_by_role("menuitem", name="Status").click()

    expect(page.get_by_role("alert")).to_contain_text("Not running: interactive, files")
    expect(page.get_by_role("table", name="Queues").get_by_role("row")).to_have_count(6)
    assert serious_findings(page) == []
