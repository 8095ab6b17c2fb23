"""What a backup says of itself. Every later release must read this, and the one before it too."""

from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from rea.errors import Invalid
from rea.text import counted

NAME = "backup.json"


class Contents(BaseModel):
    program: str  # The release of REA-Engine that wrote it.
    revision: str  # The migration that its tables are at.
    made_at: datetime
    columns: dict[str, list[str]]  # By table, in the order of each line's values.
    rows: dict[str, int]
    last_ids: dict[str, int]  # The highest that each table has handed out. Ids are never used twice.
    files: int | None  # None if it has only the tables, and its files stay in the data folder.
    missing: list[str]  # Files that the installation should have had, and did not.

    def __str__(self) -> str:
        nouns = "project", "image", "edit", "user", "round", "version"
        return ", ".join(counted(self.rows.get(f"{noun}s", 0), noun) for noun in nouns)


def read_contents(path: Path) -> Contents:
    try:
        with ZipFile(path) as archive:
            return Contents.model_validate_json(archive.read(NAME))
    except (BadZipFile, KeyError, ValidationError) as error:
        raise Invalid(f"{path} is not a backup of REA-Engine, or it is cut short.") from error


def table_file(name: str) -> str:
    return f"tables/{name}.jsonl"
