import gc
import os
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
from argon2 import PasswordHasher, profiles
from hypothesis import settings
from redis import Redis
from sqlalchemy import create_engine
from sqlalchemy.util import LRUCache

from rea.config import Settings
from rea.installation import Installation
from tests.support import services

os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side, and so do their workers.

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

one_stack = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Imports bring millions of objects, and each pass of the collector over them takes a second."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_unconfigure():
    gc.unfreeze()  # Or Triton reports its objects as leaked.


@pytest.fixture(scope="session", autouse=True)
def _cheap_installations():
    """In this process, passwords hash at the least cost, and each SQL statement is compiled only once."""
    dialects, statements = {}, LRUCache(5000)

    def sharing(*arguments, **options):
        engine = create_engine(*arguments, **options)
        # The dialect is part of a statement's key. One that never connected is unfit to share.
        if hasattr(dialects.get(engine.name), "default_isolation_level"):
            engine.dialect = dialects[engine.name]
        dialects[engine.name] = engine.dialect
        engine.update_execution_options(compiled_cache=statements)
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rea.db.database.create_engine", sharing)
        patch.setattr("rea.accounts.passwords._hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield


@pytest.fixture(autouse=True)
def _no_real_installation(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("REA_") and name != "REA_TEST_DATA"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("REA_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def postgres_url():
    with services.postgres(services.free_port(), "secret") as url:
        yield url


@pytest.fixture(scope="session")
def redis_url():
    with services.redis(services.free_port()) as url:
        yield url


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    with Installation.open(Settings(data_dir=folder, database_url=None, broker_url=None)) as installation:
        installation.broker.connect()
    return folder


@pytest.fixture(scope="session")
def postgres_template(postgres_url, tmp_path_factory):
    create_database(postgres_url, "migrated")
    folder = tmp_path_factory.mktemp("template")
    with Installation.open(Settings(data_dir=folder, database_url=f"{postgres_url}/migrated")):
        return "migrated"


@pytest.fixture(scope="session")
def apps():
    """Keeps the web application from test to test: building it costs more than most tests do."""
    return {}


def create_database(server, name, template="template1"):
    with psycopg.connect(f"{server}/rea", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")


@pytest.fixture(params=["sqlite", "postgres"])
def stack(request, monkeypatch, tmp_path):
    """Points the environment at an empty installation, on each kind of database and broker.

    Tests that open it in this process get a copy of a migrated one. The others start from nothing.
    """
    is_copied = "installation" in request.fixturenames
    if request.param == "postgres":
        server, broker = request.getfixturevalue("postgres_url"), request.getfixturevalue("redis_url")
        name = f"test_{uuid4().hex}"
        template = request.getfixturevalue("postgres_template") if is_copied else "template1"
        create_database(server, name, template)
        with Redis.from_url(broker) as redis:
            redis.flushall()
        monkeypatch.setenv("REA_DATABASE_URL", f"{server}/{name}")
        monkeypatch.setenv("REA_BROKER_URL", broker)
    elif is_copied:
        request.getfixturevalue("sqlite_template").copy(tmp_path / "data")
    return request.param


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("REA_TEST_DATA"):
        pytest.skip("Set REA_TEST_DATA to run the real models on real images.")
    return Path(os.environ["REA_TEST_DATA"])
