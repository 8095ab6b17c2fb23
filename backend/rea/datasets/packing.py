"""Puts an export's files where they were asked for: in a folder or a zip."""

import shutil
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from rea.errors import Invalid
from rea.storage.files import replacing
from rea.storage.paths import relative_path

type Put = Callable[[str, Path], None]  # Takes a file away, to give it this name in the export.

_LIST = ".rea-export"
_PACKED = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp"})


@contextmanager
def into_zip(target: Path) -> Generator[Put]:
    """The same files give the same bytes: a `ZipInfo` is dated 1980 unless it is told otherwise."""

    def put(name: str, file: Path) -> None:
        member = ZipInfo(name)
        member.file_size, member.create_system, member.external_attr = file.stat().st_size, 3, 0o100644 << 16
        member.compress_type = ZIP_STORED if file.suffix.lower() in _PACKED else ZIP_DEFLATED
        with file.open("rb") as source, archive.open(member, "w") as packed:
            shutil.copyfileobj(source, packed)
        file.unlink()

    with replacing(target) as partial, ZipFile(partial, "w") as archive:
        yield put


@contextmanager
def into_folder(target: Path) -> Generator[Put]:
    """Removes what an earlier export left there, which could put an image in two splits, and nothing else."""
    listing, names = target / _LIST, set()
    earlier = set(listing.read_text().split("\n")) if listing.exists() else set()

    def put(name: str, file: Path) -> None:
        with replacing(target / name, durable=False) as partial:
            shutil.move(file, partial)
        names.add(name)

    target.mkdir(parents=True, exist_ok=True)
    try:
        yield put
        for name in earlier - names:
            with suppress(Invalid):
                (target / relative_path(name)).unlink(missing_ok=True)
        earlier.clear()
    finally:
        listing.write_text("\n".join(sorted(names | earlier)))
