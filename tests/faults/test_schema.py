"""Schemathesis calls every route, with good and bad input, on a project that has one of everything."""

import json
import math
import os
import time
from contextlib import ExitStack, suppress
from functools import cache
from itertools import count
from types import SimpleNamespace
from uuid import uuid4

import hypothesis
import pytest
import schemathesis
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks
from sqlalchemy import select

from rea.accounts import service as accounts
from rea.accounts.passwords import hash_password
from rea.api.app import create_api
from rea.assist import routes as assist
from rea.datasets import sample
from rea.jobs.presence import present
from rea.jobs.roles import Role
from rea.jobs.tables import Job, JobKind, Queue
from rea.training.tables import Round
from rea.training.variant import ModelKind, Variant
from tests.support import scenes
from tests.support.endpoint import StandInEndpoint
from tests.support.referee import Referee, box, change

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", 3))  # For each route, of good input and of bad.
STACKS = ["postgres", *["sqlite"] * ("SCHEMA_EXAMPLES" in os.environ)]  # PostgreSQL refuses more.
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
IN_A_QUERY = {str: ["a\0b"], int: [2**63], float: [math.nan, 1e308]}
IN_A_BODY = IN_A_QUERY | {str: ["a\0b", "a\ud800"]}
OFFLINE = [kind for kind in JobKind if kind.queue not in {Queue.LANGUAGE, Queue.TRAINING}]


@pytest.fixture
def ids(installation, ana, ben, project, image, work):
    """Real values, by the names that paths, queries and bodies have for them."""
    base = f"/projects/{project['id']}"
    ana.upload(project, {"b.png": scenes.street(1)})
    ana.put(f"{base}/sampling", {"share": 1})
    ana.post(f"{base}/invitations", {})
    sheet = ana.sheet(image)
    ana.edit(image, *(change(row, status="accepted") for row in sheet.regions + sheet.expressions[:2]))
    ana.post(f"{base}/versions", {"name": "One"})
    export = ana.post(f"{base}/exports", {})
    work()
    upload_id = str(uuid4())
    ana.client.put(f"/api{base}/uploads/{upload_id}/files?path=labels.json", json=scenes.street_labels())
    with installation.db.write() as session:
        facts = {"number": 1, "model": ModelKind.GENERATOR, "variant": Variant(), "minutes": 1, "work": ""}
        session.add(trained := Round(project_id=project["id"], **facts))
    return {
        "project_id": project["id"],
        "image_id": image["id"],
        "image_ids": [ana.images(project)[-1]["id"]],
        "category_id": project["categories"][0]["id"],
        "region_id": sheet.regions[0]["id"],
        "target_ids": [sheet.regions[0]["id"]],
        "flight_id": ana.get(f"{base}/conditions")[0]["id"],
        "job_id": export["id"],
        "version_id": ana.get(f"{base}/versions")[0]["id"],
        "round_id": trained.id,
        **dict.fromkeys(["user_id", "referee_id"], ben.get("/me")["id"]),
        "invitation_id": ana.get(f"{base}/invitations")[0]["id"],
        "look_id": ben.post(f"{base}/second-looks")[0]["id"],
        "upload_id": upload_id,
    }


def replaced(value, real):
    """With the real values wherever their names stand. A value of the wrong type stays wrong."""
    if isinstance(value, list):
        return [replaced(item, real) for item in value]
    if not isinstance(value, dict):
        return value
    return {k: real[k] if type(v) is type(real.get(k, ...)) else replaced(v, real) for k, v in value.items()}


