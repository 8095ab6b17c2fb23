"""Two workers against one on the same drafting job, and what a referee feels of them.

python -m benchmarks.workers IMAGES      a folder of JPEGs, of which it takes six

REA_DATABASE_URL and REA_BROKER_URL should name an empty PostgreSQL database and a Redis. Each worker gets
half the cores, so that the second stands for a second machine.
"""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from uuid import uuid4

import httpx2
from sqlalchemy import select

from benchmarks.server import running, serving, sign_in
from rea.cli.terminal import showing_progress
from rea.datasets.importing import Options, import_path
from rea.db.database import require
from rea.drafts import service as drafts
from rea.installation import Installation
from rea.jobs.tables import Job, JobStatus
from rea.projects import service as projects

_IMAGES = 6
_PAUSE = 0.2  # Seconds between verdicts: several times a referee's pace.


def add_project(installation: Installation, files: Sequence[Path]) -> int:
    with installation.db.write() as session:
        project_id = projects.create(session, uuid4().hex, categories=["person", "car", "truck"]).id
    with installation.storage.workspace() as folder, showing_progress(installation.db) as terminal:
        for file in files:
            file.copy_into(folder)
        import_path(terminal, installation.storage, project_id, folder, Options(draft=False))
    return project_id


def referee(client: httpx2.Client) -> Callable[[], float]:
    """Each call of the result opens an image of the sample and judges a pair. It gives milliseconds."""
    project_id = client.post("/sample").raise_for_status().json()["id"]
    images = cycle(client.get(f"/projects/{project_id}/images").json()["images"])

    def review() -> float:
        time.sleep(_PAUSE)
        started, address = time.perf_counter(), f"/images/{next(images)['id']}"
        pair = client.get(address).json()["expressions"][0]
        verdict = {"status": "proposed" if pair["status"] == "accepted" else "accepted"}
        change = {
            "kind": "expression",
            "id": pair["id"],
            "before": {"status": pair["status"]},
            "after": verdict,
        }
        client.put(f"{address}/edits/{uuid4()}", json={"changes": [change]}).raise_for_status()
        return 1000 * (time.perf_counter() - started)

    return review


def draft(title: str, installation: Installation, files: Sequence[Path], review: Callable[[], float]) -> None:
    project_id, drafters, reviews = add_project(installation, files), dict[int, str | None](), list[float]()
    with installation.db.write() as session:
        job_id = drafts.start(session, project_id)
    in_hand = select(Job.image_id, Job.worker).where(
        Job.project_id == project_id, Job.status == JobStatus.RUNNING
    )
    while True:
        reviews.append(review())
        with installation.db.read() as session:
            drafters |= {image_id: worker for image_id, worker in session.execute(in_hand) if image_id}
            if (job := require(session, Job, job_id)).ended_at:
                break
    if job.status != JobStatus.DONE or job.problems:
        raise SystemExit(f"{job.message} {job.problems}")
    shares = " + ".join(map(str, Counter(drafters.values()).values()))
    seconds = (job.ended_at - job.created_at).total_seconds()
    print(f"{title}: {shares} images in {seconds:.1f} s. {spread(reviews)}")


def spread(milliseconds: Sequence[float]) -> str:
    slow = quantiles(milliseconds, n=20)[-1]
    return f"Opening and judging: median {median(milliseconds):.0f} ms, 95th percentile {slow:.0f} ms"


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).glob("*.jpg"))[:_IMAGES]
    os.environ["OMP_NUM_THREADS"] = str(max(1, (os.process_cpu_count() or 2) // 2))
    with (
        Installation.open() as installation,
        serving("Starting", "--no-workers") as client,
        ExitStack() as first,
    ):
        sign_in(client)
        review = referee(client)
        print(f"No worker. {spread([review() for _ in range(50)])}")
        first.enter_context(running("worker", "batch"))
        with running("worker", "batch"):
            draft("Loading the models", installation, files[:2], review)
            draft("Two workers", installation, files, review)
        draft("One worker", installation, files, review)
