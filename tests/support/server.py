"""The real `rea` command, in processes of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil

from tests.support.referee import Referee
from tests.support.services import free_port, wait_for

REA = str(Path(sys.executable).with_name("rea"))
STAND_INS = str(Path(__file__).with_name("startup"))
PASSWORD = "correct horse"


class Command:
    def __init__(self, variables, program=REA):
        self.program = program
        self.environment = os.environ | {"PYTHONPATH": STAND_INS, "REA_WEB_PROCESSES": "1"} | variables

    def __call__(self, *arguments, status=0, **options):
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result


class Server:
    def __init__(self, command, log, *arguments):
        self.command, self.log, self.port = command, log, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.arguments = arguments or ("serve",)
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(120)
        print(self.log.read_text())

    def start(self):
        with self.log.open("a") as log:
            command = [self.command.program, *self.arguments, "--port", str(self.port)]
            self.process = subprocess.Popen(
                command, env=self.command.environment, cwd=self.log.parent, stdout=log, stderr=log
            )
        wait_for(self._is_healthy)

    def _is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{self.url}/api/health").is_success

    @property
    def setup_link(self):
        return re.findall(r"http\S+/setup#\S+", self.log.read_text())[-1]

    @property
    def workers(self):
        """By role."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error, IndexError):
                found[child.cmdline()[-2]] = child
        return found

    @contextmanager
    def admin(self):
        with httpx2.Client(base_url=self.url, timeout=30) as client:
            referee = Referee(client)
            referee.post(
                "/setup", {"name": "ana", "password": PASSWORD, "token": self.setup_link.partition("#")[2]}
            )
            yield referee


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
