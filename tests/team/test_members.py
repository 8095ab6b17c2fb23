import re
from datetime import timedelta

import pytest
from sqlalchemy import update
from typer.testing import CliRunner

from rea.cli.main import app
from rea.db.columns import now
from rea.projects import service as projects
from rea.team.tables import Invitation
from tests.support.referee import Referee
from tests.team.conftest import one_stack

pytestmark = one_stack

CAT = {"name": "Cat", "password": "correct horse"}


@pytest.fixture
def invite(ana, base):
    def invite(role="referee", by=ana):
        url = by.post(f"{base}/invitations", {"role": role})["url"]
        return {"token": re.fullmatch(r"/invitation#(\S+)", url)[1]}

    return invite


def test_an_invitation_lets_one_new_person_in_with_its_role(connect, ana, base, invite):
    link, cat = invite("viewer"), Referee(connect())
    assert cat.post("/invitation/preview", link)["project_name"] == "Streets"
    assert cat.client.post("/api/invitation/sign-up", json=link | CAT | {"name": "ANA"}).status_code == 409
    ana.post("/invitation/accept", link)  # Its maker tries it out, which must neither use it nor demote them.

    cat.post("/invitation/sign-up", link | CAT)

    assert (cat.get(base)["role"], ana.get(base)["role"]) == ("viewer", "owner")
    assert not cat.get("/me")["is_admin"]
    assert connect().post("/api/invitation/sign-up", json=link | CAT | {"name": "Eve"}).status_code == 403
    assert ana.get(f"{base}/invitations") == []


def test_an_invitation_dies_when_withdrawn_old_or_without_an_owner_behind_it(
    installation, connect, ana, join, base, invite
):
    def works(link):
        return connect().post("/api/invitation/preview", json=link).is_success

    withdrawn = invite()
    [row] = ana.get(f"{base}/invitations")
    ana.client.delete(f"/api{base}/invitations/{row['id']}").raise_for_status()
    assert not works(withdrawn)

    dan = join("dan", "owner")
    his = invite("owner", by=dan)
    assert works(his)
    ana.client.delete(f"/api{base}/members/{dan.get('/me')['id']}").raise_for_status()
    assert dan.client.post("/api/invitation/accept", json=his).status_code == 403
    assert dan.get("/projects") == []

    old = invite()
    with installation.db.write() as session:
        session.execute(update(Invitation).values(expires_at=now() - timedelta(seconds=1)))
    assert not works(old)


def test_a_project_keeps_an_owner(connect, ana, base):
    dan, me = Referee(connect("dan")), ana.get("/me")["id"]
    assert ana.client.delete(f"/api{base}/membership").status_code == 409
    assert ana.client.put(f"/api{base}/members/{me}", json={"role": "viewer"}).status_code == 409

    ana.client.post(f"/api{base}/members", json={"name": "DAN", "role": "owner"}).raise_for_status()
    ana.client.delete(f"/api{base}/membership").raise_for_status()

    assert [(member["name"], member["role"]) for member in dan.get(f"{base}/members")] == [("dan", "owner")]
    assert ana.client.get(f"/api{base}").status_code == 404


def test_the_commands_projects_are_the_first_users_and_no_later_ones(installation, connect):
    def rea(*arguments):
        result = CliRunner().invoke(app, arguments, input="correct horse\n", catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout.strip()

    def script(name):
        rea("user", "add", name)
        client = connect()
        client.headers["Authorization"] = f"Bearer {rea('token', 'create', name)}"
        return Referee(client)

    with installation.db.write() as session:
        projects.create(session, "Imported")
    first, later = script("first"), script("later")
    assert [project["role"] for project in first.get("/projects")] == ["owner"]
    assert later.get("/projects") == []

    rea("user", "join", "later", "imported", "--role", "viewer")
    assert [project["role"] for project in later.get("/projects")] == ["viewer"]
    rea("token", "revoke", "later")
    rea("user", "password", "first")
    assert [user.client.get("/api/me").status_code for user in (first, later)] == [401, 401]
