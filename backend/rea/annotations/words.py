"""Finds the images that may hold a phrase, so that a search reads the sentences of only those.

A term stands for how a word begins, or for how two words in a row do: "red" and "bus" may both be common
where "red bus" is rare. It is a hash, and the search itself sets right any collision.
"""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from sqlalchemy import Integer, Text, cast, column, func, select, table, true
from sqlalchemy.orm import Session

from rea.annotations.tables import ImageTerms
from rea.db.database import upsert

_LETTERS = 3  # Of a word that count.
_MOST_TERMS, _FEW_IMAGES = 24, 12_000
# PostgreSQL takes searching an array to be cheap, and would search them all, in workers that start slowly.
_BY_INDEXES = select(
    func.set_config("enable_seqscan", "off", true()),
    func.set_config("max_parallel_workers_per_gather", "0", true()),
)
_SQLITE_INDEX = table("image_terms_index", column("rowid", Integer), column("image_terms_index"))


def terms_of(project_id: int, text_keys: Iterable[str]) -> list[int]:
    """Of entries' `text_key`s."""
    found, term_of = set[int](), _hasher(project_id)
    for key in text_keys:
        found.update(terms := [*map(term_of, key.split())], _paired(terms))
    return sorted(found)


def telling_terms(project_id: int, pieces: Iterable[str]) -> set[int]:
    """Those that a `text_key` has if it holds these pieces. A pair implies its words."""
    found = set[int]()
    for piece in pieces:
        words = piece.split(" ")[1:]  # What comes before the first space may be the middle of a word.
        if words and len(words[-1]) < _LETTERS:  # It has not ended: "bu" may yet become "bus".
            words.pop()
        terms = [*map(_hasher(project_id), words)]
        found.update(_paired(terms) or terms)
    return found


def index(session: Session, project_id: int, image_id: int, text_keys: Iterable[str]) -> None:
    row = upsert(session, ImageTerms).values(image_id=image_id, terms=terms_of(project_id, text_keys))
    session.execute(
        row.on_conflict_do_update(index_elements=["image_id"], set_={"terms": row.excluded.terms})
    )


def images_with(session: Session, terms: Collection[int]) -> list[int] | None:
    """In order. None where so many have them that reading sentences from the start fills a page sooner."""
    if not (some := list(terms)[:_MOST_TERMS]):
        return None
    if session.get_bind().dialect.name == "sqlite":
        is_match = _SQLITE_INDEX.c.image_terms_index.match(" ".join(map(str, some)))
        having = select(_SQLITE_INDEX.c.rowid).where(is_match)
    else:
        session.execute(_BY_INDEXES)
        having = select(ImageTerms.image_id).where(ImageTerms.terms.bool_op("@>")(some))
    [image_id] = having.limit(_FEW_IMAGES + 1).subquery().c
    listed = session.scalar(select(func.aggregate_strings(cast(image_id, Text), ",")))  # Rows cost far more.
    image_ids = listed.split(",") if listed else []
    return sorted(map(int, image_ids)) if len(image_ids) <= _FEW_IMAGES else None


def _paired(terms: Iterable[int]) -> list[int]:
    return [2 * first + second for first, second in pairwise(terms)]


@lru_cache(maxsize=16)
def _hasher(project_id: int) -> Callable[[str], int]:
    """To 29 bits, so that the term of two words fits an integer column too."""
    return lru_cache(2**14)(lambda word: crc32(word[:_LETTERS].encode(), project_id) >> 3)
