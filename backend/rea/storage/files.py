"""The data folder, and writes that are whole or absent."""

import os
import shutil
import time
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID, uuid4

from filelock import ReadWriteLock, Timeout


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
        """Removes uploads and workspaces that nothing has touched for a week."""
        for folder in self.scratch.glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - folder.stat().st_mtime > 7 * 24 * 3600:
                    shutil.rmtree(folder)

    @contextmanager
    def workspace(self) -> Generator[Path]:
        """An empty folder that is removed afterwards."""
        folder = self.scratch / f"work-{uuid4()}"
        folder.mkdir(parents=True)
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
            with partial.open("rb+") as file:
                os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
