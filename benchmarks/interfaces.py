"""How long users wait, through the command and the HTTP API, on a labelled folder. It needs no model."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import httpx2
from sqlalchemy import select

from benchmarks.server import rea, report, serving, sign_in
from benchmarks.truth import Labelled
from rea.cli.terminal import showing_progress
from rea.drafts import sentences
from rea.images import pixels
from rea.images.tables import Image
from rea.installation import Installation


def add_sentences() -> None:
    """As drafting would, so that each edit has meanings to evaluate again."""
    with Installation.open() as installation, showing_progress(installation.db) as task:
        with installation.db.read() as session:
            originals = {
                image.id: installation.storage.original(image.sha256)
                for image in session.scalars(select(Image))
            }
        for image_id, original in originals.items():
            sentences.measure(task, image_id, partial(pixels.read, original))
            sentences.describe(task, image_id)


def time_api(client: httpx2.Client) -> None:
    def get(path: str) -> Any:
        return client.get(path).raise_for_status().json()

    report("List 60 images", lambda: get("/projects/1/images"), 20)
    report("Export COCO over HTTP", lambda: client.get("/projects/1/export").raise_for_status(), 3)
    images = sorted(
        get("/projects/1/images?limit=500")["images"], key=lambda image: image["accepted_regions"]
    )
    time_image(client, images[len(images) // 2])
    time_image(client, images[-1])


def time_image(client: httpx2.Client, image: Any) -> None:
    address, size = f"/images/{image['id']}", f"{image['accepted_regions']} boxes"
    region = report(f"Open an image of {size}", lambda: client.get(address).json(), 20)["regions"][0]

    def move() -> None:
        before, region["box"] = region["box"], region["box"] | {"w": region["box"]["w"] + 0.25}
        change = {
            "kind": "region",
            "id": region["id"],
            "before": {"box": before},
            "after": {"box": region["box"]},
        }
        client.put(f"{address}/edits/{uuid4()}", json={"changes": [change]}).raise_for_status()

    report(f"Save an edit among {size}", move, 20)


if __name__ == "__main__":
    data = Labelled.from_arguments(__doc__)
    with TemporaryDirectory() as folder:
        for name in ("REA_DATABASE_URL", "REA_BROKER_URL"):
            os.environ.pop(name, None)
        os.environ["REA_DATA_DIR"] = folder
        report("rea --help", lambda: rea("--help"), 5)
        with serving("rea serve to healthy, on a new installation"):
            pass
        report(
            f"rea import, {len(data.records)} images",
            lambda: rea("import", "Set", data.labels, "--images", data.folder),
        )
        report("rea export", lambda: rea("export", "Set", "--out", Path(folder, "out.json")), 3)
        add_sentences()
        with serving("rea serve to healthy, without workers", "--no-workers") as api:
            sign_in(api)
            time_api(api)
