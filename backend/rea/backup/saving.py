"""Writes a backup: one unchanging view of the database, and every file that it names."""

from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.backup import rows
from rea.backup.contents import NAME, Contents, table_file
from rea.db.columns import now
from rea.db.trash import including_deleted
from rea.images.tables import Image
from rea.installation import Installation
from rea.storage.files import Storage

type Report = Callable[[str, int, int], None]  # A message, and how much of how many is done.


def save(installation: Installation, file: IO[bytes], report: Report = lambda *_: None) -> Contents:
    """`file` need not be seekable. People can work meanwhile; only purges wait."""
    storage = installation.storage
    with storage.keeping_files(), storage.workspace() as workspace:
        # To disk first, so that a slow reader of `file` holds no transaction open.
        with installation.db.read() as session, including_deleted(session):
            made_at, counts = now(), _dump_tables(session, workspace, report)
            last_ids = {table.name: rows.last_id(session.connection(), table) for table in rows.tables()}
            hashes = session.scalars(select(Image.sha256).distinct().order_by(Image.sha256)).all()
        named = [*storage.image_files(sha256) for sha256 in hashes]
        paths, missing = [*named, *_project_files(storage)], []
        with ZipFile(file, "w", strict_timestamps=False) as archive:
            for name in counts:
                archive.write(workspace / name, table_file(name), ZIP_DEFLATED, compresslevel=1)
            for done, path in enumerate(paths):
                report("Saving files", done, len(paths))
                name = path.relative_to(storage.root).as_posix()
                try:
                    archive.write(path, name)
                except FileNotFoundError:  # Of the others, only a cancelled round's go away.
                    missing += [name] * (done < len(named))
            contents = Contents(
                program=version("rea-engine"),
                schema_key=rows.schema_key(),
                made_at=made_at,
                rows=counts,
                last_ids=last_ids,
                files=len(archive.filelist) - len(counts),
                missing=missing,
            )
            archive.writestr(NAME, contents.model_dump_json(indent=2))
    return contents


def _dump_tables(session: Session, folder: Path, report: Report) -> dict[str, int]:
    counts = {}
    for done, table in enumerate(rows.tables()):
        report("Saving tables", done, len(rows.tables()))
        with (folder / table.name).open("wb") as file:
            counts[table.name] = sum(file.write(line) > 0 for line in rows.dump(session.connection(), table))
    return counts


def _project_files(storage: Storage) -> Iterator[Path]:
    """Manifests and models. A name that starts with a dot is still being written."""
    for folder in (storage.versions, storage.rounds):
        yield from sorted(path for path in folder.rglob("[!.]*") if path.is_file())