def spoiled(value, awkward, place=()):
    """Copies, each with one value that databases choke on, and the place of it. Chance seldom draws these."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from ((at, value | {key: bad}) for at, bad in spoiled(item, awkward, (*place, key)))
    elif isinstance(value, list) and value:
        yield from ((at, [bad, *value[1:]]) for at, bad in spoiled(value[0], awkward, place))
    else:
        yield from (((*place, repr(bad)), bad) for bad in awkward.get(type(value), ()))


def filled_in(case, ids, real):
    path = {k: ids.get(k, str(uuid4())) if k.endswith("_id") else v for k, v in case.path_parameters.items()}
    query, body = replaced(case.query, real), replaced(case.body, real)
    return case.operation.Case(path_parameters=path, query=query, body=body, media_type=case.media_type)


@cache
def cases():
    """By route, in the order to call them. Making them takes longer than sending them."""
    schema = schemathesis.openapi.from_dict(create_api().openapi())
    operations = sorted((result.ok() for result in schema.get_all_operations()), key=turn)
    return {o.label: [*drawn(o, mode) for mode in GenerationMode] for o in operations}


def drawn(operation, mode):
    """The ids in the path are left to be filled in, so that no bad input is spent on them."""
    path = {p.name: 1 for p in operation.path_parameters if p.name.endswith("_id")}
    found = []

    @hypothesis.given(operation.as_strategy(mode, path_parameters=path))
    @hypothesis.settings(max_examples=EXAMPLES, suppress_health_check=list(hypothesis.HealthCheck))
    def collect(case):
        found.append(case)

    with suppress(Unsatisfiable):  # A route that takes nothing has no bad input.
        collect()
    return found


def turn(operation):
    """Reads come after writes, to meet what those have stored, and the project is deleted last."""
    is_removal = operation.method == "delete" or operation.path.endswith(("/merge", "/purge"))
    return is_removal, operation.method == "get", -len(operation.path) * is_removal


@pytest.mark.parametrize("stack", STACKS, indirect=True)
def test_no_request_gets_a_server_error_or_a_reply_that_breaks_the_schema(
    installation, monkeypatch, connect, ids, work
):
    root = Referee(connect("root", is_admin=True))
    with installation.db.write() as session:
        accounts.find_user(session, "root").password_hash = hash_password("correct horse")
    monkeypatch.setattr(sample, "create", lambda *_: ids["project_id"])  # Drawing it takes seconds.
    worker_meanwhile = SimpleNamespace(sleep=lambda _: work(*OFFLINE), monotonic=time.monotonic)
    monkeypatch.setattr(assist, "time", worker_meanwhile)
    faults, reached, tried, names = {}, set(), set(), count()

    def call(case):
        case.body = replaced(case.body, {"base_url": endpoint.url})  # No call goes to a made-up address.
        request = case.as_transport_kwargs(base_url="http://testserver")
        content = request.pop("data", None)
        request.pop("cookies", None)
        request["headers"] = {k: v for k, v in request["headers"].items() if k == "Content-Type"}
        if "json" in request:
            content = json.dumps(request.pop("json"))
        try:
            reply = root.client.request(**request, content=content)
            case.validate_response(reply, checks=CHECKS)
            reached.update([case.operation.label] * reply.is_success)
            return reply.status_code != 422
        except (Exception, FailureGroup) as fault:
            faults.setdefault(
                case.operation.label,
                f"{request} {content!r:.600}\n  {getattr(fault, 'message', repr(fault)):.700}",
            )

    def call_spoiled(case):
        for part, awkward in (("query", IN_A_QUERY), ("body", IN_A_BODY)):
            good = getattr(case, part)
            for place, bad in spoiled(good, awkward, (case.operation.label, part)):
                if place not in tried:
                    tried.add(place)
                    setattr(case, part, bad)
                    call(case)
            setattr(case, part, good)

    with StandInEndpoint() as endpoint, ExitStack() as workers:
        for role in Role:  # Else the strict health check would rightly answer 503.
            workers.enter_context(present(installation.settings.data_dir, role, "stand-in"))
        for some in cases().values():
            for number, case in enumerate(some):
                real = ids | {"name": f"Name {next(names)}", "box": box(120, 380)} if number % 2 else ids
                case = filled_in(case, ids, real if number % 4 < 3 else {})
                if call(case):
                    call_spoiled(case)
            work(*OFFLINE)

    with installation.db.read() as session:
        crashed = session.scalars(select(Job).where(Job.message.contains("log has the details")))
        faults |= {job.kind: f"{job.arguments}\n  {job.message}" for job in crashed}
    assert not faults, "\n".join(f"{label}: {fault}" for label, fault in faults.items())
    assert tried
    assert len(reached) > 0.6 * len(cases())
