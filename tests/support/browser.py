"""A referee's hands and eyes, in Chromium."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.server import PASSWORD

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"


def sign_in(page, button="Sign in"):
    page.get_by_label("Name").fill("ana")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name=button).click()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def write(page, key, text):
    press(page, key)
    page.get_by_role("textbox", name="Sentence").fill(text)
    press(page, "Enter")


def saved(page):
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()


def open_pairs(page, project):
    """Gives the sentence in view."""
    page.goto(f"/projects/{project['id']}/pairs?order=images")
    expect(sentence := page.get_by_test_id("sentence")).to_be_visible()
    return sentence


def judge(page, key="a"):
    """Gives the sentence that was judged, once it has left the screen."""
    sentence = page.get_by_test_id("sentence")
    text = sentence.inner_text()
    press(page, key)
    expect(sentence.get_by_text(text, exact=True)).to_have_count(0)
    return text


def open_image(page, image):
    page.goto(f"/projects/{image['project_id']}/images/{image['id']}")
    expect(page.locator(".map[aria-busy=false]")).to_be_visible()


def on_screen(page, *points):
    """Where points of the street are while the whole image is in view."""
    expect(page.locator(".map[aria-busy]")).to_be_visible()
    # The map takes a new size or view only as it paints, and until then a click means what it last showed.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    frame = page.locator(".map").bounding_box()
    scale = min((frame["width"] - 16) / 800, (frame["height"] - 16) / 500)
    middle_x, middle_y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    return [(middle_x + (x - 400) * scale, middle_y + (y - 250) * scale) for x, y in points]


def click(page, *points):
    for point in points:
        page.mouse.click(*on_screen(page, point)[0])


def drag(page, *points):
    start, *rest = on_screen(page, *points)
    page.mouse.move(*start)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point, steps=2)
    page.mouse.up()


def serious_findings(page):
    """What axe holds against the page as it is now."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text() + ";0")
    # A dialog gets its name in the render after the one that shows it.
    expect(page.locator("[role=dialog]:not([aria-labelledby], [aria-label]):visible")).to_have_count(0)
    page.evaluate(
        "document.getAnimations().forEach((a) => a.effect.getTiming().iterations < 2 && a.finish())"
    )
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    return [
        (finding["id"], [node["html"][:150] for node in finding["nodes"]])
        for finding in found
        if finding["impact"] in {"serious", "critical"}
    ]
