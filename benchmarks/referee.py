"""A simulated referee corrects drafts to the true boxes through the HTTP API, and trains after each batch.

An action is one gesture: rejecting, moving, relabelling or drawing a box, accepting the rest, or marking the
image complete. Each model's figure is what its drafts would cost on the same test images.
"""

import io
import os
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import httpx2
import typer

from benchmarks.server import serving, sign_in
from benchmarks.truth import Labelled
from rea.formats import coco
from rea.formats.record import CategoryRecord, Dataset, ImageRecord
from rea.geometry.box import Box
from rea.geometry.overlap import SAME_OBJECT, overlaps

_WORTH_MOVING = 0.2  # IoU
_ORDER_SECONDS = 16  # The order of images follows drafting within this time.


@dataclass
class Referee:
    api: httpx2.Client
    category_ids: dict[str, int]

    def call(self, method: str, path: str, **options: Any) -> Any:
        return self.api.request(method, path, **options).raise_for_status().json()

    def wait(self) -> None:
        while any(job["status"] in {"queued", "running"} for job in self.call("GET", "/projects/1/jobs")):
            time.sleep(1)

    def upload(
        self, data: Labelled, records: Sequence[ImageRecord], flight: str, *, labelled: bool = False
    ) -> None:
        files = {record.path: (data.folder / record.path).read_bytes() for record in records}
        if labelled:
            coco.write(Dataset([*map(CategoryRecord, data.names)], records), labels := io.BytesIO())
            files["labels.json"] = labels.getvalue()
        base = f"/projects/1/uploads/{uuid4()}"
        for path, content in files.items():
            self.api.put(
                f"{base}/files", params={"path": f"{flight}/{path}"}, content=content
            ).raise_for_status()
        if files:
            self.call("POST", f"{base}/import")
        self.wait()

    def unfinished(self, flight: str, data: Labelled) -> dict[int, ImageRecord]:
        """By id, the true labels of the flight's images that are not complete."""
        truths = {f"{flight}/{record.path}": record for record in data.records}
        found = self.call("GET", "/projects/1/images?show=incomplete&limit=500")["images"]
        return {image["id"]: truths[image["name"]] for image in found if image["name"] in truths}

    def review(self, image_id: int, truth: ImageRecord, *, saving: bool) -> int:
        """Gives the number of actions."""
        corrections, acceptances = self._plan(self.call("GET", f"/images/{image_id}")["regions"], truth)
        every = {"complete_category_ids": list(self.category_ids.values())}
        complete = {"kind": "image", "before": {"complete_category_ids": []}, "after": every}
        if saving:
            changes = [*corrections, *acceptances, complete]
            self.call("PUT", f"/images/{image_id}/edits/{uuid4()}", json={"changes": changes})
        gestures = (max(1, len(change["before"] or "") - 1) for change in corrections)
        return sum(gestures) + bool(acceptances) + 1

    def _plan(self, drafts: Sequence[Any], truth: ImageRecord) -> tuple[list[Any], list[Any]]:
        true = [region for region in truth.regions if not region.is_ignore]
        corrections, acceptances, matched, found = list[Any](), list[Any](), set[int](), set[int]()
        for i, j, iou in overlaps([Box(**d["box"]) for d in drafts], [t.box for t in true], _WORTH_MOVING):
            if i not in matched and j not in found:
                matched.add(i)
                found.add(j)
                after: dict[str, Any] = {"box": asdict(true[j].box)} if iou < SAME_OBJECT else {}
                if (category_id := self.category_ids[true[j].category]) != drafts[i]["category_id"]:
                    after["category_id"] = category_id
                (corrections if after else acceptances).append(_change(drafts[i], **after, status="accepted"))
        corrections += [
            _change(draft, status="rejected") for i, draft in enumerate(drafts) if i not in matched
        ]
        for region in (one for j, one in enumerate(true) if j not in found):
            after = {
                "box": asdict(region.box),
                "category_id": self.category_ids[region.category],
                "status": "accepted",
            }
            corrections.append({"kind": "region", "id": str(uuid4()), "before": None, "after": after})
        return corrections, acceptances


def _change(row: Any, **after: Any) -> dict[str, Any]:
    return {
        "kind": "region",
        "id": row["id"],
        "before": {field: row[field] for field in after},
        "after": after,
    }


@dataclass(frozen=True)
class Loop:
    pool: Labelled  # In a random order.
    test: Labelled
    batch: int
    minutes: float

    def begin(self, referee: Referee) -> None:
        """The first batch is the same in either order, and comes in with its labels."""
        referee.upload(self.test, self.test.records, "test")
        self._print_cost(referee, "Stock models")
        referee.upload(self.pool, self.pool.records[: self.batch], "pool", labelled=True)
        self._train(referee, "Round 1")

    def go_on(self, referee: Referee, order: str, rounds: int) -> None:
        waiting = self.pool.records[self.batch :]
        for number in range(2, rounds + 1):
            count = len(waiting) if order == "chosen" else self.batch
            referee.upload(self.pool, waiting[:count], "pool")
            waiting = waiting[count:]
            time.sleep(_ORDER_SECONDS)
            truths = referee.unfinished("pool", self.pool)
            queue = [key for key in referee.call("GET", "/projects/1/queue?limit=500") if key in truths]
            for image_id in list(dict.fromkeys([*queue, *truths]))[: self.batch]:
                referee.review(image_id, truths[image_id], saving=True)
            self._train(referee, f"Round {number}, in {order} order")

    def _train(self, referee: Referee, title: str) -> None:
        referee.call("POST", "/projects/1/rounds", json={"minutes": self.minutes})
        referee.wait()
        self._print_cost(referee, title)
        print(f"  {referee.call('GET', '/projects/1/training')['rounds'][0]['verdict']}", flush=True)

    def _print_cost(self, referee: Referee, title: str) -> None:
        truths = referee.unfinished("test", self.test)
        boxes = sum(not region.is_ignore for record in self.test.records for region in record.regions)
        actions = sum(referee.review(image_id, truth, saving=False) for image_id, truth in truths.items())
        print(f"{title}: {actions / boxes:.2f} actions a correct box", flush=True)


@contextmanager
def refereeing(folder: Path, names: Sequence[str]) -> Generator[Referee]:
    os.environ.update(REA_DATA_DIR=str(folder), REA_DATABASE_URL="", REA_BROKER_URL="")
    with serving("Server") as api:
        sign_in(api)
        projects = api.get("/projects").json()
        [project] = projects or [api.post("/projects", json={"name": "Loop", "categories": names}).json()]
        yield Referee(api, {category["name"]: category["id"] for category in project["categories"]})


def main(
    images: Path,
    labels: Path,
    test_images: Path,
    test_labels: Path,
    rounds: int = 5,
    random_rounds: int = 5,
    batch: int = 50,
    minutes: float = 2,
    test_every: int = 1,
) -> None:
    pool = Labelled.read(images, labels)
    pool = replace(pool, records=Random(0).sample(pool.records, len(pool.records)))
    loop = Loop(pool, Labelled.read(test_images, test_labels, test_every), batch, minutes)
    with TemporaryDirectory() as folder:
        with refereeing(start := Path(folder, "start"), pool.names) as referee:
            loop.begin(referee)
        for order, count in (("chosen", rounds), ("random", random_rounds)):
            with refereeing(start.copy(start.with_name(order)), pool.names) as referee:
                loop.go_on(referee, order, count)


if __name__ == "__main__":
    typer.run(main)
