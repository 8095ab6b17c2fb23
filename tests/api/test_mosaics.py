"""On an image too large to take in at once, a sentence is unique within its window."""

import pytest

from rea.geometry.box import Box
from rea.jobs.tables import JobKind
from rea_worker import drafting
from tests.support import scenes
from tests.support.referee import box, change, new

pytestmark = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)

FIRST = {"left": 0, "top": 0, "right": 1700, "bottom": 300}
SECOND = FIRST | {"left": 1700, "right": 3400}


@pytest.fixture
def mosaic(ana, project, work, monkeypatch):
    """Five windows: a red car in each of the first two, and a blue one across their border."""
    cars = [(Box(800, 150, 64, 32), scenes.RED), (Box(2500, 150, 64, 32), scenes.RED)]
    picture = scenes.picture([*cars, (Box(1710, 60, 64, 32), scenes.BLUE)], size=(8500, 300))
    picture.paste("black", (3700, 0, 8500, 300))
    monkeypatch.setattr(drafting, "_TURN_SECONDS", 0.2)  # So that it goes on where a turn has ended.
    ana.upload(project, {"a.png": scenes.encoded(picture)})
    work()
    return ana.images(project)[0]


def test_each_window_is_drafted_and_checked_by_itself(ana, mosaic, car, work):
    sheet = ana.sheet(mosaic)
    left, right = sheet.at(800, 150), sheet.at(2500, 150)
    assert (len(sheet.regions), sheet.image["drafting"]) == (3, "done")
    assert [sheet.about(region)[0]["window"] for region in (left, right)] == [FIRST, SECOND]
    assert sheet.about(sheet.at(1710, 60)) == []  # No window shows all of it.

    same = [new("expression", text="the red car", target_ids=[region["id"]]) for region in (left, right)]
    ana.edit(mosaic, *same)
    ana.edit(mosaic, new("region", box=box(820, 200), category_id=car))
    work(JobKind.DESCRIBE)
    assert [(ana.sheet(mosaic)[p]["window"], ana.sheet(mosaic)[p]["flag"]) for p in same] == [
        (FIRST, None),
        (SECOND, None),
    ]

    [offer, *_] = ana.post(f"/images/{mosaic['id']}/wordings", {"target_ids": [sheet.at(1710, 60)["id"]]})
    assert offer["window"] == SECOND | {"left": 1678}

    ana.edit(mosaic, change(left, box=box(3000, 150)))
    assert "outside the window" in ana.sheet(mosaic)[same[0]]["flag"]["reason"]

    def refusal(**fields):
        return ana.send(mosaic, new("expression", text="the bus", target_ids=[], **fields)).json()["detail"]

    assert "must name its window" in refusal()
    assert "inside the image" in refusal(window=FIRST | {"bottom": 301})
