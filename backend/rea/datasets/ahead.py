"""Lets Python work while it waits for the database."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def ahead[Item](batches: Iterator[list[Item]]) -> Iterator[list[Item]]:
    """The same batches, up to the first empty one. A thread makes each while the one before is used."""
    with ThreadPoolExecutor(1) as pool:
        coming: Future[list[Item]] = pool.submit(next, batches, [])
        while batch := coming.result():
            coming = pool.submit(next, batches, [])
            yield batch
