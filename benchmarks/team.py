"""Opening a large project in Chromium, and what its queue, quality and statistics cost.

python -m benchmarks.team 10000      images, each with ten accepted pairs. REA_DATA_DIR must be a new folder.
"""

import gzip
import random
import shutil
import sys
from datetime import timedelta
from itertools import batched
from pathlib import PurePosixPath
from statistics import median
from typing import Any
from uuid import UUID, uuid7

import httpx2
from playwright.sync_api import sync_playwright
from sqlalchemy import insert

from benchmarks.server import report, serving, sign_in
from rea.accounts import service as accounts
from rea.annotations.tables import Expression, PairEntry, Region, Source
from rea.datasets.drawing import draw_scene
from rea.db.columns import now
from rea.geometry.box import Box
from rea.images import intake
from rea.images import service as images
from rea.images.tables import Drafting, Image
from rea.installation import Installation
from rea.projects import service as projects
from rea.terms import Authorship, Origin, Status

type Row = dict[str, Any]

_PAIRS = 10
_WITH_PIXELS = 60  # The gallery's first page. The other images are rows alone.
_WORDS = [f"word{number}" for number in range(2000)]
_FIRST_SCREEN = """() => {
  const all = [...document.querySelectorAll(".tile img")];
  const seen = all.filter((i) => i.getBoundingClientRect().top < innerHeight);
  return seen.length > 0 && seen.every((i) => i.naturalWidth > 0) && performance.now();
}"""


def fill(installation: Installation, count: int) -> int:
    """Gives the project's id."""
    chance, scene = random.Random(0), draw_scene(1).picture
    with installation.db.write() as session, installation.storage.workspace() as folder:
        referee_id = accounts.add_user(session, name="referee", password_hash="", is_admin=False).id
        project = projects.create(session, "Benchmark", categories=["car", "truck", "bus"])
        category_ids = [category.id for category in project.categories]
        for number in range(_WITH_PIXELS):
            scene.rotate(number).save(file := folder / f"{number}.jpg")
            stored = intake.store(installation.storage, file)
            image, _ = images.add(session, project.id, PurePosixPath(f"flight/{number}.jpg"), stored)
            image.drafting = Drafting.DONE
    shared = {"project_id": project.id, "flight_id": image.flight_id, "width": 1920, "height": 1080}
    shared |= {"accepted_pairs": _PAIRS, "accepted_regions": _PAIRS}
    for numbers in batched(range(_WITH_PIXELS, count), 1000, strict=False):
        rows = [
            shared
            | dict.fromkeys(("sha256", "name", "export_key"), f"{number:064}")
            | {"open_pairs": number % 2, "drafting": Drafting.DONE}
            for number in numbers
        ]
        with installation.db.write() as session:
            image_ids = session.scalars(insert(Image).returning(Image.id), rows).all()
            pairs = [
                _pair(chance, project.id, image_id, chance.choice(category_ids), referee_id)
                for image_id in image_ids
                for _ in range(_PAIRS)
            ]
            for table, part in zip((Region, Expression, PairEntry), zip(*pairs, strict=True), strict=True):
                session.execute(insert(table), part)
    return project.id


def _pair(chance: random.Random, project_id: int, image_id: int, category_id: int, by: UUID) -> list[Row]:
    """Its region, its expression and its entry."""
    box = Box(*(chance.uniform(8, most) for most in (1920, 1080, 120, 120)))
    text = " ".join(_WORDS[int(len(_WORDS) ** chance.random()) - 1] for _ in range(12))
    judged_at = now() - timedelta(seconds=chance.uniform(0, 2e6))
    verdict = {"image_id": image_id, "status": Status.ACCEPTED, "judged_by": by, "judged_at": judged_at}
    verdict |= {"authorship": Authorship.ACCEPTED}
    made = verdict | {"origin": Origin.MODEL, "made_by": "benchmark"}
    region = made | {"id": uuid7(), "category_id": category_id, "source_category_id": category_id}
    region |= {"source_box": box, "cx": box.cx, "cy": box.cy, "w": box.w, "h": box.h, "angle": 0}
    expression = made | {"id": uuid7(), "text": text, "target_ids": [region["id"]], "source": Source(text)}
    entry = verdict | {"project_id": project_id, "id": expression["id"], "lot": chance.random()}
    entry |= {"is_flagged": False, "words": 12, "targets": 1, "text_key": f" {text} "}
    return [region, expression, entry]


def open_in_browser(client: httpx2.Client, project_id: int) -> None:
    """Each time with an empty cache, until the thumbnails on the first screen are drawn."""
    address = client.base_url.join(f"/projects/{project_id}")
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(7):
            page = browser.new_page(
                viewport={"width": 1366, "height": 768},
                extra_http_headers={"Authorization": client.headers["Authorization"]},
                bypass_csp=True,
            )
            page.goto(str(address), wait_until="commit")
            times.append(page.wait_for_function(_FIRST_SCREEN).json_value())
            loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
            page.close()
    size = sum(len(gzip.compress(client.get(url).content)) for url in loaded if url.endswith(".js"))
    print(f"Opening the project: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
    print(f"Script, gzipped: {size / 1000:.0f} kB")


def measure(client: httpx2.Client, project_id: int) -> None:
    def call(path: str, body: Row | None = None) -> Any:
        method = "GET" if body is None else "POST"
        return client.request(method, f"/projects/{project_id}{path}", json=body).raise_for_status().json()

    def count_all() -> None:
        while call("/statistics")["images_uncounted"]:
            pass

    report("Reading the project", lambda: call(""), 9)
    report("Leasing four images", lambda: call("/queue", {}), 9)
    report("Leasing three second looks", lambda: call("/second-looks", {}), 9)
    report("Quality", lambda: call("/quality"), 5)
    report("Statistics, counted from nothing", count_all)
    report("Statistics, once counted", lambda: call("/statistics"), 9)
    report("Conditions by flight", lambda: call("/conditions"), 5)


if __name__ == "__main__":
    with Installation.open() as installation:
        project_id = fill(installation, int(sys.argv[1]))
    with serving("Starting", "--no-workers") as client:
        sign_in(client)
        open_in_browser(client, project_id)
        measure(client, project_id)
