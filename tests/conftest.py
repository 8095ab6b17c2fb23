import os
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
from hypothesis import settings
from redis import Redis

from tests.support import services

os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side, and so do their workers.

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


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


@pytest.fixture(params=["sqlite", "postgres"])
def stack(request, monkeypatch):
    """Points the environment at an empty installation, on each kind of database and broker."""
    if request.param == "postgres":
        database, broker = request.getfixturevalue("postgres_url"), request.getfixturevalue("redis_url")
        name = f"test_{uuid4().hex}"
        with (
            psycopg.connect(f"{database}/rea", autocommit=True) as connection,
            Redis.from_url(broker) as redis,
        ):
            connection.execute(f"CREATE DATABASE {name}")
            redis.flushall()
        monkeypatch.setenv("REA_DATABASE_URL", f"{database}/{name}")
        monkeypatch.setenv("REA_BROKER_URL", broker)
    return request.param


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("REA_TEST_DATA"):
        pytest.skip("Set REA_TEST_DATA to run the real models on real images.")
    return Path(os.environ["REA_TEST_DATA"])
