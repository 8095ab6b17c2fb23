"""The data folder, and writes that are whole or absent."""

import errno
import hashlib
import os
import random
import shutil
import time
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID, uuid4

from filelock import ReadWriteLock, Timeout

from rea.storage.crashes import Crashes
from rea.storage.holding import holding, is_abandoned, opened

_DAY = 24 * 3600


@dataclass(frozen=True)
class Storage:
    root: Path

    def original(self, sha256: str) -> Path:
        return self.root / "originals" / sha256[:2] / sha256

    def tiles(self, sha256: str) -> Path:
        return self.root / "tiles" / sha256[:2] / f"{sha256}.zip"

    def thumbnail(self, sha256: str) -> Path:
        return self.root / "thumbnails" / sha256[:2] / f"{sha256}.jpg"

    def image_files(self, sha256: str) -> list[Path]:
        return [self.original(sha256), self.tiles(sha256), self.thumbnail(sha256)]

    @property
    def versions(self) -> Path:
        return self.root / "versions"

    @property
    def rounds(self) -> Path:
        return self.root / "rounds"

    @property
    def backups(self) -> Path:
        """Those that upgrades make."""
        return self.root / "backups"

    @property
    def crashes(self) -> Crashes:
        return Crashes(self.root / "crashes")

    @property
    def endpoint_key(self) -> Path:
        """In a file, so that no SQL error or database dump can show it."""
        return self.root / "endpoint-key"

    @property
    def scratch(self) -> Path:
        """Uploads and unpacked zips."""
        return self.root / "scratch"

    def upload(self, project_id: int, upload_id: UUID) -> Path:
        return self.scratch / f"upload-{project_id}-{upload_id}"

    @contextmanager
    def keeping_files(self) -> Generator[None]:
        """No purge runs meanwhile. For imports, exports and backups, which outlast a transaction."""
        with closing(self._lock()) as lock, lock.read_lock():
            yield

    @contextmanager
    def removing_files(self) -> Generator[bool]:
        """Whether the caller may: not while anyone is `keeping_files`."""
        with closing(self._lock()) as lock, ExitStack() as held:
            try:
                held.enter_context(lock.write_lock(blocking=False))
            except Timeout:
                yield False
            else:
                yield True

    def _lock(self) -> ReadWriteLock:
        return ReadWriteLock(self.root / "files.lock", is_singleton=False)

    def clear_abandoned(self) -> None:
        """Removes what killed processes left, and uploads and downloads that are untouched for a week."""
        for folder in self.scratch.glob("*"):
            with suppress(FileNotFoundError):
                is_workspace = folder.name.startswith("work-")
                if _idle_seconds(folder) > (60 if is_workspace else 7 * _DAY) and is_abandoned(folder):
                    shutil.rmtree(folder)
        shelf = f"{random.randrange(256):02x}"  # One at a time: together they hold every image's files.
        for partial in [*path.parent.glob(".*") for path in self.image_files(shelf)]:
            with suppress(FileNotFoundError):
                if _idle_seconds(partial) > _DAY:
                    partial.unlink()
        self.crashes.forget_old()

    @contextmanager
    def workspace(self) -> Generator[Path]:
        """An empty folder that is removed afterwards."""
        folder = self.scratch / f"work-{uuid4()}"
        folder.mkdir(parents=True)
        with holding(folder):
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Generator[Path]:
    """A name to write to, which becomes `path` once the block ends and, if `durable`, it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        yield partial
        if durable:
            sync(partial)
        partial.replace(path)
        if durable:
            sync(path.parent)  # A file's name is its folder's content.
    finally:
        partial.unlink(missing_ok=True)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sync(path: Path) -> None:
    """Waits until a file or a folder is on disk."""
    with opened(path) as descriptor:
        os.fsync(descriptor)


def is_disk_full(error: BaseException | None) -> bool:
    """Whether that is the error, or what led to it."""
    if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
        return True
    return error is not None and is_disk_full(error.__cause__ or error.__context__)


def _idle_seconds(path: Path) -> float:
    return time.time() - path.stat().st_mtime
