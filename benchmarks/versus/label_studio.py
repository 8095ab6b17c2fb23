"""Label Studio Community, as its own command serves it, asked what its own pages ask."""

import os
import subprocess
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode
from uuid import uuid4
from zipfile import ZipFile

from pydantic_core import from_json, to_json
from sqlalchemy import URL

from benchmarks.server import free_port
from benchmarks.versus.client import Client
from benchmarks.versus.scenes import CATEGORIES, HEIGHT, WIDTH, Scene

type Task = dict[str, Any]

_INTERFACE = f"""<View><Image name="image" value="$image"/>
<RectangleLabels name="label" toName="image">{"".join(f'<Label value="{name}"/>' for name in CATEGORIES)}
</RectangleLabels><TextArea name="text" toName="image" perRegion="true" editable="true"/></View>"""
_ADD_USERS = """
from rest_framework.authtoken.models import Token
from users.models import User
organization = User.objects.get().active_organization
for number, key in enumerate({keys}):
    user = User.objects.create_user(email=f"{{number}}@example.com", active_organization=organization)
    organization.add_user(user)
    Token.objects.filter(user=user).update(key=key)
"""


@dataclass
class LabelStudio:
    pids: list[int]
    referees: list[Client]
    project: int
    name = "Label Studio"
    searches = 5  # Each takes seconds.

    @classmethod
    @contextmanager
    def start(cls, environment: Path, database: URL, folder: Path, referees: int) -> Generator[Self]:
        port, keys = free_port(), [uuid4().hex for _ in range(referees + 1)]
        settings = {
            "DJANGO_DB": "default",
            "POSTGRE_HOST": database.host,
            "POSTGRE_PORT": database.port or 5432,
            "POSTGRE_NAME": database.database,
            "POSTGRE_USER": database.username,
            "POSTGRE_PASSWORD": database.password or "",
            "LABEL_STUDIO_BASE_DATA_DIR": folder,
            # Nothing may call home.
            **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
            **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
        }
        variables = os.environ | {name: str(value) for name, value in settings.items()}
        command = [f"{environment}/bin/label-studio", "start", "--no-browser", "--enable-legacy-api-token"]
        command += ["--internal-host", "127.0.0.1", "--port", str(port), "--user-token", keys[0]]
        command += ["--username", "owner@example.com", "--password", uuid4().hex]
        [manage] = environment.glob("lib/*/site-packages/label_studio/manage.py")
        # On a connection that is kept, each reply of its server would wait 40 ms for a delayed ACK.
        owner, *others = (Client(port, f"Token {key}", keeps_alive=False) for key in keys)
        folder.mkdir()
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(command, env=variables, stdout=log, stderr=log) as server,
        ):
            try:
                owner.wait_for(server, "/projects")
                adding = [
                    f"{environment}/bin/python",
                    str(manage),
                    "shell",
                    "-c",
                    _ADD_USERS.format(keys=keys[1:]),
                ]
                subprocess.run(adding, env=variables, stdout=log, check=True)
                project = owner("POST", "/projects", {"title": "Benchmark", "label_config": _INTERFACE})
                yield cls([server.pid], others, project["id"])
            finally:
                server.terminate()

    def prepare(self, scenes: Iterable[Scene]) -> bytes:
        return to_json([_task(scene, "annotations") for scene in scenes])

    def import_labels(self, file: bytes) -> None:
        self.referees[0].raw("POST", f"/projects/{self.project}/import", file)

    def add_drafts(self, scenes: Iterable[Scene]) -> list[int]:
        path = f"/projects/{self.project}/import?return_task_ids=true"
        return list(self.referees[0]("POST", path, [_task(s, "predictions") for s in scenes])["task_ids"])

    def export(self) -> bytes:
        path = f"/projects/{self.project}/export?exportType=COCO&download_resources=false"
        return self.referees[0].raw("GET", path)

    def read_export(self, file: bytes) -> dict[str, Any]:
        return dict(from_json(ZipFile(BytesIO(file)).read("result.json")))

    def filter(self, text: str) -> int:
        item = {"filter": "filter:tasks:annotations_results", "operator": "contains", "type": "String"}
        query = to_json({"filters": {"conjunction": "and", "items": [item | {"value": text}]}})
        asked = urlencode({"project": self.project, "page": 1, "page_size": 50, "query": query})
        return len(self.referees[0]("GET", f"/tasks?{asked}")["tasks"])

    def next_item(self, referee: Client) -> Task:
        return dict(referee("GET", f"/projects/{self.project}/next"))

    def open(self, referee: Client, key: int) -> Task:
        return dict(referee("GET", f"/tasks/{key}"))

    def accept(self, referee: Client, task: Task) -> None:
        [draft] = task["predictions"]
        body = {"result": draft["result"], "parent_prediction": draft["id"], "lead_time": 1}
        task["annotations"] = [referee("POST", f"/tasks/{task['id']}/annotations", body)]

    def correct(self, referee: Client, task: Task) -> None:
        [annotation] = task["annotations"]
        for part in annotation["result"]:
            part["value"]["x"] += 0.01 * (part["id"] == "0")
        referee("PATCH", f"/annotations/{annotation['id']}", {"result": annotation["result"]})


def _task(scene: Scene, key: str) -> Task:
    result = []
    for number, pair in enumerate(scene.pairs):
        box, (x, y) = pair.box, pair.box.corners[0]
        shares = {"x": x / WIDTH, "y": y / HEIGHT, "width": box.w / WIDTH, "height": box.h / HEIGHT}
        shape = {name: round(100 * share, 3) for name, share in shares.items()} | {"rotation": box.angle}
        region = {"id": str(number), "to_name": "image", "original_width": WIDTH, "original_height": HEIGHT}
        label = shape | {"rectanglelabels": [pair.category]}
        result.append(region | {"from_name": "label", "type": "rectanglelabels", "value": label})
        if pair.text:
            result.append(
                region | {"from_name": "text", "type": "textarea", "value": shape | {"text": [pair.text]}}
            )
    return {"data": {"image": f"/images/{scene.name}"}, key: [{"result": result}]}
