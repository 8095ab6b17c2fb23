"""Each goes through the real client, to a server on loopback."""

import json
import threading
import time

import pytest

from rea_worker import endpoint_jobs
from tests.conftest import one_stack
from tests.endpoint.conftest import KEY
from tests.support.endpoint import Response, StandInEndpoint, car_park, completion
from tests.support.referee import change
from tests.support.server import Command

pytestmark = one_stack

BAD_KEY = Response(
    {"error": {"message": f"Incorrect API key provided: {KEY}", "code": "invalid_api_key"}}, 401
)
NO_QUOTA = Response({"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}}, 429)
BAD_REPLIES = [
    (Response(completion(None, refusal="I cannot help")), "The model refused."),
    (Response(completion(None, "content_filter")), "The model refused."),
    (Response(completion('{"sentences": [{"item": 1, "te', "length")), "cut off"),
    (Response(completion("Sorry, I see a car.")), "not the JSON"),
    (Response(completion('{"sentences": [{"item": NaN, "text": 3}]}')), "not the JSON"),
    (Response({"choices": [], "usage": None}), "empty"),
    (Response(b"<html>Welcome</html>"), "no chat completion"),
    (
        Response({"error": {"message": f"Too many images for {KEY}"}}, 400),
        "Too many images for (the key)",
    ),
    (Response({}, 307, {"Location": "/elsewhere"}), "HTTP 307"),
]
LASTING_FAULTS = [
    (BAD_KEY, "refused the API key"),
    (NO_QUOTA, "quota is spent"),
    (Response({}, 404), "has no model seer"),
    (Response({}, 429, {"Retry-After": "Wed, 21 Oct 2099 07:28:00 GMT"}), "asks for a wait"),
]


def test_a_bad_reply_costs_only_its_call(admin, project, endpoint, job, work):
    """Each reply meets the same call again, so none of them can have been kept."""
    admin.upload(project, car_park())
    for calls, (reply, said) in enumerate(BAD_REPLIES, 1):
        endpoint.describe = lambda call, reply=reply: reply
        work()
        sheet = admin.sheet(image := admin.images(project)[0])

        assert (sheet.authors, sheet.image["scene_text"]) == ({"composer": 12}, "A grey yard."), said
        assert (job()["status"], said in job()["problems"][0]) == ("done", True), said
        assert endpoint.steps == ["expand", *["describe"] * calls], said
        admin.post(f"/projects/{project['id']}/drafts")

    del endpoint.describe
    work()
    assert admin.sheet(image).authors["seer"] >= 9


def test_a_time_out_is_not_repeated_and_the_next_step_goes_on(admin, endpoint, add, job):
    released = threading.Event()
    endpoint.expand = lambda call: released.wait(30)
    admin.put("/endpoint", endpoint.settings | {"timeout_seconds": 3})
    sheet = admin.sheet(add())
    released.set()

    assert job()["problems"] == ["0.png: No reply came within 3 s."]
    assert endpoint.steps == ["expand", "describe", "check"]
    assert sheet.authors["seer"] >= 9


def test_a_reply_that_trickles_times_out_too(admin, endpoint):
    endpoint.probe = lambda call: Response({}, 200, {"Content-Length": 10**6}, is_endless=True)
    tried = admin.post("/endpoint/test", endpoint.settings | {"timeout_seconds": 0.3})
    assert tried["message"] == "No reply came within 0.3 s."


def test_numbers_out_of_range_and_orders_in_a_reply_change_nothing(admin, endpoint, add):
    describe, check = endpoint.describe, endpoint.check

    def wild(call):
        first, *_ = sentences = describe(call)["sentences"]
        first["text"] += " <img src=x onerror=alert(1)>"
        extra = [{"item": 999, "text": first["text"]}, {"item": -1, "text": ""}]
        body = json.dumps(
            {"status": "accepted", "sentences": [s | {"status": "accepted"} for s in sentences] + extra}
        )
        return Response(completion(f"```json\n{body}\n```") | {"usage": {"prompt_tokens": -(10**30)}})

    endpoint.describe = wild
    endpoint.check = lambda call: {
        "answers": [a | {"objects": [*a["objects"], 10**6]} for a in check(call)["answers"]]
    }
    sheet = admin.sheet(add())

    assert sheet.authors == {"composer": 12}
    assert {expression["status"] for expression in sheet.expressions} == {"proposed"}
    assert 0 < admin.get("/projects/1/usage")["tokens"] < 15_000


@pytest.mark.parametrize("headers", [{"Retry-After": "1"}, {"retry-after-ms": "1000"}])
def test_a_rate_limit_is_waited_out(admin, endpoint, add, job, headers):
    expand, moments = endpoint.expand, []

    def limited(call):
        moments.append(time.monotonic())
        return (
            expand(call)
            if moments[1:]
            else Response({"error": {"code": "rate_limit_exceeded"}}, 429, headers)
        )

    endpoint.expand = limited
    assert add()["scene_text"] == "A grey yard."
    assert moments[1] - moments[0] >= 1
    assert job()["problems"] == []


def test_a_lasting_fault_stops_all_calls_with_one_message(admin, endpoint, add, job, work, caplog):
    endpoint.expand = lambda call: BAD_KEY
    add(seed=0)
    sheet = admin.sheet(second := add(seed=1))
    assert len(endpoint.calls) == 1
    admin.put("/endpoint", endpoint.settings | {"concurrency": 1})

    for calls, (reply, said) in enumerate(LASTING_FAULTS, 2):
        endpoint.expand = lambda call, reply=reply: reply
        admin.post("/projects/1/enrich")
        work()
        typed = admin.sheet(second)[sheet.expressions[0]]
        admin.edit(second, change(typed, text=f"typed while it says {said}", status="accepted"))
        work()

        assert (job()["status"], said in job()["message"], len(endpoint.calls)) == ("paused", True, calls)
        assert admin.sheet(second).authors == {"composer": 12}
        assert KEY not in caplog.text + json.dumps([admin.get("/projects/1/jobs"), admin.get("/endpoint")])

    del endpoint.expand
    admin.put("/endpoint", endpoint.settings)
    work()
    assert job()["status"] == "done"
    assert admin.sheet(second)[sheet.expressions[0]]["checked_by"] == "reader"


def test_the_cap_pauses_the_job_before_it_is_passed(admin, join, endpoint, add, job, work):
    ana = join("ana", "referee")
    admin.put("/projects/1/usage/cap", {"token_cap": 5000})
    image = add()
    assert (job()["status"], "cap of 5,000 tokens" in job()["message"]) == ("paused", True)
    assert 0 < ana.get("/projects/1/usage")["tokens"] <= 5000

    assert ana.client.put("/api/projects/1/usage/cap", json={"token_cap": 10**6}).status_code == 403
    admin.put("/projects/1/usage/cap", {"token_cap": 10**6})
    work()
    assert endpoint.steps == ["expand", "describe", "check"]
    assert admin.sheet(image).authors["seer"] >= 9


def test_a_large_run_shows_its_estimate_first_and_keeps_to_the_limit(
    admin, project, endpoint, job, work, monkeypatch
):
    monkeypatch.setattr(endpoint_jobs, "LARGE_RUN", 3)
    admin.put("/endpoint", endpoint.settings | {"concurrency": 2})
    for seed in range(4):
        admin.upload(project, car_park(9, seed, f"{seed}.png"))
    work()
    assert (job()["status"], endpoint.calls) == ("paused", [])
    assert job()["message"].startswith("4 images would take about 40,000 tokens")

    expand, in_pairs, room = endpoint.expand, threading.Barrier(2, timeout=30), threading.Semaphore(2)

    def together(call):
        assert room.acquire(blocking=False)
        in_pairs.wait()
        room.release()
        return expand(call)

    endpoint.expand = together
    admin.post("/projects/1/enrich")
    work()
    assert (job()["status"], job()["problems"], endpoint.steps.count("expand")) == ("done", [], 4)


def test_only_an_admin_sets_the_endpoint_and_its_key_goes_nowhere_else(admin, ana, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-someone-elses")
    monkeypatch.setenv("OPENAI_ORG_ID", "someone-elses")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer someone-elses\nX-Key: someone-elses")
    for method, path in (("GET", ""), ("PUT", ""), ("DELETE", ""), ("POST", "/test")):
        assert ana.client.request(method, f"/api/endpoint{path}", json=endpoint.settings).status_code == 403

    assert admin.post("/endpoint/test")["works"]
    assert admin.post("/endpoint/test", {"base_url": endpoint.url, "model": "other"})["works"]
    assert {call.headers["Authorization"] for call in endpoint.calls} == {f"Bearer {KEY}"}
    with StandInEndpoint() as other:
        other.probe = lambda call: {"colour": "no idea"}
        admin.put(
            "/endpoint", {"base_url": other.url, "model": "blind", "cap_field": "max_completion_tokens"}
        )
        assert "did not see" in admin.post("/endpoint/test")["message"]
    [call] = other.calls
    assert call.headers["Authorization"] == "Bearer none"
    assert "someone-elses" not in str(call.headers)
    assert ("max_tokens" in call.body, "max_completion_tokens" in call.body) == (False, True)
    assert "cannot be reached" in admin.post("/endpoint/test")["message"]


def test_rea_run_writes_its_file_when_the_endpoint_fails(stack, tmp_path):
    (tmp_path / "a.png").write_bytes(car_park(9)["a.png"])
    out = tmp_path / "out.json"
    with StandInEndpoint() as endpoint:
        rea = Command({"REA_VLM_BASE_URL": endpoint.url, "REA_VLM_MODEL": "seer", "REA_VLM_API_KEY": KEY})
        endpoint.expand = lambda call: BAD_KEY
        result = rea("run", tmp_path / "a.png", "--out", out, "--categories", "car", status=1)
        assert result.stderr.count("refused the API key") == 1
        assert KEY not in result.stdout + result.stderr + out.read_text()
        assert len(json.loads(out.read_text())["annotations"]) == 9

        del endpoint.expand
        assert (
            "about 10,000 tokens"
            in rea("run", tmp_path / "a.png", "--out", out, "--categories", "car").stderr
        )
    assert out.read_text().count("right beside the") >= 5
