"""Gives each product the same labels and drafts, and times the same work in each, one after the other.

python -m benchmarks.versus [--postgres URL --redis URL [--label-studio VENV]] [--scale 10]
"""

import argparse
import os
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import psutil
from sqlalchemy import URL, NullPool, create_engine, make_url

from benchmarks.versus import pages, scenes
from benchmarks.versus.client import Client
from benchmarks.versus.label_studio import LabelStudio
from benchmarks.versus.ours import Item, Ours

type Product = Ours | LabelStudio

REFEREES, ITEMS_EACH, ITEMS_BY_PAIRS = 20, 12, 4
TIMES = 40
USUAL_BOXES, DENSEST_BOXES = 12, 900  # The latter as on VisDrone's most crowded image.


class Table:
    def __init__(self) -> None:
        self._rows: dict[str, dict[str, float]] = defaultdict(dict)

    def note(self, title: str, product: Product, figure: float) -> None:
        self._rows[title][product.name] = figure
        print(f"{product.name}. {title}: {figure:,.1f}", flush=True)

    def time[Result](
        self, title: str, product: Product, calls: Iterable[Callable[[], Result]]
    ) -> list[Result]:
        """Notes the median."""
        results, seconds = [], []
        for call in calls:
            started = time.perf_counter()
            results.append(call())
            seconds.append(time.perf_counter() - started)
        self.note(f"{title}, ms", product, 1000 * median(seconds))
        return results

    def time_bulk[Result](self, title: str, product: Product, call: Callable[[], Result]) -> Result:
        """With the most memory that any one of the product's processes held meanwhile."""
        peak, parents = 0, [psutil.Process(pid) for pid in product.pids]
        processes = [*(parent, *parent.children()) for parent in parents]
        with ThreadPoolExecutor(1) as pool:
            timing = pool.submit(self.time, title, product, [call])
            while not timing.done():
                peak = max(peak, *(process.memory_info().rss for process in processes))
                time.sleep(0.05)
        self.note(f"{title}, MiB", product, peak / 2**20)
        return timing.result()[0]

    def print(self, products: list[Product]) -> None:
        names, theirs = [product.name for product in products], LabelStudio.name
        print(f"\n| | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
        for title, figures in self._rows.items():
            cells = []
            for name in names:
                cells.append(f"{figures[name]:,.1f}" if name in figures else "")
                if name != theirs and {name, theirs} <= figures.keys():
                    gain = figures[theirs] / figures[name]
                    cells[-1] += f" ({1 / gain if title.endswith('a second') else gain:,.1f} x)"
            print(f"| {title} | {' | '.join(cells)} |")


def time_transfers(table: Table, product: Product, scale: float) -> None:
    table.time_bulk(
        "Import", product, partial(product.import_labels, product.prepare(scenes.labelled(scale)))
    )
    exported = product.read_export(table.time_bulk("COCO export", product, product.export))
    boxes, sentences = exported["annotations"], exported.get("expressions", ())
    turned = sum("rotated_bbox" in box for box in boxes)
    print(f"It holds {len(boxes):,} boxes, {turned:,} of them turned, and {len(sentences):,} sentences.")
    for phrase in scenes.PHRASES:
        found = table.time(
            f"List 50 with {phrase!r}", product, [partial(product.filter, phrase)] * product.searches
        )
        print(f"It lists {found[0]}.")


def time_reviews(table: Table, product: Product) -> None:
    """An item is an image with a dozen drafts, since Label Studio hands out and submits no less."""
    referee, waits = product.referees[1], defaultdict(list)
    for _ in range(TIMES):
        started = time.perf_counter()
        item = product.next_item(referee)
        waits["Next item"].append((shown := time.perf_counter()) - started)
        product.accept(referee, item)
        waits["Accept all its drafts"].append(time.perf_counter() - shown)
    for title, seconds in waits.items():
        table.note(f"{title}, ms", product, 1000 * median(seconds))
    table.time("Correct a box", product, [partial(product.correct, referee, item)] * TIMES)

    def whole(referee: Client, item: Item) -> int:
        product.accept(referee, item)
        return 1

    time_team(table, product, "item by item", whole, ITEMS_EACH)


def time_team(
    table: Table, product: Product, way: str, judge: Callable[[Client, Item], int], items: int
) -> None:
    """Each referee takes this many items without a pause. `judge` counts the verdicts that it sends."""

    def review(referee: Client) -> list[tuple[int, int]]:
        taken = (product.next_item(referee) for _ in range(items))
        return [(item.get("image", item)["id"], judge(referee, item)) for item in taken]

    started = time.perf_counter()
    with ThreadPoolExecutor(REFEREES) as pool:
        seen, verdicts = zip(*[*done for done in pool.map(review, product.referees)], strict=True)
    rate = sum(verdicts) / (time.perf_counter() - started)
    table.note(f"{REFEREES} referees {way}, verdicts a second", product, rate)
    print(f"Of {len(seen)} items, {len(seen) - len(set(seen))} went to two referees.")


def pair_by_pair(product: Ours, referee: Client, item: Item) -> int:
    for pair in item["expressions"]:
        product.accept_pair(referee, item, pair)
    return len(item["expressions"])


def time_single_pairs(table: Table, product: Ours, title: str, image_ids: Iterable[int]) -> None:
    """As the Pairs view sends them."""
    referee = product.referees[1]
    items = [product.open(referee, key) for key in image_ids]
    verdicts = [
        partial(product.accept_pair, referee, item, pair) for item in items for pair in item["expressions"]
    ]
    table.time(title, product, verdicts)


def time_densest(table: Table, product: Product, key: int) -> None:
    referee = product.referees[1]
    *_, item = table.time("Open the densest image", product, [partial(product.open, referee, key)] * 5)
    product.accept(referee, item)
    table.time("Correct a box there", product, [partial(product.correct, referee, item)] * 15)


def compare(products: list[Product], scale: float) -> None:
    """Ours come first, since the composer's sentences are the drafts for all."""
    table, usual, densest = Table(), dict[int, scenes.Scene](), dict[int, scenes.Scene]()
    for product in products:
        time_transfers(table, product, scale)
        if isinstance(product, Ours):
            usual = product.compose(
                scenes.unlabelled(TIMES + REFEREES * (ITEMS_EACH + ITEMS_BY_PAIRS + 1), USUAL_BOXES)
            )
            time_reviews(table, product)
            time_team(table, product, "pair by pair", partial(pair_by_pair, product), ITEMS_BY_PAIRS)
            time_single_pairs(table, product, "Accept one pair", [*usual][-5:])
            densest = product.compose(scenes.unlabelled(2, DENSEST_BOXES))
            first, second = densest
            time_densest(table, product, first)
            time_single_pairs(table, product, "Accept one pair there", [second])
            for title, call in pages.calls(product):
                table.time(title, product, [call] * 7)
        else:
            product.add_drafts(usual.values())
            time_reviews(table, product)
            time_densest(table, product, product.add_drafts(densest.values())[0])
    table.print(products)


@contextmanager
def new_database(server: str) -> Generator[URL]:
    address, name = make_url(server), f"benchmark_{uuid4().hex}"
    engine = create_engine(
        address.set(drivername="postgresql+psycopg"), poolclass=NullPool, isolation_level="AUTOCOMMIT"
    )
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield address.set(database=name)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", help="a server on which databases may be made")
    parser.add_argument("--redis", help="the broker to go with it")
    parser.add_argument("--label-studio", type=Path, help="a virtual environment that holds it")
    parser.add_argument("--no-sqlite", action="store_true")
    parser.add_argument("--scale", type=float, default=1, help="times RefAerial's size")
    options, products = parser.parse_args(), list[Product]()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        if not options.no_sqlite:
            os.environ["REA_DATA_DIR"] = str(folder / "sqlite")
            products.append(stack.enter_context(Ours.start("SQLite", REFEREES)))
        if options.postgres:
            database = stack.enter_context(new_database(options.postgres))
            os.environ["REA_DATA_DIR"] = str(folder / "postgres")
            os.environ["REA_DATABASE_URL"] = database.render_as_string(hide_password=False)
            os.environ["REA_BROKER_URL"] = options.redis
            products.append(stack.enter_context(Ours.start("PostgreSQL", REFEREES)))
        if options.label_studio:
            database = stack.enter_context(new_database(options.postgres))
            peer = LabelStudio.start(options.label_studio, database, folder / "peer", REFEREES)
            products.append(stack.enter_context(peer))
        compare(products, options.scale)


if __name__ == "__main__":
    main()
