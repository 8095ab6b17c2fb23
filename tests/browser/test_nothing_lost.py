"""Whatever happens to the page, the network, the server or the sign-in, a referee's work arrives."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, drag, judge, open_image, open_pairs, press, saved, sign_in, write
from tests.support.referee import change
from tests.support.services import wait_for

EDITS = "**/edits/*"


def accepted(api, image):
    return {row["text"] for row in api.sheet(image).expressions if row["status"] == "accepted"}


def address_follows(page, api, image):
    """Gives the sentence in view, once the address names it."""
    text = page.get_by_test_id("sentence").inner_text()
    [pair] = [row for row in api.sheet(image).expressions if row["text"] == text]
    expect(page).to_have_url(re.compile(pair["id"]))
    return text


def test_edits_and_half_a_sentence_survive_a_reload(page, api, project, street):
    [image] = street()
    open_pairs(page, project)
    page.route(EDITS, lambda route: route.abort())
    judged = {judge(page), judge(page)}
    address_follows(page, api, image)
    press(page, "e")
    page.get_by_role("textbox", name="Sentence").fill("half a")

    page.reload()

    expect(page.get_by_role("textbox", name="Sentence")).to_have_value("half a")
    page.get_by_role("button", name="2 edits not saved yet: kept in this browser").click()
    for text in judged:
        expect(page.get_by_role("dialog")).to_contain_text(text)
    assert accepted(api, image) == set()
    page.unroute(EDITS)
    saved(page)
    assert accepted(api, image) == judged


def test_a_scene_text_that_is_being_typed_survives_a_reload(page, api, project, street):
    [image] = street()
    api.edit(image, {"kind": "image", "before": {"scene_text": ""}, "after": {"scene_text": "A road."}})
    open_pairs(page, project)
    page.get_by_label("Scene", exact=True).fill("A street.")

    page.reload()

    wait_for(lambda: api.sheet(image).image["scene_text"] == "A street.")


def test_a_second_look_survives_a_reload_both_half_given_and_unsent(api, project, street, join):
    [image], base = street(), f"/projects/{project['id']}"
    sheet = api.sheet(image)
    api.edit(image, change(sheet.about(sheet.at(120, 380))[0], status="accepted"))
    api.put(f"{base}/sampling", {"share": 1})
    page, _ = join("referee")
    page.goto(f"{base}/second-look")
    page.route("**/second-looks/*", lambda route: route.abort())
    click(page, (120, 380))
    page.get_by_label("Comment").fill("It is orange.")

    page.reload()
    page.get_by_role("button", name="A detail is false").click()
    expect(page.get_by_text("Your answer is not saved yet")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Your answer is not saved yet")).to_be_visible()
    page.unroute_all(behavior="wait")

    expect(page.get_by_text("No pair waits for your second look")).to_be_visible()
    [look] = api.get(f"{base}/disagreements")
    assert (look["finding"], look["comment"]) == ("false_detail", "It is orange.")
    assert look["clicks"] == [pytest.approx({"x": 120, "y": 380}, abs=3)]


def test_work_goes_on_across_images_while_the_network_is_down(page, api, project, street):
    first, second = street(2)
    with page.expect_response(f"**{second['tile_url'].format(z=0, x=0, y=0)}") as tile:
        open_pairs(page, project)
    tile.value.finished()
    page.context.set_offline(True)

    for _ in range(first["open_pairs"] + 1):
        judge(page)

    expect(page.get_by_text(f"{first['open_pairs'] + 1} edits not saved yet")).to_be_visible()
    page.context.set_offline(False)
    saved(page)
    assert [len(accepted(api, image)) for image in (first, second)] == [first["open_pairs"], 1]


def test_an_edit_whose_reply_was_lost_is_applied_once(page, api, project, street):
    [image] = street()
    open_pairs(page, project)
    page.route(EDITS, lambda route: (route.fetch(), route.abort()))
    judge(page)
    expect(page.get_by_text("1 edit not saved yet")).to_be_visible()
    page.unroute_all(behavior="wait")
    saved(page)
    assert len(api.get(f"/images/{image['id']}/edits")) == 1


def test_edits_outlast_a_server_restart(page, api, server, project, street):
    [image] = street()
    open_pairs(page, project)
    server.process.terminate()
    server.process.wait(120)
    try:
        judged = {judge(page), judge(page)}
        expect(page.get_by_text("2 edits not saved yet")).to_be_visible()
    finally:
        server.start()
    saved(page)
    assert accepted(api, image) == judged


def test_a_second_tab_shows_the_unsaved_edits_and_sends_them_when_the_first_is_gone(
    page, api, project, street
):
    [image] = street()
    page.context.route(EDITS, lambda route: route.abort())
    open_pairs(page, project)
    second = page.context.new_page()
    open_image(second, image)

    judged = judge(page)
    expect(second.get_by_role("button", name=f"accepted {judged}")).to_be_visible()
    write(second, "Shift+T", "the purple bus")
    for tab in page, second:
        expect(tab.get_by_text("2 edits not saved yet")).to_be_visible()
    page.close()
    second.context.unroute(EDITS)

    saved(second)
    assert accepted(api, image) == {judged, "the purple bus"}


def test_edits_wait_for_a_new_sign_in_and_the_same_pair_returns(page, api, project, street):
    [image] = street()
    page.context.clear_cookies()
    page.goto(f"/projects/{project['id']}/pairs")
    sign_in(page)
    expect(sentence := page.get_by_test_id("sentence")).to_be_visible()
    page.route(EDITS, lambda route: route.abort())
    judged = {judge(page), judge(page)}
    in_view = address_follows(page, api, image)

    assert page.request.post("/api/sign-out").ok
    page.unroute(EDITS)
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert accepted(api, image) == set()
    sign_in(page)

    saved(page)
    expect(sentence).to_have_text(in_view)
    assert accepted(api, image) == judged


@pytest.fixture
def conflict(page, api, project, street):
    [image] = street()
    text = open_pairs(page, project).inner_text()
    press(page, "e")
    [pair] = [row for row in api.sheet(image).expressions if row["text"] == text]
    api.edit(image, change(pair, text="their words", status="accepted"))
    page.get_by_role("textbox", name="Sentence").fill("my words")
    press(page, "Enter")
    expect(page.get_by_role("dialog").get_by_role("cell")).to_have_text(["“their words”", "“my words”"])
    return image


def test_a_conflict_can_keep_both_wordings(page, api, conflict):
    page.get_by_role("button", name="Keep both").click()
    saved(page)
    assert accepted(api, conflict) == {"their words", "my words"}


def test_the_wording_that_loses_a_conflict_can_be_had_back(page, api, conflict):
    page.get_by_role("button", name="Keep theirs").click()
    expect(page.get_by_role("button", name="1 set aside")).to_be_visible()
    open_image(page, conflict)
    assert accepted(api, conflict) == {"their words"}

    page.get_by_role("button", name="1 set aside").click()
    page.get_by_role("button", name="Use it").click()

    saved(page)
    assert accepted(api, conflict) == {"my words"}
    press(page, "Escape")
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("their words")


def test_two_referees_on_one_image(page, api, join, street):
    [image] = street()
    theirs, _ = join("referee")
    open_image(page, image)
    open_image(theirs, image)
    expect(theirs.get_by_text("ana is on this image too")).to_be_visible()

    # Ana's edits are held back, so that they meet Ben's: one agrees, one is about another field, one clashes.
    page.route(EDITS, lambda route: route.abort())
    for tab in page, theirs:
        click(tab, (400, 300))
        press(tab, "a")
        click(tab, (680, 390))
    press(page, "2")
    drag(theirs, (680, 390), (700, 390))
    for tab, y in (page, 160), (theirs, 80):
        tab.route(f"**/images/{image['id']}", lambda route: route.abort())
        click(tab, (420, 120))
        drag(tab, (420, 120), (420, y))
    saved(theirs)
    page.unroute_all()
    theirs.unroute_all()

    expect(page.get_by_role("dialog")).to_contain_text("The latest edit is by")
    expect(page.get_by_role("dialog").get_by_role("cell")).to_have_count(2)
    page.get_by_role("button", name="Use mine").click()
    saved(page)
    sheet = api.sheet(image)
    assert sheet.at(400, 300)["status"] == "accepted"
    assert sheet.at(700, 390)["category_id"] == sheet.at(400, 300)["category_id"]
    assert sheet.at(420, 160)

    # Ben sees it, and restores his own version from the box's history.
    press(theirs, "Shift+H")
    expect(versions := theirs.get_by_test_id("version")).to_have_count(3)
    versions.nth(1).get_by_role("button", name="Restore").click()
    wait_for(lambda: any(abs(region["box"]["cy"] - 80) < 3 for region in api.sheet(image).regions))
