"""Relative paths as users' files and label files spell them."""

import re
import unicodedata
from pathlib import PurePosixPath

from rea import limits
from rea.errors import Invalid

_SYSTEM_NAMES = frozenset({"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin"})


def parts_of(path: str) -> list[str]:
    """With either slash, and accents composed as everywhere but on macOS."""
    return [part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if part not in {"", "."}]


def relative_path(path: str) -> PurePosixPath:
    """A path that is safe to store, and to join to any folder."""
    parts = parts_of(path)
    if not parts or ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", path):
        raise Invalid("Its path must be relative and stay inside its folder.")
    if any(unicodedata.category(character) in {"Cc", "Cs"} for character in path):
        raise Invalid("Its name holds control characters, or is not UTF-8. Rename it.")
    if len(path) > limits.PATH_CHARACTERS or any(len(part.encode()) > 255 for part in parts):
        raise Invalid(f"Its path is over the limit of {limits.PATH_CHARACTERS} characters, 255 bytes a name.")
    return PurePosixPath(*parts)


def is_hidden(path: str) -> bool:
    return any(
        (part.startswith(".") and part != "..") or part.casefold() in _SYSTEM_NAMES for part in parts_of(path)
    )
