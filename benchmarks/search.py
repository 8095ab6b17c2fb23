"""Times searches, the grid and a merge through the API, on a made-up project of any size.

It fills the installation that REA_DATA_DIR and REA_DATABASE_URL name, so give it an empty one.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import batched, groupby
from operator import itemgetter
from random import Random
from statistics import median
from typing import Any
from uuid import uuid7

from fastapi.testclient import TestClient
from httpx2 import Response
from sqlalchemy import insert, text

from rea.accounts import service as accounts
from rea.accounts.tables import CredentialKind
from rea.annotations import words
from rea.annotations.tables import Expression, PairEntry, Region, Source
from rea.api.app import create_app
from rea.geometry.box import Box
from rea.images.conditions import Conditions
from rea.images.tables import Flight, Image
from rea.installation import Installation
from rea.language.meaning import Colour, Ground, InZone, Meaning, Zone
from rea.language.wording import word
from rea.projects import service as projects
from rea.projects.schemas import AERIAL_CATEGORIES
from rea.projects.tables import Project
from rea.terms import Authorship, Origin, Split, Status

PAIRS_PER_IMAGE = 11.4

type Row = dict[str, Any]


def made_up(project: Project, pairs: int) -> Iterator[tuple[Row, Row, Row]]:
    """Each pair's region, expression and entry. One sentence in 5,000 names a dent."""
    random, nouns = Random(0), {category.id: category.term.noun for category in project.categories}
    for number in range(pairs):
        box = Box(
            random.uniform(0, 1920), random.uniform(0, 1080), random.uniform(10, 90), random.uniform(10, 60)
        )
        facts = random.choice([*Colour]), random.choice([*Ground]), InZone(random.choice([*Zone]))
        meaning = Meaning((0, 0, 1920, 1080), random.choice([*nouns]), *facts, variety=number)
        said = word(meaning, nouns).text + " with a dent" * (number % 5000 == 4999)
        status, score = random.choice([Status.ACCEPTED] * 3 + [Status.PROPOSED]), round(random.random(), 3)
        both = {
            "image_id": 1 + int(number / PAIRS_PER_IMAGE),
            "status": status,
            "authorship": Authorship.DRAFTED,
        }
        made = both | {"origin": Origin.MODEL, "made_by": "benchmark"}
        region_id, pair_id, category_id = uuid7(), uuid7(), meaning.category_id
        yield (
            made
            | {"id": region_id, "category_id": category_id, "source_category_id": category_id, "score": score}
            | {"cx": box.cx, "cy": box.cy, "w": box.w, "h": box.h, "angle": 0, "source_box": box},
            made
            | {"id": pair_id, "text": said, "target_ids": [region_id], "source": Source(said, None, meaning)},
            both
            | {"project_id": project.id, "id": pair_id, "category_id": category_id, "confidence": score}
            | {
                "is_flagged": False,
                "lot": score,
                "targets": 1,
                "words": len(said.split()),
                "text_key": f" {said} ",
            },
        )


def fill(installation: Installation, pairs: int) -> Project:
    with installation.db.write() as session:
        project = projects.create(session, "Benchmark", categories=AERIAL_CATEGORIES)
        session.add(flight := Flight(project_id=project.id, name="", split=Split.TRAIN))
        session.flush()
        images = [
            {"project_id": project.id, "flight_id": flight.id, "width": 1920, "height": 1080}
            | dict.fromkeys(("name", "export_key", "sha256"), f"{number:064}")
            | {"drafted_conditions": Conditions(light="night" if number % 10 == 0 else "day")}
            for number in range(1 + int(pairs / PAIRS_PER_IMAGE))
        ]
        session.execute(insert(Image), images)
    for some in batched(made_up(project, pairs), 20_000, strict=False):
        with installation.db.write() as session:
            for table, rows in zip((Region, Expression, PairEntry), zip(*some, strict=True), strict=True):
                session.connection().execute(insert(table), rows)
            for image_id, entries in groupby((entry for *_, entry in some), itemgetter("image_id")):
                words.index(session, project.id, image_id, [row["text_key"] for row in entries])
    if not installation.db.is_sqlite:  # As autovacuum soon would.
        with installation.db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))
    return project


def report(title: str, send: Callable[[], Response], times: int = 9) -> None:
    """Medians. This process's CPU time holds SQLite's, but not PostgreSQL's."""
    spent = []
    for _ in range(times):
        wall, cpu = time.perf_counter(), time.process_time()
        send().raise_for_status()
        spent.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * median(seconds) for seconds in zip(*spent, strict=True))
    print(f"{title}: {wall:,.0f} ms, {cpu:,.0f} ms of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=114_517)
    with Installation.open() as installation, TestClient(create_app(installation)) as client:
        project = fill(installation, parser.parse_args().pairs)
        with installation.db.write() as session:
            user = accounts.add_user(session, name="benchmark", password_hash="none", is_admin=True)
            client.headers["Authorization"] = f"Bearer {accounts.issue(session, CredentialKind.TOKEN, user)}"
        base, (first, second, *_) = f"/api/projects/{project.id}", project.categories
        for path in (
            *("search/pairs?text=red+car", "search/pairs?text=car", "search/pairs?text=dent"),
            *("search/pairs?text=red+blue", "search/pairs?text=bus&light=night&status=proposed"),
            *("search/pairs?flagged=true", "search/regions?max_size=16", "search/regions?described=true"),
            *(f"search/regions?category={first.id}", "search/images?light=night"),
            *(f"grid?category_id={first.id}", "grid/counts"),
        ):
            report(path, partial(client.get, f"{base}/{path}"))
        report("writing", partial(client.post, f"{base}/writing", json={}))
        merge = partial(client.post, f"{base}/categories/{first.id}/merge", json={"into": second.id})
        report("merging a seventh of the regions", merge, times=1)


if __name__ == "__main__":
    main()
