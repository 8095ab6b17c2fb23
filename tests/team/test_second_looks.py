from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from scipy.stats import binomtest
from sqlalchemy import select, update

from rea.annotations.tables import PairEntry
from rea.db.columns import now
from rea.geometry.box import Box
from rea.team.accuracy import Share
from rea.team.second_looks import picks_out
from rea.team.tables import SecondLook, Spot
from tests.support.referee import change
from tests.team.conftest import SENTENCES, accept_all, one_stack

LEFT, RIGHT = SENTENCES


@pytest.fixture
def everything(ana, base):
    ana.put(f"{base}/sampling", {"share": 1})


def answer(referee, base, look, meaning=None, finding="true", comment=""):
    """Clicks the car of the sentence `meaning`, by default the right one."""
    x, y = SENTENCES[meaning or look["text"]]
    form = {"clicks": [{"x": x + 15, "y": y}], "finding": finding, "comment": comment}
    return referee.client.put(f"/api{base}/second-looks/{look['id']}", json=form)


@pytest.mark.usefixtures("everything")
def test_a_blind_look_measures_the_error_rate_and_an_owner_settles_disagreements(ana, ben, join, base, add):
    cat, images = join("cat", "referee"), add(1, 2)
    for image in images:
        accept_all(ben, image)
    assert ben.post(f"{base}/second-looks") == [], "no one checks their own work"
    assert ana.get(f"{base}/quality")["error_rate"] is None

    looks = sorted(cat.post(f"{base}/second-looks", limit=10), key=lambda look: look["text"])
    sheets = [ana.sheet(image) for image in images]
    assert all(look.keys() == {"id", "text", "image", "window"} for look in looks)
    assert not [
        row for sheet in sheets for row in sheet.regions + sheet.expressions if row["id"] in str(looks)
    ]
    assert answer(ben, base, looks[0]).status_code == 409
    replies = [
        answer(cat, base, looks[0], RIGHT),
        answer(cat, base, looks[1], finding="false_detail", comment="It is a <b>van</b>"),
        answer(cat, base, looks[2]),
        answer(cat, base, looks[3]),
        answer(cat, base, looks[0]),  # A second try.
    ]
    assert [reply.json()["agrees"] for reply in replies] == [False, False, True, True, False]

    def errors():
        rate = ana.get(f"{base}/quality")["error_rate"]
        return rate["count"], rate["of"], ana.get(base)["progress"]["accepted_pairs"]

    assert errors() == (2, 4, 4)
    missed, false = ana.get(f"{base}/disagreements")
    assert (false["first_referee_name"], false["referee_name"]) == ("ben", "cat")
    assert false["comment"] == "It is a <b>van</b>"
    ana.put(f"{base}/disagreements/{missed['id']}", {"ruling": "wrong"})
    assert errors() == (2, 4, 3)
    ana.put(f"{base}/disagreements/{missed['id']}", {"ruling": "right"})
    assert errors() == (1, 4, 4)

    image = {"id": false["image_id"]}
    ana.edit(image, change(ana.sheet(image)[{"id": false["expression_id"]}], text="the van on the left"))
    ana.put(f"{base}/disagreements/{false['id']}", {"ruling": "wrong"})
    assert errors() == (1, 4, 4), "a mended pair is kept, and its error still counts"
    assert ana.get(f"{base}/disagreements") == []

    rows = {row["name"]: row for row in ana.get(f"{base}/agreement")}
    assert (rows["ben"]["agreed"]["rate"], rows["ben"]["wrong"], rows["ben"]["agreeing"]) == (0.5, 1, None)
    assert (rows["cat"]["agreeing"]["of"], rows["cat"]["overruled"], rows["cat"]["agreed"]) == (4, 1, None)


