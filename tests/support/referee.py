"""A user of the HTTP API, in-process or not."""

import json
from collections import Counter
from uuid import uuid4


def change(row, **after):
    return {
        "kind": row["kind"],
        "id": row["id"],
        "before": {field: row[field] for field in after},
        "after": after,
    }


def new(kind, **fields):
    return {"kind": kind, "id": str(uuid4()), "before": None, "after": {"status": "accepted"} | fields}


def box(cx, cy, w=64, h=32, angle=0):
    return {"cx": cx, "cy": cy, "w": w, "h": h, "angle": angle}


def inverse(changes):
    return [change | {"before": change["after"], "after": change["before"]} for change in changes]


class Referee:
    def __init__(self, client):
        self.client = client

    def get(self, path, **query):
        return self.client.get(f"/api{path}", params=query).raise_for_status().json()

    def post(self, path, body=None, **query):
        return self.client.post(f"/api{path}", json=body, params=query).raise_for_status().json()

    def put(self, path, body):
        self.client.put(f"/api{path}", json=body).raise_for_status()

    def project(self, name="Streets", categories=("car", "truck"), **more):
        return self.post("/projects", {"name": name, "categories": categories, **more})

    def upload(self, project, files, **query):
        """Gives the import job."""
        base = f"/projects/{project['id']}/uploads/{uuid4()}"
        for path, content in files.items():
            body = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.client.put(f"/api{base}/files", params={"path": path}, content=body).raise_for_status()
        return self.post(f"{base}/import", **query)

    def images(self, project, **query):
        return self.get(f"/projects/{project['id']}/images", **query)["images"]

    def sheet(self, image):
        return Sheet(self.get(f"/images/{image['id']}"))

    def send(self, image, *changes, edit_id=None):
        return self.client.put(
            f"/api/images/{image['id']}/edits/{edit_id or uuid4()}", json={"changes": changes}
        )

    def edit(self, image, *changes):
        """Gives the changes as they were recorded."""
        response = self.send(image, *changes)
        assert response.status_code == 200, response.text
        return response.json()["edit"]["changes"]

    def export(self, project, **query):
        return self.get(f"/projects/{project['id']}/export", **query)


class Sheet:
    def __init__(self, body):
        self.image, self.regions, self.expressions = body["image"], body["regions"], body["expressions"]

    def __getitem__(self, row):
        return next(other for other in self.regions + self.expressions if other["id"] == row["id"])

    def at(self, cx, cy):
        """The one region that is centred about here."""
        [region] = [r for r in self.regions if abs(r["box"]["cx"] - cx) + abs(r["box"]["cy"] - cy) < 6]
        return region

    @property
    def authors(self):
        return Counter(expression["made_by"] for expression in self.expressions)

    def target(self, expression):
        [target_id] = expression["target_ids"]
        return self[{"id": target_id}]

    def about(self, region):
        return [expression for expression in self.expressions if expression["target_ids"] == [region["id"]]]
