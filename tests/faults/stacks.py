"""Both ways to run the product, in processes that can be killed and on a disk that can be filled."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from rea.accounts import service as accounts
from rea.accounts.tables import CredentialKind
from rea.config import Settings
from rea.installation import Installation
from tests.support import services
from tests.support.server import REA, Command

ROLES = ["interactive", "files", "batch", "language", "beat"]


class Service(threading.Thread):
    """A program that starts again whenever it ends, as under Docker or systemd."""

    def __init__(self, command, log, **options):
        super().__init__()
        self._launch = partial(subprocess.Popen, command, **options)
        self._log, self._ending, self._process = log, threading.Event(), None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._ending.set()
        self.join()

    def run(self):
        while not self._ending.is_set():
            with self._log.open("a") as log, self._launch(stdout=log, stderr=log) as self._process:
                while self._process.poll() is None and not self._ending.wait(0.1):
                    pass
                self._process.terminate()
            self._ending.wait(0.5)

    def process(self):
        if self._process and self._process.poll() is None:
            return [psutil.Process(self._process.pid)]
        return []

    def family(self):
        """As when its container is killed."""
        return [one for parent in self.process() for one in (parent, *parent.children())]

    def worker(self, role):
        return [child for child in self.family()[1:] if role in child.cmdline()]


@dataclass
class Disk:
    root: Path
    is_small: bool

    def fill(self, seconds):
        """Whatever is freed meanwhile is taken too."""
        assert self.is_small
        deadline = time.monotonic() + seconds
        with tempfile.TemporaryFile(dir=self.root) as filler:
            while time.monotonic() < deadline:
                for size in (2**20, 2**12):
                    with suppress(OSError):
                        while True:
                            os.posix_fallocate(filler.fileno(), os.fstat(filler.fileno()).st_size, size)
                time.sleep(0.05)


@contextmanager
def disk():
    """A file system of its own, where this user may mount one."""
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=400m,mode=755", "tmpfs", folder]
        is_small = subprocess.run(mount, capture_output=True, check=False).returncode == 0
        Path(folder).chmod(0o755)
        try:
            yield Disk(Path(folder), is_small)
        finally:
            if is_small:
                subprocess.run(["umount", "--lazy", folder], check=True)


@dataclass
class Stack:
    url: str
    admin_token: str
    settings: Settings
    victims: dict  # By name, what gives its processes.

    def kill(self, name):
        """Whether it was there to be killed."""
        try:
            processes = self.victims[name]()
        except psutil.NoSuchProcess:
            return False
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return bool(processes)


def _admin_token(settings):
    with Installation.open(settings) as installation, installation.db.write() as session:
        admin = accounts.add_user(session, name="ana", password_hash="none", is_admin=True)
        return accounts.issue(session, CredentialKind.TOKEN, admin)


@contextmanager
def running(kind, root, logs, **variables):
    """`sqlite` is `rea serve`. `postgres` is Compose's services, with two batch workers."""
    port, urls, victims = services.free_port(), {}, {}
    with ExitStack() as started:

        def start(name, command, **options):
            return started.enter_context(Service(command, logs / f"{name}.log", **options))

        if kind == "postgres":
            (root / "postgres").mkdir()
            program, options = services.new_postgres(root / "postgres", at := services.free_port(), "secret")
            victims["postgres"] = start("postgres", program, **options).family
            urls["database_url"] = f"postgresql://rea:secret@127.0.0.1:{at}/postgres"
            services.wait_for(partial(services.answers, urls["database_url"]))
            victims["redis"] = start("redis", services.redis_command(at := services.free_port())).family
            urls["broker_url"] = f"redis://127.0.0.1:{at}"
        settings = {"data_dir": str(root / "data")} | urls
        command = Command(variables | {f"REA_{name.upper()}": value for name, value in settings.items()})
        token = _admin_token(Settings(**settings))
        serve = [REA, "serve", "--port", str(port), *["--no-workers"] * (kind == "postgres")]
        web = start("web", serve, env=command.environment)
        victims["web"] = web.process
        if kind == "postgres":
            for name in [*ROLES, "batch 2"]:
                victims[name] = start(name, [REA, "worker", name.split()[0]], env=command.environment).family
        else:
            victims |= {role: partial(web.worker, role) for role in ROLES}
        yield Stack(f"http://127.0.0.1:{port}", token, Settings(**settings), victims)
