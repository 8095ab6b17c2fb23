from playwright.sync_api import expect

from tests.support.browser import open_pairs, press, saved, serious_findings


def statuses(api, image):
    return [row["status"] for row in api.sheet(image).expressions if row["status"] != "proposed"]


def test_a_held_key_judges_one_pair_and_so_does_a_held_enter_on_its_button(page, api, project, street):
    [image] = street()
    open_pairs(page, project)
    page.get_by_role("button", name="Reject").focus()
    for key in "a", "Enter":
        for _ in range(5):
            page.keyboard.down(key)
        page.keyboard.up(key)
    saved(page)
    assert statuses(api, image) == ["accepted", "rejected"]


def test_other_layouts_input_methods_and_the_palette(page, api, project, street):
    [image] = street()
    sentence = open_pairs(page, project)
    keyboard = page.context.new_cdp_session(page)

    def strike(key, code, **more):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, **more})
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": key, "code": code})

    first = sentence.inner_text()
    strike("a", "KeyQ")  # AZERTY
    expect(sentence).not_to_have_text(first)
    strike("ч", "KeyX")  # Russian
    strike("у", "KeyE")  # noqa: RUF001
    (field := page.get_by_role("textbox", name="Sentence")).fill("")

    keyboard.send("Input.imeSetComposition", {"text": "くるま", "selectionStart": 3, "selectionEnd": 3})
    strike("Enter", "Enter", windowsVirtualKeyCode=13)
    keyboard.send("Input.insertText", {"text": "車"})
    strike(
        "Enter", "Enter", windowsVirtualKeyCode=229
    )  # As Safari sends it, after the composition has ended.
    expect(field).to_have_value("車")
    press(page, "Enter", "Control+k")
    page.get_by_label("Search the commands").fill("undo")
    press(page, "Enter")

    saved(page)
    assert statuses(api, image) == ["accepted", "rejected"]
    assert api.get(f"/images/{image['id']}/edits")[1]["changes"][0]["after"]["text"] == "車"


def test_axe_finds_nothing_serious(page, project, street):
    street()
    open_pairs(page, project)
    assert serious_findings(page) == []
    for key in "?", "Control+k":
        press(page, key)
        expect(page.get_by_role("dialog")).to_be_visible()
        assert serious_findings(page) == []
        press(page, "Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)
