"""Fills an empty installation from a backup: wholly, or not at all."""

import hashlib
import os
import shutil
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from pydantic import ValidationError
from sqlalchemy import Connection, select
from sqlalchemy.exc import DataError, IntegrityError
from sqlalchemy.orm import Session

from rea import limits
from rea.accounts.tables import User
from rea.backup import rows, schema
from rea.backup.contents import NAME, Contents, read_contents, table_file
from rea.backup.saving import Report, image_files
from rea.db import migrate
from rea.db.database import Database
from rea.db.trash import including_deleted
from rea.errors import Conflict, Invalid, TooLarge
from rea.projects.tables import Project
from rea.storage.files import Storage
from rea.storage.paths import relative_path

_FOLDERS = "originals", "tiles", "thumbnails", "versions", "rounds"


def restore(db: Database, storage: Storage, path: Path, report: Report = lambda *_: None) -> Contents:
    """An earlier release's backup is loaded into that release's tables, which are then upgraded."""
    contents, root = read_contents(path), storage.root
    if migrate.age_of(contents.revision) == "newer":
        raise Conflict(
            f"A newer REA-Engine, {contents.program}, wrote this backup. Upgrade this program first."
        )
    with db.read() as session:
        _require_empty(session, root, contents)
    with storage.workspace() as staging:
        try:
            _unpack(path, contents, staging, report)
            with migrate.restructuring(db) as connection, Session(connection) as session:
                _require_empty(session, root, contents)
                _load(connection, contents, staging, report)
                migrate.upgrade(connection)
                for name in _FOLDERS:
                    if (staging / name).exists():
                        shutil.rmtree(root / name, ignore_errors=True)  # It holds no file.
                        (staging / name).rename(root / name)
                absent = (file for file in image_files(connection, storage) if not file.exists())
                contents.missing = [file.relative_to(root).as_posix() for file in absent]
        except (BadZipFile, zlib.error, EOFError, ValidationError, IntegrityError, DataError) as error:
            reason = str(error).partition("\n")[0]
            raise Invalid(f"{path} is damaged ({reason}). Nothing was restored.") from error
    return contents


def has_data(session: Session) -> bool:
    with including_deleted(session):
        return any(session.execute(select(table.id).limit(1)).first() for table in (User, Project))


def _require_empty(session: Session, root: Path, contents: Contents) -> None:
    folder = "the REA_DATA_DIR that it was made in" if contents.files is None else "an empty REA_DATA_DIR"
    advice = f"Restore into an empty database and {folder}."
    if has_data(session):
        raise Conflict(f"This installation already has users or projects. {advice}")
    if contents.files is not None and any(
        path.is_file() for name in _FOLDERS for path in (root / name).rglob("*")
    ):
        raise Conflict(f"{root} already holds images or models. {advice}")


def _unpack(path: Path, contents: Contents, staging: Path, report: Report) -> None:
    """Reading a member checks its CRC."""
    with ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename != NAME]
        tables = {*map(table_file, contents.rows)}
        names = {member.filename for member in members}
        if not names >= tables or len(names - tables) != (contents.files or 0):
            raise BadZipFile("its files are not those that it lists")
        if (size := sum(member.file_size for member in members)) > shutil.disk_usage(staging).free:
            raise TooLarge(f"It unpacks to {size / limits.GB:.1f} GB, which is more than the disk has free.")
        for done, member in enumerate(members):
            report("Checking and unpacking", done, len(members))
            _extract(archive, member, staging)


def _extract(archive: ZipFile, member: ZipInfo, staging: Path) -> None:
    name = relative_path(member.filename)
    if name.parts[0] not in {"tables", *_FOLDERS}:
        raise BadZipFile(f"{name} does not belong in it")
    (staging / name).parent.mkdir(parents=True, exist_ok=True)
    checksum = hashlib.sha256()
    with archive.open(member) as packed, (staging / name).open("wb") as file:
        while chunk := packed.read(2**20):
            file.write(chunk)
            checksum.update(chunk)
        file.flush()
        os.fsync(file)
    if name.parts[0] == "originals" and checksum.hexdigest() != name.name:
        raise BadZipFile(f"{name} is not the image that was imported")


def _load(connection: Connection, contents: Contents, staging: Path, report: Report) -> None:
    if migrate.age_of(contents.revision) == "older":
        schema.rewind(connection, contents.revision)
    tables = schema.tables(connection, contents.revision)
    if {table.name: {*table.c.keys()} for table in tables} != {k: {*v} for k, v in contents.columns.items()}:
        raise BadZipFile("its tables are not those of its release")
    for table in reversed(tables):  # A server that has started once has left its set-up link.
        connection.execute(table.delete())
    for done, table in enumerate(tables):
        report("Restoring tables", done, len(tables))
        with (staging / table_file(table.name)).open("rb") as lines:
            if rows.load(connection, table, contents.columns[table.name], lines) != contents.rows.get(
                table.name
            ):
                raise BadZipFile(f"rows of {table.name} are missing")
        rows.set_last_id(connection, table, contents.last_ids.get(table.name, 0))
