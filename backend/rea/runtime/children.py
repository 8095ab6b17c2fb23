"""Keeps processes of the `rea` command running beside this one, and takes them down with it."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Child:
    name: str
    arguments: Sequence[str]
    descriptors: Sequence[int] = ()  # That it inherits.
    grace: float = 0  # Seconds that it gets to finish in.
    ended: Callable[[int, bool], None] | None = None  # Hears its process id, and whether it crashed.


@contextmanager
def keeping(children: Iterable[Child]) -> Generator[None]:
    stopping = threading.Event()
    threads = [threading.Thread(target=_keep, args=[child, stopping], name=child.name) for child in children]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def when_orphaned(leave: Callable[[], object]) -> None:
    """For a child. Its input is a pipe from its parent, which closes however that ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        leave()

    threading.Thread(target=watch, daemon=True).start()


def _keep(child: Child, stopping: threading.Event) -> None:
    pause = 0.0
    while not stopping.wait(pause):
        started = time.monotonic()
        try:
            _run_once(child, stopping)
        except Exception as error:  # Else it would never be started again.
            log.warning("Could not look after the %s: %s", child.name, error)
        pause = 0.2 if time.monotonic() - started > 30 else min(2 * pause + 0.2, 15)


def _run_once(child: Child, stopping: threading.Event) -> None:
    # -P keeps the current folder off the import path. In its own group, Ctrl-C reaches it only through us.
    command = [sys.executable, "-P", "-m", "rea", *child.arguments]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, process_group=0, pass_fds=child.descriptors
    ) as process:
        while process.poll() is None and not stopping.wait(0.1):
            pass
        crashed = process.poll() is not None
        if child.grace:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(child.grace)
        process.kill()
    if crashed:
        log.warning("The %s stopped with status %d. Starting it again.", child.name, process.returncode)
    if child.ended:
        child.ended(process.pid, crashed)
