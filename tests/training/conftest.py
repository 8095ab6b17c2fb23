from functools import partial
from itertools import count

import pytest
import torch

from rea_worker.training import decoder, loop
from tests.api.conftest import ana, car, connect, image, installation, models, project, truck, work  # noqa: F401
from tests.api.test_assist import ask  # noqa: F401
from tests.support.words import write_text_encoder


@pytest.fixture(autouse=True)
def _a_second_a_step(monkeypatch):
    """So that a round learns as much on any machine."""
    clock = partial(next, count())
    monkeypatch.setattr(loop, "monotonic", clock)
    monkeypatch.setattr(decoder, "monotonic", clock)


@pytest.fixture(autouse=True)
def _a_short_exam_for_sam(monkeypatch):
    """Encoding the usual dozen pictures takes longer than most rounds here do."""
    monkeypatch.setattr(decoder, "_EXAM", 2)


@pytest.fixture(scope="session")
def text_encoder(tmp_path_factory):
    return write_text_encoder(tmp_path_factory.mktemp("words"))


@pytest.fixture(autouse=True)
def _no_download(_no_real_installation, monkeypatch, text_encoder):
    monkeypatch.setenv("REA_TEXT_ENCODER", str(text_encoder))
    torch.manual_seed(0)


@pytest.fixture
def page(ana, project):  # noqa: F811
    return lambda: ana.get(f"/projects/{project['id']}/training")


@pytest.fixture
def train(ana, project, work, page):  # noqa: F811
    """Runs a round of so many steps, and gives it."""

    def train(steps, **variant):
        ana.post(f"/projects/{project['id']}/rounds", {"minutes": steps / 60, **variant})
        work("train")
        job = next(job for job in ana.get(f"/projects/{project['id']}/jobs") if job["kind"] == "train")
        assert job["status"] == "done", job["message"]
        return page()["rounds"][0]

    return train
