"""Lets Python work while it waits for the database."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """The same items, up to the first None. A thread makes each while the one before it is used."""
    with ThreadPoolExecutor(1) as pool:
        coming: Future[Item | None] = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
