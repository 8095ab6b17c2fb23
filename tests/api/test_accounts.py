from datetime import timedelta

import pytest
from sqlalchemy import select, update

from rea.accounts import service
from rea.accounts.tables import Credential, Throttle, User
from rea.db.columns import now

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


def test_no_secret_is_stored_as_it_was_given(installation, admin):
    with installation.db.read() as session:
        assert session.scalar(select(User.password_hash)).startswith("$argon2id$")
        assert admin.cookies["rea_session"] not in session.scalar(select(Credential.secret_hash))


def test_a_session_is_no_bearer_token_and_ends_on_sign_out(connect, admin):
    secret = admin.cookies["rea_session"]
    assert connect().get("/api/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    admin.post("/api/sign-out").raise_for_status()
    assert connect().get("/api/me", headers={"Cookie": f"rea_session={secret}"}).status_code == 401


def test_an_expired_session_is_refused(installation, admin):
    with installation.db.write() as session:
        session.execute(update(Credential).values(expires_at=now() - timedelta(seconds=1)))
    assert admin.get("/api/me").status_code == 401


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
