import json
from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support import scenes
from tests.support.browser import serious_findings
from tests.support.services import wait_for


def test_an_owner_splits_freezes_exports_scores_and_purges(page, api, project, tmp_path):
    api.upload(project, {**scenes.yards(1, f"yard-{n}", first_seed=n) for n in range(4)})
    wait_for(lambda: [image["is_complete"] for image in api.images(project)] == [True] * 4)

    page.goto(f"/projects/{project['id']}/versions")
    page.get_by_role("button", name="Split automatically").click()
    page.get_by_label("Val", exact=True).fill("0")
    page.get_by_label("Test", exact=True).fill("50")
    page.get_by_role("button", name="Move 2 flights").click()
    page.get_by_role("button", name="New version").click()
    page.get_by_role("button", name="Freeze the accepted work").click()
    expect(version := page.get_by_role("link", name="1.0.0")).to_be_visible()
    assert serious_findings(page) == []

    version.click()
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Start the export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    with ZipFile(download.value.path()) as archive:
        labels = json.loads(archive.read("annotations.json"))
    assert sorted(image["split"] for image in labels["images"]) == ["test", "test", "train", "train"]

    (tmp_path / "oracle.json").write_text(json.dumps([one | {"score": 1} for one in labels["annotations"]]))
    page.get_by_role("button", name="Score predictions").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "oracle.json")
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.get_by_role("button", name="oracle AP50 1.000 on test")).to_be_visible()
    assert serious_findings(page) == []

    page.get_by_role("link", name="Images", exact=True).click()
    page.get_by_role("button", name="Select").click()
    page.get_by_role("checkbox", name="yard-0/").click()
    page.get_by_role("checkbox", name="yard-2/").click(modifiers=["Shift"])
    page.get_by_role("button", name="Purge").click()
    page.get_by_role("dialog", name="Purge 3 images?").get_by_role("button", name="Purge for good").click()
    expect(page.locator(".tile")).to_have_count(1)
