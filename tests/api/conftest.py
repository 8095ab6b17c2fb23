from contextlib import ExitStack
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from rea.accounts import service as accounts
from rea.accounts.roles import Role
from rea.accounts.tables import CredentialKind
from rea.api.app import create_app
from rea.installation import Installation
from rea.jobs import runner
from rea.jobs.tables import Job, JobStatus
from rea.team import members
from rea_worker.tasks import work_by_kind
from tests.support import scenes
from tests.support.referee import Referee
from tests.support.stand_ins import StockModels


@pytest.fixture
def installation(stack):
    with Installation.open() as installation:
        yield installation


@pytest.fixture
def connect(installation, apps):
    """Gives a client: a stranger's, or that of a new user of this name."""
    app = apps["web"] = apps.get("web") or create_app(installation)
    app.state.installation = installation
    with ExitStack() as clients:

        def connect(name=None, *, is_admin=False):
            client = clients.enter_context(TestClient(app))
            if name:
                with installation.db.write() as session:
                    user = accounts.add_user(session, name=name, password_hash="none", is_admin=is_admin)
                    client.headers["Authorization"] = (
                        f"Bearer {accounts.issue(session, CredentialKind.TOKEN, user)}"
                    )
            return client

        yield connect


@pytest.fixture
def ana(connect):
    return Referee(connect("ana"))


@pytest.fixture
def join(installation, connect, project):
    """Gives a new user, who has this role in the project."""

    def join(name, role):
        user = Referee(connect(name))
        with installation.db.write() as session:
            members.add(session, project["id"], accounts.find_user(session, name).id, Role(role))
        return user

    return join


@pytest.fixture
def ben(join):
    return join("ben", "referee")


@pytest.fixture
def models():
    return StockModels()


@pytest.fixture
def work(installation, models):
    """Runs waiting jobs as a worker would: all of them, or only those of some kinds."""
    by_kind = work_by_kind(installation, models)

    def work(*kinds):
        waiting = (
            select(Job).where(Job.status == JobStatus.QUEUED, Job.kind.in_(kinds or by_kind)).order_by(Job.id)
        )
        while True:
            with installation.db.read() as session:
                job = session.scalar(waiting.limit(1))
            if job is None:
                return
            runner.run(installation.db, job.id, by_kind[job.kind], lease=timedelta(seconds=20))

    return work


@pytest.fixture
def project(ana):
    return ana.project()


@pytest.fixture
def car(project):
    return project["categories"][0]["id"]


@pytest.fixture
def truck(project):
    return project["categories"][1]["id"]


@pytest.fixture
def image(ana, project, work):
    """The street, drafted: red cars at (120, 380) and (420, 120), a blue one, and a yellow truck."""
    ana.upload(project, {"a.png": scenes.street()})
    work()
    [image] = ana.images(project)
    return image
