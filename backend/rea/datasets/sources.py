"""Lists the files of whatever a user hands over: a folder, a zip or a single file."""

import os
import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

from rea import limits
from rea.errors import Invalid, ReaError, TooLarge
from rea.formats import detection
from rea.formats.record import Problem
from rea.formats.source import SourceFile, reason_of
from rea.storage.paths import is_hidden, relative_path

# What lies beside images on a drone's card or in a published data set, and is neither image nor label.
_COMPANION = re.compile(
    r"(readme|licen[cs]e|citation|sha256sums)([-_]\w+|(\.\w+)?\.(txt|rst|cff|html))?"
    r"|.*\.(md|pdf|srt|lrf|mrk|nav|obs|bin|tfw|jgw|pgw|prj|ovr|aux\.xml|cache|data|sha256)",
    re.IGNORECASE,
)
_MOST_GROWTH = 200  # Label files shrink twentyfold and images hardly at all.
_END_BYTES = 2**16 + 100  # A zip's closing records, and the longest comment.


def is_labels(name: PurePath) -> bool:
    return name.suffix.lower() in detection.SUFFIXES


def scan(source: Path, workspace: Path | None = None) -> Iterator[SourceFile | Problem]:
    """In the order of their names. Zips are unpacked into `workspace`, if there is one."""
    if not source.is_dir():
        yield from _file(source.name, source, workspace)
        return
    unreadable: list[OSError] = []
    seen = set()
    for folder, subfolders, names in os.walk(source, followlinks=True, onerror=unreadable.append):
        seen.add(Path(folder).resolve())  # Links can lead in circles.
        subfolders[:] = sorted(
            n for n in subfolders if not is_hidden(n) and Path(folder, n).resolve() not in seen
        )
        for name in sorted(names):
            path = Path(folder, name)
            if not is_hidden(name) and not _COMPANION.fullmatch(name):
                yield from _file(path.relative_to(source).as_posix(), path, workspace)
    yield from (Problem(str(error.filename), reason_of(error)) for error in unreadable)


def _file(name: str, path: Path, workspace: Path | None) -> Iterator[SourceFile | Problem]:
    try:
        relative = relative_path(name)
        if not path.is_file():
            raise Invalid("It is not a regular file.")
        if workspace and relative.suffix.lower() == ".zip":
            yield from _unpacked(relative, path, workspace)
        else:
            yield SourceFile(relative, path)
    except (ReaError, OSError) as error:
        yield Problem(name, reason_of(error))


def _unpacked(name: PurePosixPath, path: Path, workspace: Path) -> Iterator[SourceFile | Problem]:
    with _opened(path) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not is_hidden(m.filename)]
        size = sum(member.file_size for member in members)  # zipfile reads no more than a member declares.
        if size > limits.ZIP_BYTES or len(members) > limits.ZIP_FILES:
            raise _too_large()
        if size > max(_MOST_GROWTH * path.stat().st_size, limits.GB // 2):
            raise TooLarge(f"It unpacks past the limit of {_MOST_GROWTH} times its own size.")
        if size > shutil.disk_usage(workspace).free:
            raise TooLarge(f"It unpacks to {size / limits.GB:.1f} GB, which is more than the disk has free.")
        for member in sorted(members, key=lambda member: member.filename):
            try:
                inner = relative_path(member.filename)
                if _COMPANION.fullmatch(inner.name):
                    continue
                if is_labels(inner):
                    detection.refuse_large(member.file_size)
                target = workspace / uuid4().hex  # A member's own name never reaches the disk.
                with archive.open(member) as packed, target.open("wb") as file:
                    shutil.copyfileobj(packed, file)
                yield SourceFile(name.parent / inner, target)
            except (ReaError, BadZipFile, RuntimeError, EOFError, zlib.error) as error:
                yield Problem(f"{name}/{member.filename}", str(error))


def _opened(path: Path) -> ZipFile:
    # Listing millions of members would itself take minutes, so their number is read from the zip's end.
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _END_BYTES, 0))
        _, mark, record = file.read().rpartition(b"PK\x06\x06")
    if mark and record[52:56] == b"PK\x06\x07" and int.from_bytes(record[28:36], "little") > limits.ZIP_FILES:
        raise _too_large()
    try:
        try:
            return ZipFile(path, metadata_encoding="utf-8")  # macOS writes UTF-8 without saying so.
        except UnicodeDecodeError:
            return ZipFile(path)
    except (BadZipFile, UnicodeDecodeError) as error:
        raise Invalid("It is not a zip, or it is cut short.") from error


def _too_large() -> TooLarge:
    limit = f"{limits.ZIP_BYTES // limits.GB} GB or {limits.ZIP_FILES:,} files"
    return TooLarge(f"It unpacks past the limit of {limit}.")
