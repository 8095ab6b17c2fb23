from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from tests.support.referee import box, change, inverse, new


@pytest.fixture
def pair(ana, image):
    sheet = ana.sheet(image)
    return sheet.about(sheet.at(680, 390))[0]


def test_accepting_a_pair_accepts_its_target_and_nothing_else(ana, image, pair):
    recorded = ana.edit(image, change(pair, status="accepted"))

    sheet = ana.sheet(image)
    assert [region for region in sheet.regions if region["status"] == "accepted"] == [sheet.at(680, 390)]
    ana.edit(image, *inverse(recorded))
    assert {row["status"] for row in ana.sheet(image).regions + ana.sheet(image).expressions} == {"proposed"}


def test_rejecting_a_pair_leaves_its_box_and_accepting_a_box_leaves_its_sentence(ana, image, pair):
    truck = ana.sheet(image).at(400, 300)
    ana.edit(image, change(pair, status="rejected"), change(truck, status="accepted"))

    sheet = ana.sheet(image)
    assert sheet.at(680, 390)["status"] == "proposed"
    assert {expression["status"] for expression in sheet.about(truck)} == {"proposed"}


def test_a_stale_edit_is_refused_whole_and_shows_the_newer_text(ana, ben, image, pair):
    truck = ben.sheet(image).at(400, 300)
    ana.edit(image, change(pair, text="the car by the gate"))

    response = ben.send(image, change(truck, status="accepted"), change(pair, text="the last car"))

    assert response.status_code == 409
    assert response.json()["current"][0]["text"] == "the car by the gate"
    assert "ana" in response.json()["detail"]
    assert ben.sheet(image)[truck]["status"] == "proposed"


def test_edits_of_different_fields_do_not_conflict(ana, ben, image, truck):
    region = ana.sheet(image).at(120, 380)
    ana.edit(image, change(region, box=box(122, 380)))
    ben.edit(image, change(region, category_id=truck))
    assert {"box": box(122, 380), "category_id": truck}.items() <= ana.sheet(image)[region].items()


def test_an_edit_sent_again_is_applied_once(ana, image, car):
    drawn, edit_id = new("region", box=box(600, 100), category_id=car), uuid4()
    first = ana.send(image, drawn, edit_id=edit_id)
    ana.edit(image, change(ana.sheet(image)[drawn], box=box(610, 100)))

    again = ana.send(image, drawn, edit_id=edit_id)

    assert again.json()["edit"] == first.json()["edit"]
    assert ana.sheet(image)[drawn]["box"]["cx"] == 610
    assert [edit["author_name"] for edit in ana.get(f"/images/{image['id']}/edits")] == ["ana", "ana"]


def test_of_many_referees_changing_one_field_at_once_exactly_one_wins(ana, image, pair):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: ana.send(image, change(pair, text=f"wording {n}")), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7
    assert ana.sheet(image)[pair]["text"] == f"wording {[reply.status_code for reply in replies].index(200)}"


def test_drawing_can_be_undone_and_redone(ana, image, car):
    drawn = new("region", box=box(600, 100, angle=200), category_id=car)
    recorded = ana.edit(image, drawn)
    ana.edit(image, *inverse(recorded))
    assert len(ana.sheet(image).regions) == 4
    ana.edit(image, *recorded)
    assert ana.sheet(image)[drawn]["box"]["angle"] == 200


def test_undoing_a_correction_brings_back_the_outline_and_the_meaning(ana, image, pair):
    region = ana.sheet(image).at(680, 390)
    recorded = ana.edit(image, change(region, box=box(670, 390)), change(pair, text="my own words"))
    assert (ana.sheet(image)[region]["outline"], ana.sheet(image)[pair]["checked_by"]) == (None, None)

    ana.edit(image, *inverse(recorded))

    assert ana.sheet(image)[region]["outline"] == region["outline"] is not None
    assert ana.sheet(image)[pair]["checked_by"] == "meaning"


def test_a_merge_repoints_sentences_and_is_one_undoable_edit(ana, image, pair, car):
    keeper = new("region", box=box(681, 391), category_id=car)
    ana.edit(image, keeper)
    duplicate = next(region for region in ana.sheet(image).regions if [region["id"]] == pair["target_ids"])

    recorded = ana.edit(image, change(duplicate, status="rejected", merged_into=keeper["id"]))
    assert ana.sheet(image)[pair]["target_ids"] == [keeper["id"]]

    ana.edit(image, *inverse(recorded))
    assert ana.sheet(image)[pair]["target_ids"] == [duplicate["id"]]
    assert ana.sheet(image)[duplicate]["status"] == "proposed"


