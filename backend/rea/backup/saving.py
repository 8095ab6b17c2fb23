"""Writes a backup: one unchanging view of the database, and every file that it names."""

import logging
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import Connection, column, select, table

from rea.backup import rows, schema
from rea.backup.contents import NAME, Contents, table_file
from rea.db import migrate
from rea.db.columns import now
from rea.db.database import Database
from rea.errors import Unavailable
from rea.storage.files import Storage, replacing

log = logging.getLogger(__name__)

type Report = Callable[[str, int, int], None]  # A message, and how much of how many is done.


def save(
    db: Database, storage: Storage, file: IO[bytes], report: Report = lambda *_: None, *, files: bool = True
) -> Contents:
    """`file` need not be seekable. People can work meanwhile; only purges wait."""
    with storage.keeping_files(), storage.workspace() as workspace:
        # To disk first, so that a slow reader of `file` holds no transaction open.
        with db.read() as session:
            contents = _dump_tables(session.connection(), workspace, report)
            named = image_files(session.connection(), storage) if files else []
        with ZipFile(file, "w", strict_timestamps=False) as archive:
            for name in contents.rows:
                archive.write(workspace / name, table_file(name), ZIP_DEFLATED, compresslevel=1)
            if files:
                paths = [*named, *_project_files(storage)]
                for done, path in enumerate(paths):
                    report("Saving files", done, len(paths))
                    name = path.relative_to(storage.root).as_posix()
                    try:
                        archive.write(path, name)
                    except FileNotFoundError:  # Of the others, only a cancelled round's go away.
                        contents.missing += [name] * (done < len(named))
                contents.files = len(archive.filelist) - len(contents.rows)
            archive.writestr(NAME, contents.model_dump_json(indent=2))
    return contents


def save_before_upgrade(db: Database, storage: Storage) -> None:
    """Only the tables: an upgrade changes no file, and they may take most of the disk."""
    with db.read() as session:
        path = storage.backups / f"schema-{migrate.revision_of(session.connection())}.zip"
    try:
        with replacing(path) as partial, partial.open("wb") as file:
            save(db, storage, file, files=False)
    except OSError as error:
        raise Unavailable(
            f"The database was not upgraded, since it could not first be saved in {path}: {error.strerror}."
        ) from error
    log.warning("Upgrading the database. To go back, restore %s with the earlier release.", path)


def image_files(connection: Connection, storage: Storage) -> list[Path]:
    """Of every image, in the trash or not."""
    hashes = connection.scalars(select(table("images", column("sha256"))).distinct().order_by("sha256"))
    return [*storage.image_files(sha256) for sha256 in hashes]


def _dump_tables(connection: Connection, folder: Path, report: Report) -> Contents:
    made_at, revision, counts = now(), str(migrate.revision_of(connection)), {}
    tables = schema.tables(connection, revision)
    for done, one in enumerate(tables):
        report("Saving tables", done, len(tables))
        with (folder / one.name).open("wb") as file:
            counts[one.name] = sum(file.write(line) > 0 for line in rows.dump(connection, one))
    return Contents(
        program=version("rea-engine"),
        revision=revision,
        made_at=made_at,
        columns={one.name: one.c.keys() for one in tables},
        rows=counts,
        last_ids={one.name: rows.last_id(connection, one) for one in tables},
        files=None,
        missing=[],
    )


def _project_files(storage: Storage) -> Iterator[Path]:
    """Manifests and models. A name that starts with a dot is still being written."""
    for folder in (storage.versions, storage.rounds):
        yield from sorted(path for path in folder.rglob("[!.]*") if path.is_file())
