"""REA-Engine, as `rea serve` serves it, asked what its own pages ask."""

import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from hashlib import sha256
from itertools import batched
from random import Random
from typing import Any, Self
from urllib.parse import urlencode
from uuid import uuid4, uuid7

from pydantic_core import from_json, to_json
from sqlalchemy import insert
from sqlalchemy.orm import Session

from benchmarks.server import free_port, running
from benchmarks.versus.client import Client
from benchmarks.versus.scenes import CATEGORIES, HEIGHT, WIDTH, Scene
from rea.accounts import service as accounts
from rea.accounts.roles import Role
from rea.accounts.tables import CredentialKind
from rea.annotations.sheet import Sheet
from rea.drafts import regions, sentences
from rea.drafts.proposal import DRAWN, Proposal, ProposedRegion
from rea.images import service as images
from rea.images.tables import Alias, Drafting, Image
from rea.installation import Installation
from rea.language.meaning import Colour
from rea.language.scene import Grade
from rea.projects import service as projects
from rea.team import members

type Item = dict[str, Any]  # An image with its regions and expressions.


@dataclass
class Ours:
    name: str
    installation: Installation
    pids: list[int]
    referees: list[Client]
    project: int
    category_ids: dict[str, int]
    searches = 21

    @classmethod
    @contextmanager
    def start(cls, name: str, referees: int) -> Generator[Self]:
        """On the installation that the environment names. No worker runs models: images have no pixels."""
        port, clients = free_port(), list[Client]()
        with Installation.open() as installation:
            with installation.db.write() as session:
                project = projects.create(session, "Benchmark", categories=CATEGORIES)
                for number in range(referees):
                    user = accounts.add_user(session, name=str(number), password_hash="none", is_admin=False)
                    members.add(session, project.id, user.id, Role.REFEREE if number else Role.OWNER)
                    clients.append(
                        Client(port, f"Bearer {accounts.issue(session, CredentialKind.TOKEN, user)}")
                    )
                category_ids = {category.name: category.id for category in project.categories}
            installation.broker.connect()
            with (
                running("serve", "--port", str(port), "--no-workers") as server,
                running("worker", "files") as worker,
            ):
                clients[0].wait_for(server, "/health")
                yield cls(name, installation, [server.pid, worker.pid], clients, project.id, category_ids)

    def prepare(self, scenes: Iterable[Scene]) -> bytes:
        """Adds the images, and gives their labels as COCO."""
        listed, boxes, said = list[object](), list[object](), list[object]()
        for some in batched(scenes, 1000, strict=False):
            with self.installation.db.write() as session:
                image_ids = self._add_images(session, some)
            for key, scene in zip(image_ids, some, strict=True):
                listed.append({"id": key, "file_name": scene.name, "width": WIDTH, "height": HEIGHT})
                for pair in scene.pairs:
                    left, top, right, bottom = pair.box.bounds
                    upright = [round(value, 2) for value in (left, top, right - left, bottom - top)]
                    ids = {"id": len(boxes), "image_id": key}
                    said.append(ids | {"text": pair.text, "annotation_ids": [len(boxes)]})
                    box = {"bbox": upright, "rotated_bbox": astuple(pair.box)}
                    boxes.append(ids | {"category_id": self.category_ids[pair.category]} | box)
        categories = [{"id": key, "name": name} for name, key in self.category_ids.items()]
        return to_json(
            {"categories": categories, "images": listed, "annotations": boxes, "expressions": said}
        )

    def import_labels(self, file: bytes) -> None:
        owner, upload = self.referees[0], f"/projects/{self.project}/uploads/{uuid4()}"
        owner.raw("PUT", f"{upload}/files?path=labels.json", file)
        job = owner("POST", f"{upload}/import")
        while job["status"] in {"queued", "running"}:
            time.sleep(0.1)
            job = owner("GET", f"/jobs/{job['id']}")
        if job["status"] != "done":
            raise RuntimeError(job)

    def compose(self, scenes: Iterable[Scene]) -> dict[int, Scene]:
        """Adds the boxes as a model's drafts, and has the composer describe them. Gives them so, by id."""
        described, random = {}, Random(0)
        for scene in scenes:
            found = []
            for pair in scene.pairs:
                colours = dict.fromkeys(Colour, Grade.CLEARLY_FALSE) | {
                    random.choice([*Colour]): Grade.CLEARLY_TRUE
                }
                category_id = self.category_ids[pair.category]
                found.append(ProposedRegion(category_id, pair.box, 0.95, DRAWN, colours=colours))
            with self.installation.db.write() as session:
                [key] = self._add_images(session, [scene])
                sheet = Sheet.load(session, key, lock=True)
                regions.store(sheet, Proposal(found))
                sentences.store(sheet, sentences.plan(sheet))
                texts = {t.box: e.text for e in sheet.standing_expressions for t in sheet.targets_of(e)}
            described[key] = Scene(scene.name, [replace(p, text=texts.get(p.box)) for p in scene.pairs])
        return described

    def export(self) -> bytes:
        return self.referees[0].raw("GET", f"/projects/{self.project}/export?format=coco")

    def read_export(self, file: bytes) -> dict[str, Any]:
        return dict(from_json(file))

    def filter(self, text: str) -> int:
        asked = urlencode({"text": text, "limit": 50})
        return len(self.referees[0]("GET", f"/projects/{self.project}/search/pairs?{asked}")["items"])

    def next_item(self, referee: Client) -> Item:
        return dict(referee("POST", f"/projects/{self.project}/next", {}))

    def open(self, referee: Client, key: int) -> Item:
        return dict(referee("GET", f"/images/{key}"))

    def accept(self, referee: Client, item: Item) -> None:
        self._edit(referee, item, [*map(_accepting, item["expressions"] + item["regions"])])

    def accept_pair(self, referee: Client, item: Item, sentence: dict[str, Any]) -> None:
        targets = [region for region in item["regions"] if region["id"] in sentence["target_ids"]]
        self._edit(referee, item, [*map(_accepting, [sentence, *targets])])
        for region in targets:
            region["status"] = "accepted"

    def correct(self, referee: Client, item: Item) -> None:
        region = item["regions"][0]
        before, region["box"] = region["box"], region["box"] | {"cx": region["box"]["cx"] + 0.25}
        change = {"kind": "region", "id": region["id"], "before": {"box": before}}
        self._edit(referee, item, [change | {"after": {"box": region["box"]}}])

    def _edit(self, referee: Client, item: Item, changes: Sequence[object]) -> None:
        referee("PUT", f"/images/{item['image']['id']}/edits/{uuid7()}", {"changes": changes})

    def _add_images(self, session: Session, scenes: Sequence[Scene]) -> Sequence[int]:
        flight = images.flight(session, self.project, "")
        session.flush()
        shared = {"project_id": self.project, "flight_id": flight.id, "width": WIDTH, "height": HEIGHT}
        drafted = {"proposed_with": DRAWN, "drafting": Drafting.DONE, "enriching": Drafting.DONE}
        rows = [
            shared
            | drafted
            | {"name": s.name, "export_key": s.name, "sha256": sha256(s.name.encode()).hexdigest()}
            for s in scenes
        ]
        keys = session.scalars(insert(Image).returning(Image.id, sort_by_parameter_order=True), rows).all()
        paths = [{"image_id": key, "path": scene.name} for key, scene in zip(keys, scenes, strict=True)]
        session.execute(insert(Alias), paths)
        return keys


def _accepting(row: dict[str, Any]) -> object:
    shown = ("box", "category_id") if row["kind"] == "region" else ("text", "target_ids")
    before = {field: row[field] for field in (*shown, "status")}
    after = before | {"status": "accepted"}
    if flag := row.get("flag"):
        before["confirmed"], after["confirmed"] = row["confirmed"], row["confirmed"] + flag["objections"]
    return {"kind": row["kind"], "id": row["id"], "before": before, "after": after}
