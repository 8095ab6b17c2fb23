"""Starts the programs that tests need, each on a free port of this machine."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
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
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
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


@contextmanager
def postgres(port, password):
    """A server whose user and first database are both called `rea`."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, server = program("initdb", *debian), program("postgres", *debian)
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        setup = [
            "-U",
            "rea",
            "-A",
            "scram-sha-256",
            "--pwfile",
            "password",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run([initdb, "data", *setup], check=True, **options)
        command = [server, "-D", "data", "-p", str(port), "-k", "", "-h", "127.0.0.1", "-c", "fsync=off"]
        url = f"postgresql://rea:{password}@127.0.0.1:{port}"

        def is_ready():
            try:
                with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
                    return connection.execute("CREATE DATABASE rea")
            except psycopg.OperationalError:
                return False

        with running(command, stderr=subprocess.DEVNULL, **options):
            wait_for(is_ready)
            yield url


@contextmanager
def redis(port, *configuration):
    with running(
        [program("redis-server"), *configuration, "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    ):
        wait_for(lambda: is_listening(port))
        yield f"redis://127.0.0.1:{port}"
