from collections import Counter
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from rea.images.conditions import Conditions, View
from rea.images.tables import Drafting, Image
from rea.statistics import pace, service
from rea.statistics.tally import Picture, tally
from tests.support.referee import box, change, new
from tests.team.conftest import accept_all, one_stack

NOON = datetime(2027, 1, 8, 12, tzinfo=UTC)


def counts(bars):
    return {bar["label"]: bar["count"] for bar in bars if bar["count"]}


def test_charts_follow_the_work_and_each_bar_opens_just_what_it_counts(ana, project, base, add):
    first, second, _ = add(1, 2, 3)
    assert ana.get(f"{base}/statistics")["charts"]["pairs"] == 0
    accept_all(ana, first)
    accept_all(ana, second)
    assert ana.get(f"{base}/statistics")["charts"]["pairs"] == 4
    truck = new("region", category_id=project["categories"][1]["id"], box=box(400, 0, 64, 64))
    left, right = sorted(ana.sheet(second).expressions, key=lambda pair: pair["text"])
    ana.edit(second, truck, change(left, text="The RED car, the red one"), change(right, status="rejected"))
    [flight] = ana.get(f"{base}/conditions")
    ana.client.patch(f"/api{base}/conditions/{flight['id']}", json={"light": "Night", "altitude": 60})

    statistics = ana.get(f"{base}/statistics", zone="Asia/Kathmandu")

    charts = statistics["charts"]
    assert [charts[name] for name in ("images", "objects", "described", "pairs")] == [3, 5, 3, 3]
    assert charts["mean_words"] == pytest.approx((5 + 5 + 6) / 3)
    assert counts(charts["targets"]) == {"0": 1, "1": 1, "2": 1}
    assert counts(charts["size"]) == {"24\N{EN DASH}32": 4, "64\N{EN DASH}96": 1}
    assert counts(charts["rivals"]) == {"0": 1, "1": 4}
    assert counts(charts["words"]) == {"car": 3, "left": 1, "one": 1, "red": 1, "right": 1}
    assert [(bar["label"], bar["count"], bar["described"]) for bar in charts["category"]] == [
        ("car", 4, 3),
        ("truck", 1, 0),
    ]
    assert (counts(charts["light"]), counts(charts["weather"])) == ({"night": 3}, {"not known": 3})
    assert charts["position"][0][-1]["count"] == 1
    assert sum(counts(statistics["days"]).values()) == 3

    def found(kind, **search):
        return ana.get(f"{base}/search/{kind}", **search)["total"]

    charts["position"] = [*row for row in charts["position"]]
    for bar in [*bars for bars in (*charts.values(), statistics["days"]) if isinstance(bars, list)]:
        if bar["count"]:
            assert found(**bar["search"]) == bar["count"], bar
        if bar["described"]:
            assert found(**bar["search"], described=True) == bar["described"], bar


@one_stack
def test_counting_that_is_cut_short_says_so_and_goes_on(installation, monkeypatch, project, add):
    add(1, 2, 3, status="accepted")
    monkeypatch.setattr(service, "_BATCH", 2)
    assert [service.catch_up(installation.db, project["id"], seconds=0) for _ in range(3)] == [1, 0, 0]
    with installation.db.read() as session:
        assert service.total(session, project["id"])["all:pairs"] == 6


@one_stack
def test_a_flights_correction_outlives_drafting_and_can_be_lifted(installation, ben, base, add):
    add(1, 2)
    images = add(3, flight="south")
    north, _ = ben.get(f"{base}/conditions")

    def correct(**form):
        ben.client.patch(f"/api{base}/conditions/{north['id']}", json=form).raise_for_status()
        return [(image["conditions"], image["altitude"]) for image in ben.get(f"{base}/images")["images"]]

    correct(weather="fog", view="top_down", altitude=80)
    with installation.db.write() as session:
        for image in images:
            row = session.get(Image, image["id"])
            row.drafted_conditions, row.drafting = (
                Conditions(View.OBLIQUE, "park", "day", "sunny"),
                Drafting.DONE,
            )

    drafted = {"view": "oblique", "scene": "park", "light": "day", "weather": "sunny"}
    corrected = drafted | {"view": "top_down", "weather": "fog", "light": "dusk"}
    assert correct(light="dusk") == [(corrected, 80), (corrected, 80), (drafted, None)]
    assert correct(weather=None, altitude=None)[0] == (corrected | {"weather": "sunny"}, None)
    assert sorted(ben.get(f"{base}/conditions")[0]["corrected"]) == ["light", "view"]


def test_the_pace_is_one_referees_without_breaks():
    def stint(referee, start, count, seconds):
        return [(referee, NOON + timedelta(hours=start, seconds=seconds * n)) for n in range(count)]

    assert pace.pace(stint("ana", 0, 30, 4) + stint("ana", 5, 30, 4) + stint("ben", 0, 30, 4)) == 900
    assert pace.pace(stint("ana", 0, 3, 4)) is None
    assert pace.pace(stint("ana", 0, 500, 0.0001)) is None, "one bulk edit says nothing of speed"


def test_days_are_those_of_the_readers_time_zone():
    moments = [datetime(2027, 1, 7, 18, minute, tzinfo=UTC) for minute in (14, 15)]
    total = Counter(tally(Picture(1, 1, None, None, [], [], moments)))
    *_, yesterday, today = pace.days(total, date(2027, 1, 8), ZoneInfo("Asia/Kathmandu"))
    assert (yesterday.count, today.count) == (1, 1)


@one_stack
def test_a_zone_is_taken_as_browsers_name_it_and_nonsense_is_refused(ana, base):
    statuses = {"Asia/Calcutta": 200, "Europe": 422, "../etc": 422, "": 422, "a\0": 422, "x" * 300: 422}
    for zone, status in statuses.items():
        assert ana.client.get(f"/api{base}/statistics", params={"zone": zone}).status_code == status, zone
