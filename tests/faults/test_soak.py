"""People work and jobs run, while processes are killed and the disk fills. `docs/reliability.md` has more."""

import hashlib
import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

import pytest
from sqlalchemy import select

from rea.installation import Installation
from rea.jobs.tables import Job, JobStatus
from tests.faults import stacks
from tests.faults.team import PATIENCE, Editor, Owner, Stubborn
from tests.support.referee import Referee
from tests.support.services import wait_for

KILLS = int(os.environ.get("SOAK_KILLS", 0))  # By default, each process once.
SEED = int(os.environ.get("SOAK_SEED", 1))
VARIABLES = {"STAND_IN_SECONDS": "0.2", "REA_JOB_LEASE_SECONDS": "6", "REA_WEB_PROCESSES": "1"}


class Shift:
    """Keeps people at work, each in a thread, and passes on the first complaint."""

    def __init__(self, people):
        self._over, self._pool = threading.Event(), ThreadPoolExecutor(len(people))
        self._working = [self._pool.submit(self._work, person) for person in people]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._over.set()
        self._pool.shutdown()
        self._listen()

    def wait_for(self, condition):
        wait_for(lambda: self._listen() or condition(), PATIENCE)

    def _work(self, person):
        while not self._over.is_set():
            person.step()

    def _listen(self):
        for working in self._working:
            if working.done():
                working.result()


def faults(random, victims, *, can_fill_disk):
    """Rounds, in each of which every process is killed once. One in three also has a full disk."""
    left, number = KILLS or len(victims), 0
    while left:
        some = random.sample(victims, min(left, len(victims)))
        left -= len(some)
        if can_fill_disk and number % 3 == 0:
            some.insert(random.randrange(len(some) + 1), "disk")
        number += 1
        yield some


def jobs_that_are(installation, *statuses):
    with installation.db.read() as session:
        return session.execute(
            select(Job.kind, Job.status, Job.message).where(Job.status.in_(statuses))
        ).all()


def is_drafting_shared(installation):
    """Whether two workers have each an image of the one job in hand."""
    in_hand = select(Job.worker, Job.image_id).where(Job.status == JobStatus.RUNNING, Job.image_id > 0)
    with installation.db.read() as session:
        return len(set(dict(session.execute(in_hand).all()).values())) == 2


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_nothing_is_lost_doubled_stuck_or_half_written(kind, tmp_path):
    random, suffered = Random(SEED), Counter()
    with ExitStack() as opened:
        disk = opened.enter_context(stacks.disk())
        stack = opened.enter_context(stacks.running(kind, disk.root, tmp_path, **VARIABLES))
        installation = opened.enter_context(Installation.open(stack.settings))
        clients = [opened.enter_context(Stubborn(stack.url, stack.admin_token)) for _ in range(3)]
        project = Referee(clients[0]).project()
        owner, editors = Owner(clients[0], project), [Editor(clients[n], project, SEED + n) for n in (1, 2)]

        def progress():
            return owner.exports, owner.drafted, *(sum(map(len, e.acknowledged.values())) for e in editors)

        def recover():
            before = progress()
            shift.wait_for(lambda: all(now > then for now, then in zip(progress(), before, strict=True)))

        with Shift([owner, *editors]) as shift:
            if "batch 2" in stack.victims:
                shift.wait_for(lambda: is_drafting_shared(installation))
            recover()
            for some in faults(random, list(stack.victims), can_fill_disk=disk.is_small):
                for name in some:
                    time.sleep(random.uniform(0, 2))
                    if name == "disk":
                        disk.fill(seconds=6)
                    else:
                        shift.wait_for(lambda name=name: stack.kill(name))
                    suffered[name] += 1
                recover()
                print(
                    time.strftime("%X"),
                    suffered.total(),
                    "faults; exports, drafts and edits:",
                    progress(),
                    flush=True,
                )

        installation.db.engine.dispose()  # Its connections died with the database.
        unfinished = JobStatus.QUEUED, JobStatus.RUNNING, JobStatus.PAUSED
        wait_for(lambda: not jobs_that_are(installation, *unfinished), PATIENCE)
        assert jobs_that_are(installation, JobStatus.FAILED) == []
        for person in (owner, *editors):
            person.check()
        for original in installation.storage.root.glob("originals/*/[!.]*"):
            assert hashlib.sha256(original.read_bytes()).hexdigest() == original.name
        setbacks = sum((client.setbacks for client in clients), Counter())
        print(f"Faults: {dict(suffered)}. Requests sent again: {dict(setbacks)}. Progress: {progress()}.")
        assert setbacks["no answer"] > 0
