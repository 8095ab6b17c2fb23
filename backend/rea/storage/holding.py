"""Tells what a living process is using from what a dead one left: the system drops a lock however it ends."""

import fcntl
import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def holding(path: Path, *, create: bool = False) -> Generator[None]:
    """For a file or a folder."""
    with opened(path, os.O_CREAT if create else 0) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def is_abandoned(path: Path) -> bool:
    """Whether it is there, and no one is `holding` it."""
    with suppress(FileNotFoundError, BlockingIOError), opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return path.exists()  # Else its holder has just finished.
    return False


@contextmanager
def opened(path: Path, flags: int = 0) -> Generator[int]:
    """Unlike `open`, it takes a folder."""
    descriptor = os.open(path, os.O_RDONLY | flags, 0o644)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
