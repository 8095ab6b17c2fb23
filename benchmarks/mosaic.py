"""Imports and opens a 27,000 x 17,000 JPEG, and fetches crops: python -m benchmarks.mosaic PHOTO

The JPEG repeats the photo. REA_DATA_DIR must be an empty folder.
"""

import shutil
import sys
import time
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx2
import pyvips
from playwright.sync_api import sync_playwright

from benchmarks.limits import measure
from benchmarks.server import report, serving, sign_in

_WIDTH, _HEIGHT = 27_000, 17_000


def first_view(client: httpx2.Client) -> str:
    """From the page's address to its last tile, in a new browser that has cached nothing."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        headers = {"Authorization": client.headers["Authorization"]}
        page = browser.new_page(viewport={"width": 1920, "height": 1080}, extra_http_headers=headers)
        with page.expect_response("**/tiles/**"):
            page.goto(str(client.base_url.copy_with(path="/projects/1/images/1")))
        time.sleep(5)
        ends = page.evaluate(
            "performance.getEntriesByType('resource')"
            ".filter(entry => entry.name.includes('/tiles/')).map(entry => entry.responseEnd)"
        )
    return f"{len(ends)} tiles, the last after {max(ends):,.0f} ms"


def main(photo: str) -> None:
    with TemporaryDirectory() as folder:
        path, part = Path(folder, "mosaic.jpg"), pyvips.Image.new_from_file(photo)
        part.embed(0, 0, _WIDTH, _HEIGHT, extend="mirror").jpegsave(str(path), Q=85, keep="none")
        print(f"Import of {path.stat().st_size / 1e6:.0f} MB:", measure("import", "Mosaic", path), flush=True)
    with serving("The server's start", "--no-workers") as client:
        sign_in(client)
        random, columns = Random(0), count()

        def fetch(address: str, **query: int) -> None:
            client.get(f"/images/1/{address}", params=query).raise_for_status()

        def crop() -> None:
            fetch("crop", left=random.randrange(_WIDTH), top=random.randrange(_HEIGHT), side=120)

        for _ in range(3):
            print("First view:", first_view(client), flush=True)
        report("A tile at full detail", lambda: fetch(f"tiles/6/{next(columns)}/9"), 30)
        report("A crop from tiles that are not yet decoded", crop, 100)


if __name__ == "__main__":
    main(*sys.argv[1:])
