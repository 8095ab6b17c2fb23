"""How imports and exports go through a project: some images at a time, and a step ahead."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from rea.formats.record import ImageRecord

# For a query, and for a transaction, behind which referees wait on SQLite.
_MOST_IMAGES, _MOST_ROWS = 400, 4000


def rows_in(record: ImageRecord) -> int:
    return len(record.regions) + len(record.expressions)


def some_at_a_time[Item](images: Iterable[Item], rows_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    some, rows = [], 0
    for image in images:
        some.append(image)
        rows += rows_of(image)
        if len(some) >= _MOST_IMAGES or rows >= _MOST_ROWS:
            yield some
            some, rows = [], 0
    if some:
        yield some


def ahead[Item](items: Iterator[Item]) -> Generator[Item]:
    """A thread makes each while the one before it is used, so that Python works while the database does.

    Close it before whatever the items are read from.
    """
    with ThreadPoolExecutor(1) as pool:
        coming: Future[Item | None] = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
