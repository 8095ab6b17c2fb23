"""Finds the images that may hold a phrase, so that a search reads the sentences of only those.

A term stands for how a word begins, or for how two words in a row do: "red" and "bus" may both be common
where "red bus" is rare. It is a hash, and the search itself sets right any collision.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from sqlalchemy import Integer, Select, column, select, table
from sqlalchemy.orm import Session

from rea.annotations.tables import ImageTerms
from rea.db.database import upsert

# The first three letters of a word, or a shorter one that has ended: "bu" may yet become "bus".
_STEM = re.compile(r" (\S{3}|\S+(?= ))")
_MOST_TERMS = 24
_SQLITE_INDEX = table("image_terms_index", column("rowid", Integer), column("image_terms_index"))


def terms_of(project_id: int, text_keys: Iterable[str]) -> list[int]:
    """Of entries' `text_key`s, or of pieces of one."""
    found: set[str | tuple[str, str]] = set()
    for key in text_keys:
        found.update(stems := _STEM.findall(key), pairwise(stems))
    return sorted(_term(project_id, stems) for stems in found)


def index(session: Session, project_id: int, image_id: int, text_keys: Iterable[str]) -> None:
    row = upsert(session, ImageTerms).values(image_id=image_id, terms=terms_of(project_id, text_keys))
    session.execute(
        row.on_conflict_do_update(index_elements=["image_id"], set_={"terms": row.excluded.terms})
    )


def images_with(session: Session, terms: Collection[int]) -> Select[int]:
    some = list(terms)[:_MOST_TERMS]
    if session.get_bind().dialect.name == "sqlite":
        return select(_SQLITE_INDEX.c.rowid).where(
            _SQLITE_INDEX.c.image_terms_index.match(" ".join(map(str, some)))
        )
    return select(ImageTerms.image_id).where(ImageTerms.terms.bool_op("@>")(some))


@lru_cache(maxsize=2**16)
def _term(project_id: int, stems: str | tuple[str, str]) -> int:
    return crc32((stems if isinstance(stems, str) else " ".join(stems)).encode(), project_id) >> 1
