from datetime import UTC, datetime, timedelta

import pytest

from rea.db.columns import now
from rea.training import nightly
from rea.training.schemas import Nightly
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import change


@pytest.fixture
def at(installation):
    """Runs the sweep's part for the night, as at this moment."""

    def at(moment):
        with installation.db.write() as session:
            nightly.start_due(session, moment)

    return at


@one_stack
def test_missed_nights_give_each_model_one_round_and_nights_without_verdicts_none(
    ana, project, work, page, at
):
    ana.project("Empty")
    ana.upload(project, scenes.yards(8))
    work("import")
    ana.put(f"/projects/{project['id']}/nightly", {"time": "03:30", "zone": "Asia/Tokyo", "minutes": 0.05})
    due = datetime.fromisoformat(page()["nightly"]["due_at"])
    assert (due.hour, due.minute) == (18, 30)

    def rounds_after(moment):
        at(moment)
        work("train")
        rounds = [(row["model"], bool(row["ended_at"])) for row in page()["rounds"]]
        assert rounds == [("scs", True), ("generator", True)] * (len(rounds) // 2)
        return len(rounds) // 2

    assert rounds_after(due - timedelta(seconds=1)) == 0
    assert rounds_after(due + timedelta(days=3, hours=5)) == 1
    image = ana.images(project)[0]
    assert rounds_after(due + timedelta(days=4)) == 1
    ana.edit(image, change(ana.sheet(image).regions[0], status="rejected"))
    assert rounds_after(due + timedelta(days=4, hours=1)) == 1
    assert rounds_after(due + timedelta(days=5)) == 2


def test_it_is_on_by_default_and_can_be_turned_off(ana, project, work, page, at):
    other = ana.project("Other")
    for each in (project, other):
        ana.upload(each, scenes.yards(8))
    work("import")
    ana.put(f"/projects/{other['id']}/nightly", {"is_on": False})
    ana.client.patch(f"/api/projects/{project['id']}", json={"box_kind": "oriented"}).raise_for_status()
    at(now() + timedelta(hours=26))
    assert [row["model"] for row in page()["rounds"]] == ["scs", "ars-detr", "generator"]
    assert ana.get(f"/projects/{other['id']}/training")["rounds"] == []
    assert ana.client.put(f"/api/projects/{other['id']}/nightly", json={"zone": "../UTC"}).status_code == 422


@one_stack
def test_a_night_comes_once_on_the_days_that_the_clocks_change(installation, project, page, at):
    dues = []
    for day in (datetime(2031, 3, 29, 12, tzinfo=UTC), datetime(2031, 10, 25, 12, tzinfo=UTC)):
        with installation.db.write() as session:
            nightly.change(session, project["id"], Nightly(time="02:30", zone="Europe/Paris"), day)
        for _ in range(2):
            dues.append(page()["nightly"]["due_at"][5:16])
            at(datetime.fromisoformat(page()["nightly"]["due_at"]))
    assert dues == ["03-30T01:30", "03-31T00:30", "10-26T00:30", "10-27T01:30"]
