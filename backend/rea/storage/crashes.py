"""Finds the image that kills a process, through a fault in a decoder or for want of memory.

Work on an image holds a lock on a file of its own, its mark. A mark that nobody holds was left by a crash.
"""

import socket
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from os import getpid
from pathlib import Path
from uuid import uuid4

from rea.errors import Invalid
from rea.storage.holding import holding, is_abandoned
from rea.text import digest

MOST_CRASHES = 3
_REMEMBERED_SECONDS = 3600

# Threads die together. Once they are suspects they take turns, so that the next crash marks only its cause.
_one_suspect = threading.RLock()


class Crashing(Invalid):
    def __init__(self, subject: str) -> None:
        super().__init__(
            f"{subject} crashed the program {MOST_CRASHES} times, perhaps for want of memory. "
            "It can be tried again in an hour."
        )


@dataclass(frozen=True)
class Crashes:
    folder: Path

    @contextmanager
    def watching(self, work: str, subject: str = "It") -> Generator[None]:
        """Refuses work that keeps crashing. `work` must name it the same way in every process."""
        earlier = self._left_by(work)
        if len(earlier) >= MOST_CRASHES:
            raise Crashing(subject)
        mark = self.folder / f"{digest(work)}-{uuid4().hex}-{_process(getpid())}"
        with _one_suspect if earlier else nullcontext(), _marking(mark):
            yield
        for mark in earlier:  # They were not its fault.
            mark.unlink(missing_ok=True)

    def is_refused(self, work: str) -> bool:
        return len(self._left_by(work)) >= MOST_CRASHES

    def excuse(self, pid: int) -> None:
        """For a process that is stopped on purpose."""
        for mark in self.folder.glob(f"*-{_process(pid)}"):
            mark.unlink(missing_ok=True)

    def forget_old(self) -> None:
        for mark in self.folder.glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - mark.stat().st_mtime > _REMEMBERED_SECONDS:
                    mark.unlink()

    def _left_by(self, work: str) -> list[Path]:
        return [mark for mark in self.folder.glob(f"{digest(work)}-*") if is_abandoned(mark)]


def _process(pid: int) -> str:
    return digest(socket.gethostname(), pid)


@contextmanager
def _marking(mark: Path) -> Generator[None]:
    mark.parent.mkdir(parents=True, exist_ok=True)
    with holding(mark, create=True):
        try:
            yield
        finally:
            mark.unlink(missing_ok=True)
