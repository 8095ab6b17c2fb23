"""One `rea serve` and one Chromium for all. Each test has its own project and browser storage."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from itertools import count
from threading import Event

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright
from sqlalchemy import select

from rea.config import Settings
from rea.installation import Installation
from rea.jobs import runner
from rea.jobs.tables import Job, JobStatus
from rea_worker.tasks import work_by_kind
from tests.support import scenes
from tests.support.browser import sign_in
from tests.support.referee import Referee
from tests.support.server import PASSWORD, Command, Server
from tests.support.services import program, wait_for
from tests.support.stand_ins import StockModels

PATIENCE_MS = 60_000  # Beside the soak test, a step can take six times as long as alone.
expect.set_options(timeout=PATIENCE_MS)

_numbers = count(1)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("REA_")]:
            patch.delenv(name)
        command = Command({"REA_DATA_DIR": str(folder / "data")})
        settings = Settings(data_dir=folder / "data")
    with (
        Server(command, folder / "log", "serve", "--no-workers") as server,
        Installation.open(settings) as installation,
        working(installation),
    ):
        yield server


@contextmanager
def working(installation):
    """One thread runs the jobs, at a fraction of the cost of starting the workers."""
    by_kind, stop = work_by_kind(installation, StockModels()), Event()
    waiting = select(Job).where(Job.status == JobStatus.QUEUED).order_by(Job.id).limit(1)

    def work():
        while not stop.is_set():
            with installation.db.read() as session:
                job = session.scalar(waiting)
            if job:
                runner.run(installation.db, job.id, by_kind[job.kind], lease=timedelta(minutes=5))
            else:
                stop.wait(0.05)

    with ThreadPoolExecutor(1) as pool:
        worker = pool.submit(work)
        try:
            yield
        finally:
            stop.set()
        worker.result()


@pytest.fixture(scope="package")
def browser():
    # The whole browser also starts its own toolbars for each test, at about the cost of the test.
    path = shutil.which("chromium-headless-shell") or program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="package")
def api(server, browser):
    """Ana, who became the first admin through the set-up link."""
    with browser.new_page() as page:
        page.goto(server.setup_link)
        sign_in(page, "Create the admin")
        expect(page.get_by_role("button", name="New project")).to_be_visible()
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    with httpx2.Client(base_url=server.url, cookies=cookies, timeout=30) as client:
        yield Referee(client)


@pytest.fixture(scope="package")
def _ben(server, api):
    server.command("user", "add", "ben", input=PASSWORD)
    with httpx2.Client(base_url=server.url, timeout=30) as client:
        Referee(client).post("/sign-in", {"name": "ben", "password": PASSWORD})
        yield Referee(client)


@pytest.fixture
def page_of(server, browser):
    """Gives a page in a browser of its own, signed in as this API client is."""
    errors = []

    def page_of(user):
        context = contexts.enter_context(
            browser.new_context(
                base_url=server.url, viewport={"width": 1366, "height": 768}, reduced_motion="reduce"
            )
        )
        context.set_default_timeout(PATIENCE_MS)
        context.add_cookies(
            [{"name": name, "value": value, "url": server.url} for name, value in user.client.cookies.items()]
        )
        context.on("weberror", lambda error: errors.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
        )
        context.on("dialog", lambda dialog: dialog.accept())
        return context.new_page()

    with ExitStack() as contexts:
        yield page_of
    assert errors == []


@pytest.fixture
def page(page_of, api):
    return page_of(api)


@pytest.fixture
def project(api):
    return api.project(f"Streets {next(_numbers)}")


@pytest.fixture
def join(api, _ben, project, page_of):
    """Gives Ben's page and API client, with this role in the project."""

    def join(role):
        path = f"/api/projects/{project['id']}/members"
        api.client.post(path, json={"name": "ben", "role": role}).raise_for_status()
        return page_of(_ben), _ben

    return join


@pytest.fixture
def street(api, project):
    """Gives images of three cars and a truck, once they are drafted."""

    def street(count=1, *, files=None):
        files = files or {f"{seed}.png": scenes.street(seed) for seed in range(count)}
        api.upload(project, files)

        def drafted():
            images = api.images(project)
            return len(images) == count and all(image["drafting"] == "done" for image in images) and images

        return wait_for(drafted)

    return street
