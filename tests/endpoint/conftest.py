import pytest

from tests.api.conftest import ana, connect, installation, join, models, work  # noqa: F401
from tests.support.endpoint import StandInEndpoint, car_park
from tests.support.referee import Referee

KEY = "sk-never-show-this-key"


@pytest.fixture
def admin(connect):  # noqa: F811
    return Referee(connect("root", is_admin=True))


@pytest.fixture
def endpoint(admin):
    with StandInEndpoint() as endpoint:
        endpoint.settings = {"base_url": endpoint.url, "model": "seer", "api_key": KEY}
        admin.put("/endpoint", endpoint.settings)
        yield endpoint


@pytest.fixture
def project(admin):
    return admin.project(categories=["car"])


@pytest.fixture
def add(admin, project, work):  # noqa: F811
    """Imports a car park with its true boxes, runs every job, and gives the image."""

    def add(count=14, seed=0):
        admin.upload(project, car_park(count, seed, f"{seed}.png"))
        work()
        return admin.images(project)[-1]

    return add


@pytest.fixture
def job(admin, project):
    """Gives the latest job that calls the endpoint."""
    return lambda: next(
        job for job in admin.get(f"/projects/{project['id']}/jobs") if job["kind"] == "enrich"
    )
