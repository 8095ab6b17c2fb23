"""Every route of the OpenAPI document, against everyone who could call it."""

import re
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pytest
from fastapi import APIRouter, Depends
from fastapi.testclient import TestClient

from rea.api.access import authorize
from rea.api.app import create_app
from rea.datasets import sample
from rea.training.tables import Round
from rea.training.variant import ModelKind, Variant
from tests.support.referee import Referee, box, change, new
from tests.team.conftest import labelled, one_stack

pytestmark = one_stack

WHO_MAY = tomllib.loads(Path(__file__).with_name("who_may.toml").read_text())
RANKS = ["stranger", "non-member", "viewer", "referee", "owner", "admin"]
OF_A_PROJECT = {"project_id", "image_id", "job_id"}


class Route:
    def __init__(self, method, path, operation):
        self.method, self.path, self.has_body = method.upper(), path, "requestBody" in operation
        self.keys = re.findall(r"{(\w+)}", path)
        short = path.replace("/api/projects/{project_id}", "P").replace("/api/images/{image_id}", "I")
        self.name = f"{self.method} {short.removeprefix('/api')}"

    def call(self, client, ids, body="nothing that it accepts"):
        return client.request(self.method, self.path.format(**ids), json=body if self.has_body else None)


@pytest.fixture
def routes(connect):
    paths = connect().get("/api/openapi.json").json()["paths"]
    return [Route(method, path, operation) for path in paths for method, operation in paths[path].items()]


@pytest.fixture
def ids(installation, ana, ben, project, base, add, work):
    """One of everything that a path can name, all in Ana's project."""
    [image] = add(1, status="accepted")
    ana.put(f"{base}/sampling", {"share": 1})
    ana.post(f"{base}/invitations", {})
    ana.post(f"{base}/versions", {"name": "One"})
    work("freeze")
    with installation.db.write() as session:
        session.add(
            trained := Round(
                project_id=project["id"],
                number=1,
                model=ModelKind.GENERATOR,
                variant=Variant(),
                minutes=1,
                work="",
            )
        )
    return {
        "project_id": project["id"],
        "image_id": image["id"],
        "category_id": project["categories"][0]["id"],
        "region_id": ana.sheet(image).regions[0]["id"],
        "flight_id": ana.get(f"{base}/conditions")[0]["id"],
        "job_id": ana.get(f"{base}/jobs")[0]["id"],
        "version_id": ana.get(f"{base}/versions")[0]["id"],
        "round_id": trained.id,
        "user_id": ben.get("/me")["id"],
        "invitation_id": ana.get(f"{base}/invitations")[0]["id"],
        "look_id": ben.post(f"{base}/second-looks")[0]["id"],
        **{key: uuid4() for key in ("edit_id", "upload_id", "token_id")},
        **dict.fromkeys(("level", "column", "row"), 0),
    }


@pytest.fixture
def eve(connect, work):
    """She owns a project too, so that a role elsewhere is seen to be worth nothing."""
    eve = Referee(connect("eve"))
    eve.own = eve.project("Eve's")
    eve.upload(eve.own, labelled([2]))
    work("import")
    [eve.image] = eve.images(eve.own)
    return eve


def test_every_route_lets_in_just_those_whom_it_should(
    installation, monkeypatch, connect, routes, ids, ana, ben, eve, join
):
    least = {name: RANKS.index(rank) for rank, names in WHO_MAY.items() for name in names}
    assert least.keys() == {route.name for route in routes}, "say in who_may.toml who may call each route"
    monkeypatch.setattr(sample, "create", lambda *_: eve.own["id"])  # Drawing it takes seconds.
    viewer, admin = join("cat", "viewer"), connect("root", is_admin=True)
    clients = [connect(), eve.client, viewer.client, ben.client, ana.client, admin]
    nowhere = ids | dict.fromkeys(OF_A_PROJECT, 999)

    def outcome(route, client):
        reply = route.call(client, ids)
        assert reply.status_code < 500, route.name
        if reply.status_code == 404 and OF_A_PROJECT.intersection(route.keys):
            is_like_none = re.sub(r"\d+", "999", reply.text) == route.call(client, nowhere).text
            return "hidden" if is_like_none else "let in"
        return {401: "asked to sign in", 403: "refused"}.get(reply.status_code, "let in")

    def expected(route, rank):
        if rank >= least[route.name]:
            return "let in"
        if RANKS[rank] == "stranger":
            return "asked to sign in"
        return (
            "hidden" if RANKS[rank] == "non-member" and OF_A_PROJECT.intersection(route.keys) else "refused"
        )

    wrong = {}
    with (
        closing(sqlite3.connect(installation.db.engine.url.database)) as live,
        closing(sqlite3.connect(":memory:")) as saved,
    ):
        live.backup(saved)
        for route in routes:
            for rank, client in enumerate(clients):
                if (found := outcome(route, client)) != expected(route, rank):
                    wrong[route.name, RANKS[rank]] = found
                if found == "let in" and route.method != "GET" and not route.has_body:
                    saved.backup(live)  # It may have deleted the project.
    assert wrong == {}


