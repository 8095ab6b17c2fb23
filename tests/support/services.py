"""Starts the programs that tests need, each on a free port of this machine."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest


def program(name, *folders):
    """Skips the test where it is missing, naming it. In CI that is a failure."""
    if found := shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]])):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"Missing: {name}. Install it to run this test."
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=150):
    """The condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, "waited in vain"
        time.sleep(min(1, 0.02 + waited / 10))
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **{"stdout": subprocess.DEVNULL} | options) as process:
        try:
            yield process
        finally:
            process.terminate()


def new_postgres(folder, port, password):
    """Makes a cluster in the folder, for the user `rea`. Gives the command that serves it, with options."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, server = program("initdb", *debian), program("postgres", *debian)
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    Path(folder, "password").write_text(password)
    if user:
        shutil.chown(folder, user)
    options = {"user": user, "cwd": folder}
    setup = "data -U rea -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
    subprocess.run([initdb, *setup.split()], check=True, stdout=subprocess.DEVNULL, **options)
    return [server, "-D", "data", "-p", str(port), "-k", "", "-h", "127.0.0.1", "-c", "fsync=off"], options


def answers(database_url, statement="SELECT 1"):
    with suppress(psycopg.OperationalError), psycopg.connect(database_url, autocommit=True) as connection:
        return connection.execute(statement)


@contextmanager
def postgres(port, password):
    """A server whose user and first database are both called `rea`."""
    url = f"postgresql://rea:{password}@127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        command, options = new_postgres(folder, port, password)
        with running(command, stderr=subprocess.DEVNULL, **options):
            wait_for(lambda: answers(f"{url}/postgres", "CREATE DATABASE rea"))
            yield url


def redis_command(port, *configuration):
    return [program("redis-server"), *configuration, "--port", str(port), "--bind", "127.0.0.1", "--save", ""]


@contextmanager
def redis(port, *configuration):
    with running(redis_command(port, *configuration)):
        wait_for(lambda: is_listening(port))
        yield f"redis://127.0.0.1:{port}"
