"""Labels come in through a preview, and leave through a job."""

import zipfile

from playwright.sync_api import expect

from tests.support import scenes
from tests.support.browser import serious_findings


def test_labels_are_previewed_mapped_imported_and_exported_in_another_format(page, api, project, tmp_path):
    (folder := tmp_path / "set").mkdir()
    (folder / "a.png").write_bytes(scenes.street())
    (folder / "a.txt").write_text("0 .15 .76 .08 .064\n1 .5 .6 .15 .088\n\n0 .5 .5 x .1")
    (folder / "classes.txt").write_text("<b>auto</b>\ntruck")
    page.goto(f"/projects/{project['id']}")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(folder)

    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("img", name="with 2 boxes")).to_be_visible()
    expect(dialog.get_by_text("a.txt, line 4: Its coordinate must be a number")).to_be_visible()
    assert (api.images(project), serious_findings(page)) == ([], [])
    dialog.get_by_label("Import <b>auto</b> as").fill("car")
    dialog.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Added 1 image, 2 regions.")).to_be_visible()

    page.get_by_role("button", name="Export").click()
    dialog.get_by_label("Format").click()
    page.get_by_role("option", name="VisDrone").click()
    expect(dialog.get_by_text("Only complete images are exported")).to_be_visible()
    expect(dialog.get_by_role("button", name="Start the export")).to_be_disabled()
    dialog.get_by_label("Format").click()
    page.get_by_role("option", name="gRefCOCO").click()
    dialog.get_by_role("button", name="Start the export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read("grefcoco/instances.json").count(b'"bbox"') == 2
        assert b"auto" not in archive.read("grefcoco/instances.json")
