"""The workbench in Chromium, against the real server: how soon it paints, and what it holds on to.

Run `fill` and then `measure`, with the same REA_DATA_DIR. The sentences are placeholders.
"""

import json
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import httpx2
import psutil
import typer
from playwright.sync_api import Browser, CDPSession, Page, sync_playwright
from sqlalchemy import insert, select

from benchmarks.server import rea, serving, sign_in
from rea.images.tables import Image
from rea.installation import Installation

type Coco = dict[str, Any]

PAIRS_AN_IMAGE = 13
REGIONS = 5000
IMAGES = 10_000
MANY, DENSE = 1, 2  # The projects' ids.
SHARP = ".map[aria-busy=false]"

app = typer.Typer(pretty_exceptions_enable=False)

# Times each event of a kind until a frame is out with every tile sharp, and new text in `selector` if given.
STOPWATCH = """([kind, selector]) => {
  window.laps = [];
  const read = () =>
    selector ? document.title + document.querySelector(selector)?.textContent : Math.random();
  const afterFrame = () => new Promise((done) => requestAnimationFrame(() => {
    const seen = read(), { port1, port2 } = new MessageChannel();
    port1.onmessage = () => (port1.close(), done(seen));
    port2.postMessage(0);
  }));
  window.stopwatch?.abort();
  window.stopwatch = new AbortController();
  addEventListener(kind, async ({ timeStamp }) => {
    const [before, title] = [read(), document.title];
    while ((await afterFrame()) === before || !document.querySelector(".map[aria-busy=false]"));
    laps.push([performance.now() - timeStamp, document.title !== title]);
  }, { capture: true, signal: stopwatch.signal });
}"""

# Moves the pointer, or turns the wheel, once a frame for three seconds. Gives the frames a second.
MOTION = """async (kind) => {
  const target = document.querySelector(".ol-viewport");
  const { x, y, width, height } = target.getBoundingClientRect();
  const at = (turn) => ({ bubbles: true, cancelable: true, isPrimary: true, pointerId: 1,
    pointerType: "mouse",
    clientX: x + width / 2 + 120 * Math.sin(turn), clientY: y + height / 2 + 80 * Math.sin(2 * turn) });
  const send = (name, turn, buttons) =>
    target.dispatchEvent(new PointerEvent(name, { ...at(turn), buttons }));
  if (kind === "pan") send("pointerdown", 0, 1);
  const started = performance.now();
  let frames = 0;
  for (let now = started; now - started < 3000; frames++) {
    now = await new Promise(requestAnimationFrame);
    if (kind === "pan") send("pointermove", frames / 15, 1);
    else target.dispatchEvent(new WheelEvent("wheel", { ...at(0), deltaY: frames % 60 < 30 ? -20 : 20 }));
  }
  if (kind === "pan") send("pointerup", 0, 0);
  return (1000 * frames) / (performance.now() - started);
}"""


def add_project(name: str, images: Path, labels: Coco) -> None:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "labels.json")).write_text(json.dumps(labels))
        rea("import", name, file, "--images", images, "--status", "proposed")


def with_sentences(labels: Coco) -> Coco:
    by_image = defaultdict(list)
    for annotation in labels["annotations"]:
        if not annotation.get("iscrowd"):
            by_image[annotation["image_id"]].append(annotation["id"])
    expressions = [
        {"id": key, "image_id": image_id, "text": f"the object numbered {key}", "annotation_ids": [key]}
        for image_id, ids in by_image.items()
        for key in ids[:PAIRS_AN_IMAGE]
    ]
    return labels | {"expressions": expressions}


def crowded(labels: Coco) -> Coco:
    """The largest image, with small boxes strewn over it."""
    image, random = max(labels["images"], key=lambda image: image["width"]), Random(0)
    annotations = [
        {
            "id": key,
            "image_id": image["id"],
            "category_id": random.choice(labels["categories"])["id"],
            "bbox": [random.uniform(0, image["width"] - 24), random.uniform(0, image["height"] - 14), 24, 14],
        }
        for key in range(REGIONS)
    ]
    return labels | {"images": [image], "annotations": annotations}


def multiply(project_id: int) -> None:
    """Fills the project up with copies of its images' rows, which sort after them and need no pixels."""
    with Installation.open() as installation, installation.db.write() as session:
        table = Image.metadata.tables[Image.__tablename__]
        rows = [
            dict(row)
            for row in session.execute(select(table).where(table.c.project_id == project_id)).mappings()
        ]
        copies = [
            {column: value for column, value in rows[number % len(rows)].items() if column != "id"}
            | {
                "sha256": f"{number:064x}",
                "name": f"copy {number}",
                "export_key": f"copy {number}",
                "open_pairs": 0,
            }
            for number in range(IMAGES - len(rows))
        ]
        session.execute(insert(table), copies)


@contextmanager
def opened(browser: Browser, api: httpx2.Client) -> Generator[Page]:
    """With nothing cached."""
    with browser.new_context(
        base_url=str(api.base_url.copy_with(path="/")),
        extra_http_headers={"Authorization": api.headers["Authorization"]},
        viewport={"width": 1366, "height": 768},
    ) as context:
        yield context.new_page()