def test_merging_two_targets_of_one_sentence_flags_it_and_never_shortens_its_list(ana, image):
    first, second = ana.sheet(image).at(120, 380), ana.sheet(image).at(420, 120)
    both = new("expression", text="the two red cars", target_ids=[first["id"], second["id"]])
    ana.edit(image, both)

    ana.edit(image, change(ana.sheet(image)[second], status="rejected", merged_into=first["id"]))

    assert ana.sheet(image)[both]["target_ids"] == [first["id"], second["id"]]
    assert ana.sheet(image)[both]["flag"]["needs_target"]


def test_completeness_needs_every_verdict_and_a_new_category_reopens_it(ana, project, image, car, truck):
    mark = {
        "kind": "image",
        "before": {"complete_category_ids": []},
        "after": {"complete_category_ids": [car, truck]},
    }
    assert "4 boxes left" in ana.send(image, mark).json()["detail"]

    ana.edit(image, *(change(region, status="accepted") for region in ana.sheet(image).regions), mark)
    assert ana.sheet(image).image["is_complete"]

    ana.post(f"/projects/{project['id']}/categories", {"name": "bus"})
    [exported] = ana.export(project)["images"]
    assert (exported["complete"], exported["not_exhaustive_category_ids"]) == (False, [3])
    assert not ana.sheet(image).image["is_complete"]


def test_bad_edits_are_refused_with_their_cause(ana, image, pair, car):
    region, other = ana.sheet(image).at(120, 380), ana.sheet(image).at(420, 120)
    foreign = ana.project("Other")["categories"][0]["id"]
    circle = [
        change(a, status="rejected", merged_into=b["id"]) for a, b in ((region, other), (other, region))
    ]
    cases = {
        "outside the image": [change(region, box=box(5000, 10))],
        "greater than 0": [change(region, box=box(10, 10, w=0))],
        "no category": [change(region, category_id=foreign)],
        "less than 2147483648": [change(region, category_id=2**31)],
        "control characters": [change(pair, text="a\0b")],
        "at most 1000": [change(pair, text="a" * 1001)],
        "blank": [change(pair, text="  ")],
        "has no region": [change(pair, target_ids=[str(uuid4())])],
        "needs box": [new("region", category_id=car)],
        "same fields": [change(region, status="accepted") | {"before": {}}],
        "only once": [change(region, status="accepted")] * 2,
        "another that stands": circle,
    }
    for cause, changes in cases.items():
        response = ana.send(image, *changes)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), response.text
    assert ana.get(f"/images/{image['id']}/edits") == []


def test_a_regions_history_holds_its_own_changes_and_any_state_can_be_restored(ana, ben, image, truck, pair):
    region = ana.sheet(image).at(680, 390)
    ana.edit(
        image, change(region, box=box(670, 390)), change(ana.sheet(image).at(120, 380), status="accepted")
    )
    ana.edit(image, change(pair, text="my own words", target_ids=pair["target_ids"]))
    ben.edit(image, change(region, category_id=truck))

    history = ana.get(f"/images/{image['id']}/regions/{region['id']}/history")

    assert [
        (edit["author_name"], [one["after"] for one in edit["changes"]]) for edit in history["edits"]
    ] == [
        ("ben", [{"category_id": truck}]),
        ("ana", [{"box": box(670, 390)}]),
    ]
    ana.edit(image, change(ana.sheet(image)[region], **history["first"]))
    assert ana.sheet(image)[region] == region
    assert ana.client.get(f"/api/images/{image['id']}/regions/{uuid4()}/history").status_code == 404


def test_a_redaction_is_edited_like_anything_else_and_is_no_region(ana, image):
    def redact(*boxes):
        return {"kind": "image", "before": {"redactions": []}, "after": {"redactions": boxes}}

    before = ana.sheet(image)
    assert "outside the image" in ana.send(image, redact(box(900, 100))).json()["detail"]
    ana.edit(image, redact(box(680, 390)))
    after = ana.sheet(image)
    assert after.image["redactions"] == [box(680, 390)]
    assert (after.regions, after.expressions) == (before.regions, before.expressions)
