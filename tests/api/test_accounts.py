from datetime import timedelta

import pytest
from sqlalchemy import select, update

from rea.accounts import service
from rea.accounts.tables import Credential, Throttle, User
from rea.db.columns import now
from tests.conftest import one_stack

ANA = {"name": "Ana", "password": "correct horse"}


@pytest.fixture
def token(installation):
    with installation.db.write() as session:
        return service.issue_setup(session)


@pytest.fixture
def admin(connect, token):
    client = connect()
    client.post("/api/setup", json=ANA | {"token": token}).raise_for_status()
    return client


def test_the_setup_link_makes_one_admin_and_then_is_dead(connect, token):
    stranger = connect()
    assert stranger.post("/api/setup", json=ANA | {"token": "guess"}).status_code == 403
    assert stranger.post("/api/setup", json=ANA | {"password": "short", "token": token}).status_code == 422

    assert stranger.post("/api/setup", json=ANA | {"token": token}).json()["is_admin"]

    assert stranger.get("/api/me").json()["name"] == "Ana"
    assert connect().post("/api/setup", json=ANA | {"name": "Eve", "token": token}).status_code == 403
    assert connect().get("/api/setup").json() == {"needed": False}


@one_stack
def test_no_secret_is_stored_as_it_was_given(installation, admin):
    with installation.db.read() as session:
        assert session.scalar(select(User.password_hash)).startswith("$argon2id$")
        assert admin.cookies["rea_session"] not in session.scalar(select(Credential.secret_hash))


@one_stack
def test_a_session_is_no_bearer_token_and_ends_on_sign_out(connect, admin):
    secret = admin.cookies["rea_session"]
    assert connect().get("/api/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    admin.post("/api/sign-out").raise_for_status()
    assert connect().get("/api/me", headers={"Cookie": f"rea_session={secret}"}).status_code == 401


def test_an_expired_session_is_refused(installation, admin):
    with installation.db.write() as session:
        session.execute(update(Credential).values(expires_at=now() - timedelta(seconds=1)))
    assert admin.get("/api/me").status_code == 401


@one_stack
def test_the_cookie_is_kept_from_scripts_and_other_sites(connect, admin):
    cookie = connect().post("/api/sign-in", json=ANA | {"name": "ANA"}).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=strict" in cookie
    for headers in ({"Sec-Fetch-Site": "same-site"}, {"Origin": "http://testserver:81"}, {"Origin": "null"}):
        assert admin.post("/api/projects", json={"name": "x"}, headers=headers).status_code == 403
    assert (
        admin.post("/api/projects", json={"name": "x"}, headers={"Origin": "http://testserver"}).status_code
        == 201
    )


def test_guessing_is_slowed_and_the_owner_gets_in_after_the_wait(installation, connect, admin):
    guesser = connect()
    replies = [guesser.post("/api/sign-in", json=ANA | {"password": f"guess {n}"}) for n in range(5)]
    assert [reply.status_code for reply in replies] == [401] * 5
    with installation.db.write() as session:  # As after many more guesses, whatever the machine's speed.
        session.execute(
            update(Throttle).where(Throttle.key == "name:ana").values(attempts=Throttle.attempts + 10)
        )

    refused = guesser.post("/api/sign-in", json=ANA)
    assert refused.status_code == 429
    assert 200 < int(refused.headers["Retry-After"]) <= 300

    with installation.db.write() as session:
        session.execute(update(Throttle).values(last_at=now() - timedelta(minutes=6)))
    assert guesser.post("/api/sign-in", json=ANA).status_code == 200


def bearing(client, token):
    client.headers["Authorization"] = f"Bearer {token}"
    return client


@one_stack
def test_a_new_password_needs_the_old_one_and_signs_out_other_browsers(connect, admin):
    other = connect()
    other.post("/api/sign-in", json=ANA).raise_for_status()
    form = {"current": ANA["password"], "password": "battery staple"}
    assert admin.put("/api/me/password", json=form | {"current": "a guess"}).status_code == 403

    admin.put("/api/me/password", json=form).raise_for_status()

    assert (admin.get("/api/me").status_code, other.get("/api/me").status_code) == (200, 401)
    assert other.post("/api/sign-in", json=ANA).status_code == 401
    assert other.post("/api/sign-in", json=ANA | {"password": "battery staple"}).status_code == 200


@one_stack
def test_a_token_works_until_its_own_user_revokes_it(connect):
    ana = connect("ana")
    script = bearing(connect(), ana.post("/api/me/tokens", json={"label": "Export"}).json()["token"])
    [listed] = [token for token in ana.get("/api/me/tokens").json() if token["label"] == "Export"]
    assert listed.keys() == {"id", "label", "created_at"}

    assert connect("eve").delete(f"/api/me/tokens/{listed['id']}").status_code == 404
    assert script.get("/api/me").json()["name"] == "ana"
    ana.delete(f"/api/me/tokens/{listed['id']}").raise_for_status()
    assert (script.get("/api/me").status_code, ana.get("/api/me").status_code) == (401, 200)


def test_a_reset_link_works_once_and_a_deactivated_user_has_no_way_in(connect):
    root, script, ben = connect("root", is_admin=True), connect("ben"), connect()
    path = f"/api/users/{script.get('/api/me').json()['id']}"

    def link():
        return {
            "token": root.post(f"{path}/reset-link").json()["url"].partition("#")[2],
            "password": "ben's own",
        }

    replaced, form = link(), link()
    assert bearing(connect(), form["token"]).get("/api/me").status_code == 401
    assert ben.post("/api/password-reset", json=replaced).status_code == 403
    assert ben.post("/api/password-reset", json=form).json()["name"] == "ben"
    assert connect().post("/api/password-reset", json=form).status_code == 403
    assert (ben.get("/api/me").status_code, script.get("/api/me").status_code) == (200, 401)

    unused, account = link(), {"name": "ben", "password": "ben's own"}
    root.patch(path, json={"is_active": False}).raise_for_status()
    assert connect().post("/api/password-reset", json=unused).status_code == 403
    assert "deactivated" in connect().post("/api/sign-in", json=account).json()["detail"]

    root.patch(path, json={"is_active": True}).raise_for_status()
    assert ben.get("/api/me").status_code == 401, "the old session stays ended"
    assert ben.post("/api/sign-in", json=account).status_code == 200


@one_stack
def test_the_last_admin_stays_one(connect):
    root = connect("root", is_admin=True)
    path = f"/api/users/{root.get('/api/me').json()['id']}"
    assert [root.patch(path, json={field: False}).status_code for field in ("is_admin", "is_active")] == [
        409,
        409,
    ]
    connect("heir", is_admin=True)
    assert root.patch(path, json={"is_admin": False}).status_code == 200
    assert root.get("/api/users").status_code == 403