def test_the_set_share_is_dealt_out_once_and_idle_pairs_return(installation, ana, join, base, add):
    add(*range(12), status="accepted")
    with installation.db.read() as session:
        lots = sorted(session.scalars(select(PairEntry.lot)))
    ana.put(f"{base}/sampling", {"share": lots[9]})
    referees = [join(f"referee {number}", "referee") for number in range(4)]

    with ThreadPoolExecutor(4) as pool:
        dealt = list(pool.map(lambda referee: referee.post(f"{base}/second-looks"), referees))

    assert sum(map(len, dealt)) == ana.get(f"{base}/quality")["waiting"] == 9
    assert [referee.post(f"{base}/second-looks") for referee in referees] == dealt
    assert ana.post(f"{base}/second-looks") == []
    with installation.db.write() as session:
        session.execute(update(SecondLook).values(expires_at=now() - timedelta(seconds=1)))
    assert len(ana.post(f"{base}/second-looks", limit=10)) == 9


@one_stack
@pytest.mark.usefixtures("everything")
def test_work_sent_back_is_that_referees_in_that_time_and_no_other(ana, ben, project, base, add, work):
    before, during, shared = add(1, 2, 3)
    accept_all(ben, before)
    since = now()
    accept_all(ben, during)
    categories = [category["id"] for category in project["categories"]]
    marks = [
        {"complete_category_ids": ids}
        for ids in (ben.sheet(during).image["complete_category_ids"], categories)
    ]
    ben.edit(during, {"kind": "image", "before": marks[0], "after": marks[1]})
    assert ana.sheet(during).image["is_complete"]
    his, hers = ben.sheet(shared).expressions
    ben.edit(shared, change(his, status="rejected", text="his own words"))
    ana.edit(shared, change(hers, status="accepted"))
    for look in ana.post(f"{base}/second-looks", limit=10):
        answer(ana, base, look)
    stint = {"referee_id": ben.get("/me")["id"], "since": since.isoformat(), "until": "2999-01-01T00:00:00Z"}
    assert ana.get(f"{base}/send-back", **stint) == {"images": 2, "pairs": 3, "regions": 2}
    assert ana.client.post(f"/api{base}/send-back", json=stint | {"until": stint["since"]}).status_code == 422

    job = ana.post(f"{base}/send-back", stint)
    work("send_back")

    assert ana.get(f"/jobs/{job['id']}")["status"] == "done"
    sheets = [ana.sheet(image) for image in (before, during, shared)]
    assert [(sheet.image["open_pairs"], sheet.image["open_regions"]) for sheet in sheets] == [
        (0, 0),
        (2, 2),
        (1, 1),
    ]
    assert sheets[1].image["complete_category_ids"] == marks[0]["complete_category_ids"]
    assert (sheets[2][his]["text"], sheets[2][hers]["status"]) == ("his own words", "accepted")
    assert ana.post(f"{base}/queue", {"order": "images"}) == [during["id"], shared["id"]]
    assert ana.get(f"{base}/quality")["error_rate"]["of"] == 2, (
        "withdrawn verdicts no longer speak for the data"
    )


@pytest.mark.parametrize(("count", "of"), [(0, 1), (0, 50), (3, 40), (20, 400), (7, 7)])
def test_the_interval_is_wilsons(count, of):
    share = Share.measured(count, of)
    assert (share.low, share.high) == pytest.approx(
        tuple(binomtest(count, of).proportion_ci(method="wilson"))
    )


def test_clicks_must_be_on_every_target_and_on_nothing_else():
    turned, other = Box(100, 100, 100, 10, 45), Box(300, 100, 20, 20)
    on_turned, in_its_corner, on_other = Spot(130, 130), Spot(130, 70), Spot(312, 100)
    assert picks_out([on_turned], [turned])
    assert not picks_out([in_its_corner], [turned])
    assert picks_out([on_other, on_turned], [turned, other])
    assert not picks_out([on_turned, on_turned], [turned, other])
    assert not picks_out([on_turned, on_other], [turned])
    assert picks_out([], [])
    assert not picks_out([], [turned])
    assert not picks_out([on_turned], [])
