"""Finds the images that may hold a phrase, so that a search reads the sentences of only those.

A term stands for how a word begins, or for how two words in a row do: "red" and "bus" may both be common
where "red bus" is rare. It is a hash, and the search itself sets right any collision.
"""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from sqlalchemy import Integer, Select, column, select, table
from sqlalchemy.orm import Session

from rea.annotations.tables import ImageTerms
from rea.db.database import upsert

_LETTERS = 3  # Of a word that count.
_MOST_TERMS = 24
_SQLITE_INDEX = table("image_terms_index", column("rowid", Integer), column("image_terms_index"))


def terms_of(project_id: int, text_keys: Iterable[str]) -> list[int]:
    """Of entries' `text_key`s, or of pieces of one."""
    found, term_of = set[int](), _hasher(project_id)
    for key in text_keys:
        words = key.split(" ")[1:]  # What comes before the first space may be the middle of a word.
        if words and len(words[-1]) < _LETTERS:  # It has not ended: "bu" may yet become "bus".
            words.pop()
        terms = [*map(term_of, words)]
        found.update(terms, [2 * first + second for first, second in pairwise(terms)])
    return sorted(found)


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


@lru_cache(maxsize=16)
def _hasher(project_id: int) -> Callable[[str], int]:
    """To 29 bits, so that the term of two words fits an integer column too."""
    return lru_cache(2**14)(lambda word: crc32(word[:_LETTERS].encode(), project_id) >> 3)