def test_no_id_of_another_project_works_under_ones_own(routes, ids, ana, eve, base):
    mixed = ids | {"project_id": eve.own["id"], "image_id": eve.image["id"]}
    upload = f"/api/projects/{eve.own['id']}/uploads/{ids['upload_id']}/files"
    eve.client.put(upload, params={"path": "predictions.json"}, content=b"[]").raise_for_status()
    bodies = {
        "PATCH P/categories/{category_id}": {"name": "mine"},
        "POST P/categories/{category_id}/merge": {"into": eve.own["categories"][0]["id"]},
        "PUT P/members/{user_id}": {"role": "viewer"},
        "PUT P/second-looks/{look_id}": {"clicks": [], "finding": "true"},
        "PUT P/disagreements/{look_id}": {"ruling": "wrong"},
        "PUT P/flights/{flight_id}/split": {"split": "test"},
        "POST P/versions/{version_id}/exports": {},
        "POST P/versions/{version_id}/evaluations": {"upload_id": str(ids["upload_id"]), "model": "mine"},
        "PATCH P/conditions/{flight_id}": {"light": "night"},
    }
    made_up = {"edit_id", "upload_id", "level"}  # By the caller: they name nothing of anyone's.
    nested = [route for route in routes if len(route.keys) > 1 and made_up.isdisjoint(route.keys)]
    statuses = {
        route.name: route.call(eve.client, mixed, bodies.get(route.name)).status_code for route in nested
    }
    assert bodies.keys() < statuses.keys()
    assert statuses == dict.fromkeys(statuses, 404)


def test_no_id_of_another_project_works_in_a_body_or_a_filter(ids, ana, eve, base):
    theirs, own = {"id": ids["image_id"]}, f"/projects/{eve.own['id']}"
    before = ana.sheet(theirs)
    [region, _], [pair, _] = before.regions, before.expressions
    image, category_id = f"/images/{eve.image['id']}", eve.own["categories"][0]["id"]

    def post(path, **body):
        return eve.client.post(f"/api{path}", json=body)

    replies = [
        eve.send(eve.image, change(region, status="rejected")),
        eve.send(eve.image, change(pair, text="mine")),
        eve.send(eve.image, change(pair | {"text": "a guess"}, text="mine")),
        eve.send(eve.image, new("expression", text="mine", target_ids=[region["id"]])),
        eve.send(eve.image, new("region", category_id=ids["category_id"], box=box(50, 50))),
        post(f"{image}/wordings", target_ids=[region["id"]]),
        post(f"{image}/similar", category_id=ids["category_id"], box=box(50, 50)),
        post(f"{own}/categories/{category_id}/merge", into=ids["category_id"]),
        post(f"{own}/purge", image_ids=[theirs["id"]]),
        post(f"{own}/trash", image_ids=[theirs["id"]]),
        eve.client.get(f"/api{own}/grid", params={"category_id": ids["category_id"], "status": "accepted"}),
        eve.client.put(f"/api{own}/model", json={"round_id": ids["round_id"]}),
    ]
    assert [reply.text for reply in replies if reply.status_code not in {404, 409, 422}] == []
    assert [reply.text for reply in replies if pair["text"] in reply.text] == []
    for kind, search in (("images", "flight"), ("pairs", "category"), ("regions", "category")):
        assert eve.get(f"{own}/search/{kind}", **{search: ids[f"{search}_id"]})["items"] == []
    assert eve.post(f"{own}/writing", {"keep": [theirs["id"]]})["image_ids"] == []
    assert [project["name"] for project in eve.get("/projects")] == ["Eve's"]
    assert vars(ana.sheet(theirs)) == vars(before)


def test_a_number_spelt_another_way_gets_no_further(eve, project):
    for spelling in ("+{}", "0{}", "{}.0", " {}", "0_{}", "{}e0", "-{}", "{}" + "0" * 20):
        reply = eve.client.get(f"/api/projects/{spelling.format(project['id'])}")
        assert reply.status_code in {404, 422}, spelling


def test_a_route_that_no_one_has_thought_about_is_closed(installation, ana, ben, base):
    app, router = create_app(installation), APIRouter(prefix="/api", dependencies=[Depends(authorize)])
    router.get("/novelties/{novelty_id}")(lambda: "secret")
    router.post("/projects/{project_id}/novelty")(lambda: "done")
    app.include_router(router)
    with TestClient(app) as client:
        assert client.get("/api/novelties/1", headers=ana.client.headers).status_code == 403
        replies = [client.post(f"/api{base}/novelty", headers=user.client.headers) for user in (ben, ana)]
        assert [reply.status_code for reply in replies] == [403, 200]
