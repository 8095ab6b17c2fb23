import json
import logging

import pytest

from rea import logs
from rea.accounts import service as accounts
from rea.api.app import create_api
from rea.api.request_log import ROUTINE
from rea.projects import service as projects
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import change
from tests.support.server import PASSWORD

pytestmark = one_stack


@pytest.fixture
def log(capsys, monkeypatch):
    """Starts logging as a server does, and gives what reads the lines so far."""

    def start(style, level):
        monkeypatch.setattr(logging.root, "handlers", [])
        logs.configure(style, level)
        return lambda: capsys.readouterr().err.splitlines()

    yield start
    logging.captureWarnings(False)
    for package in ("rea", "rea_worker"):
        logging.getLogger(package).setLevel(logging.NOTSET)


def test_a_jobs_lines_lead_back_to_its_request_and_a_referee_makes_no_noise(ana, project, work, log):
    read = log("json", "info")
    ana.upload(project, {"a.png": scenes.street()})
    work()
    request, *of_jobs = map(json.loads, read())

    assert (request["path"].endswith("/import"), request["status"], request["user"]) == (True, 202, "ana")
    assert {line["request_id"] for line in of_jobs} == {request["request_id"]}
    assert {line["kind"] for line in of_jobs} == {"import", "draft"}
    assert len({line["job_id"] for line in of_jobs}) == 2

    [image] = ana.images(project)
    ana.post(f"/projects/{project['id']}/queue", {})
    ana.edit(image, change(ana.sheet(image).expressions[0], status="accepted"))
    work()
    assert read() == []
    assert {
        route["operationId"] for path in create_api().openapi()["paths"].values() for route in path.values()
    } > ROUTINE


@pytest.mark.parametrize("style", ["text", "json"])
def test_no_secret_is_logged_and_no_text_passes_for_a_line(installation, connect, log, style):
    with installation.db.write() as session:
        link = accounts.issue_setup(session)
    client, read = connect(), log(style, "debug")

    client.get(f"/setup%23{link}")  # As some mail programs spoil a link.
    client.post("/api/setup", json={"name": "ana status=500", "password": PASSWORD, "token": link})
    token = client.post("/api/me/tokens", json={"label": "script"}).json()["token"]
    client.get(
        "/api/projects", params={"text": "private words"}, headers={"Authorization": f"Bearer {token}"}
    )
    client.get("/a%0AERROR forged%1B[2J%E2%80%A8")
    logging.getLogger("kombu").warning("No answer from redis://:p%40ss@word@host/0")
    lines = read()

    assert len(lines) == 6
    assert all(line.isprintable() for line in lines)
    for secret in (link, token, PASSWORD, client.cookies["rea_session"], "private", "word"):
        assert secret not in "".join(lines)
    assert ("user='ana status=500'" if style == "text" else '"user": "ana status=500"') in lines[2]


def test_a_crash_is_answered_with_the_id_that_finds_its_traceback(ana, log, monkeypatch):
    monkeypatch.setattr(projects, "create", lambda *_, **__: {}["inner detail"])
    read = log("json", "warning")

    reply = ana.client.post("/api/projects", json={"name": "Harbour"})
    crash, request = map(json.loads, read())

    assert (reply.status_code, request["status"]) == (500, 500)
    assert crash["request_id"] == reply.headers["X-Request-ID"]
    assert crash["request_id"] in reply.json()["detail"]
    assert ("inner detail" in crash["traceback"], "inner detail" in reply.text) == (True, False)
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
