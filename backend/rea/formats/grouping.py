"""Brings together entries that lie apart in a file, on disk, so that their number costs no memory."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any


def grouped(entries: Iterable[tuple[str, Any]]) -> Iterator[Iterator[Any]]:
    """The plain values that share a key. Groups, and the values in each, keep the order of their coming."""
    with closing(sqlite3.connect("")) as disk:  # With no name, it is a temporary file.
        disk.execute("CREATE TABLE entries (key BLOB, value BLOB)")
        rows = ((key.encode(errors="surrogatepass"), marshal.dumps(value)) for key, value in entries)
        disk.executemany("INSERT INTO entries VALUES (?, ?)", rows)
        disk.execute("CREATE INDEX keys ON entries (key)")
        firsts = disk.execute("SELECT key FROM entries GROUP BY key ORDER BY min(rowid)")
        for (key,) in firsts:
            values = disk.execute("SELECT value FROM entries WHERE key = ? ORDER BY rowid", (key,))
            yield (marshal.loads(value) for (value,) in values)