def until(page: Page, expression: str) -> float:
    """Its first true value, tried in every frame. Playwright would use `eval`, which the pages forbid."""
    waiting = f"while (!({expression})) await new Promise(requestAnimationFrame)"
    return float(page.evaluate(f"async () => {{ {waiting}; return {expression} }}"))


def spread(milliseconds: list[float]) -> str:
    p95 = quantiles(milliseconds, n=20, method="inclusive")[-1]
    return f"median {median(milliseconds):.0f} ms, p95 {p95:.0f} ms, of {len(milliseconds)}"


def opening(browser: Browser, api: httpx2.Client, path: str, ready: str) -> None:
    seconds, size = [], 0
    for _ in range(5):
        with opened(browser, api) as page:
            page.goto(path, wait_until="commit")
            seconds.append(until(page, f"{ready} && performance.now()"))
            size = page.evaluate(
                "performance.getEntriesByType('resource').filter(({name}) => name.endsWith('.js'))"
                ".reduce((sum, {encodedBodySize}) => sum + encodedBodySize, 0)"
            )
    print(f"Opening {path}: median {median(seconds):,.0f} ms, with {size / 1000:.0f} kB of script")


def memory(tools: CDPSession) -> str:
    tools.send("HeapProfiler.collectGarbage")
    now = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    processes = psutil.Process().children(recursive=True)
    resident = max(p.memory_info().rss for p in processes if "--type=renderer" in " ".join(p.cmdline()))
    return (
        f"heap {now['JSHeapUsedSize'] / 1e6:.1f} MB, {now['Nodes']:.0f} nodes, "
        f"{now['JSEventListeners']:.0f} listeners, process {resident / 1e6:.0f} MB"
    )


def judging(page: Page, project_id: int, pairs: int, pace: float) -> None:
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    slow = {"offline": False, "latency": 200, "downloadThroughput": -1, "uploadThroughput": -1}
    tools.send("Network.emulateNetworkConditions", slow)
    tools.send("Performance.enable")
    page.goto(f"/projects/{project_id}/pairs?order=images")
    page.wait_for_selector(SHARP)
    page.evaluate(STOPWATCH, ["keydown", "[data-testid=sentence]"])
    for number in range(1, pairs + 1):
        time.sleep(pace)
        page.keyboard.press("a")
        until(page, f"laps.length >= {number}")
        if number % (pairs // 5) == 0:
            print(f"  after {number:,} pairs: {memory(tools)}")
    laps = page.evaluate("laps")
    print(f"Key to the next pair painted: {spread([lap for lap, _ in laps])}")
    print(f"  where that is on another image: {spread([lap for lap, is_across in laps if is_across])}")


def editing(page: Page, project_id: int, image_id: int) -> None:
    page.goto(f"/projects/{project_id}/images/{image_id}")
    page.wait_for_selector(SHARP)
    time.sleep(1)
    for kind in "pan", "zoom":
        print(
            f"{kind.capitalize()} with {REGIONS:,} regions: {page.evaluate(MOTION, kind):.0f} frames a second"
        )
        time.sleep(1)
    page.goto(f"/projects/{project_id}/images/{image_id}")
    page.wait_for_selector(SHARP)

    def drag(x: float, y: float) -> None:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 40, y + 30, steps=3)
        time.sleep(0.1)
        page.mouse.up()

    def draw(x: float, y: float) -> None:
        page.keyboard.press("d")
        drag(x, y)

    def move(x: float, y: float) -> None:
        drag(x + 20, y + 15)

    def lap(gesture: Callable[[float, float], None], x: float, y: float) -> float:
        time.sleep(0.3)
        page.evaluate(STOPWATCH, ["pointerup", None])
        gesture(x, y)
        milliseconds = until(page, "laps[0]?.[0]")
        page.get_by_text("Saving…").wait_for(state="hidden")
        return milliseconds

    random, laps = Random(0), defaultdict(list)
    for _ in range(20):
        x, y = random.uniform(200, 800), random.uniform(150, 500)
        for name, gesture in ("Select", page.mouse.click), ("Draw", draw), ("Move", move):
            laps[name].append(lap(gesture, x, y))
    for name, milliseconds in laps.items():
        print(f"{name} one of them: {spread(milliseconds)}")


@app.command()
def fill(images: Path, labels: Path) -> None:
    """Makes the two projects in an empty installation, from real images and their COCO file."""
    coco = json.loads(labels.read_text())
    add_project("Many", images, with_sentences(coco))
    add_project("Dense", images, crowded(coco))
    multiply(MANY)


@app.command()
def measure(
    pairs: int = 1000,
    pace: Annotated[float, typer.Option(help="Seconds from a pair's being painted to the next key.")] = 0.2,
) -> None:
    """Uses the projects up."""
    with serving("Server", "--no-workers") as api, sync_playwright() as playwright:
        sign_in(api)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        opening(browser, api, f"/projects/{MANY}", "document.querySelector('.tile img')?.naturalWidth")
        opening(browser, api, f"/projects/{MANY}/pairs?order=images", f"document.querySelector('{SHARP}')")
        with opened(browser, api) as page:
            images = api.get(f"/projects/{DENSE}/images?limit=500").json()["images"]
            editing(page, DENSE, next(image["id"] for image in images if image["open_regions"]))
        with opened(browser, api) as page:
            judging(page, MANY, pairs, pace)


if __name__ == "__main__":
    app()
