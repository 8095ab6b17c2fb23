"""Sentences are evaluated again on every edit."""

from uuid import UUID

import pytest

from rea.annotations.flags import recheck
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Expression, Source
from rea.language.meaning import Colour, Furthest, Landmark, Meaning, NearestLandmark, Side
from rea.terms import Origin, Status
from tests.conftest import one_stack
from tests.support.referee import box, change, inverse, new

WINDOW = (0, 0, 800, 500)


@pytest.fixture
def accepted(installation, ana, image):
    """Gives an accepted sentence with a chosen meaning, whatever the composer would have said."""

    def accepted(text, meaning, target):
        with installation.db.write() as session:
            sheet = Sheet.load(session, image["id"], lock=True)
            [target_id] = [key for key in sheet.regions if str(key) == target["id"]]
            row = Expression(text=text, target_ids=[target_id], source=Source(text, None, meaning))
            row.status, row.origin, row.made_by = Status.PROPOSED, Origin.MODEL, "composer"
            sheet.add(row)
            recheck(sheet)
        pair = ana.sheet(image)[{"id": str(row.id)}]
        assert pair["flag"] is None
        ana.edit(image, change(pair, status="accepted"))
        return pair

    return accepted


@pytest.fixture
def leftmost(ana, image, car, accepted):
    return accepted(
        "the leftmost car", Meaning(WINDOW, car, order=Furthest(Side.LEFT)), ana.sheet(image).at(120, 380)
    )


def texts(export):
    return [expression["text"] for expression in export["expressions"]]


def test_a_car_further_left_flags_the_sentence_at_once_and_undo_clears_it(ana, image, car, leftmost):
    rival = new("region", box=box(40, 100), category_id=car)

    saved = ana.send(image, rival).json()

    [flagged] = [expression for expression in saved["expressions"] if expression["id"] == leftmost["id"]]
    assert (flagged["text"], flagged["status"]) == ("the leftmost car", "accepted")
    assert flagged["flag"]["region_ids"] == [rival["id"]]
    ana.edit(image, *inverse(saved["edit"]["changes"]))
    assert ana.sheet(image)[leftmost]["flag"] is None


@one_stack
def test_flagged_work_is_left_out_and_counted_until_a_person_confirms_it(
    ana, project, image, car, leftmost, work
):
    ana.edit(image, new("region", box=box(40, 100), category_id=car))
    work()
    assert texts(ana.export(project)) == []
    assert ana.get(f"/projects/{project['id']}/export/summary")["flagged_expressions_left_out"] == 1
    assert ana.images(project, show="flagged") != []

    flagged = ana.sheet(image)[leftmost]
    ana.edit(image, change(flagged, confirmed=flagged["flag"]["objections"]))
    assert texts(ana.export(project)) == ["the leftmost car"]

    ana.edit(image, new("region", box=box(40, 200), category_id=car))
    assert texts(ana.export(project)) == []


@one_stack
def test_a_lost_target_cannot_be_confirmed_away(ana, project, image, leftmost):
    ana.edit(image, change(ana.sheet(image).at(120, 380), status="rejected"))
    flagged = ana.sheet(image)[leftmost]
    ana.edit(image, change(flagged, confirmed=flagged["flag"]["objections"]))
    assert ana.sheet(image)[leftmost]["flag"]["needs_target"]
    assert "the leftmost car" not in texts(ana.export(project, include_proposed=True))


@one_stack
def test_a_moved_box_has_no_colour_until_it_is_measured_again(ana, image, car, accepted, work):
    target = ana.sheet(image).at(680, 390)
    pair = accepted("the blue car", Meaning(WINDOW, car, Colour.BLUE), target)

    ana.edit(image, change(target, box=box(682, 390)))
    assert ana.sheet(image)[pair]["flag"]["is_provisional"]
    work()
    assert ana.sheet(image)[pair]["flag"] is None

    ana.edit(image, change(ana.sheet(image)[target], box=box(680, 200)))
    work()
    assert ana.sheet(image)[pair]["flag"]["reason"] == "It is no longer true of its target."


@one_stack
def test_a_landmark_follows_a_merge_and_is_not_accepted_with_the_pair(ana, image, car, truck, accepted):
    landmark = ana.sheet(image).at(400, 300)
    order = NearestLandmark(Landmark(UUID(landmark["id"]), Meaning(WINDOW, truck)))
    pair = accepted(
        "the car nearest the truck", Meaning(WINDOW, car, order=order), ana.sheet(image).at(420, 120)
    )
    assert ana.sheet(image)[landmark]["status"] == "proposed"

    keeper = new("region", box=box(402, 301, 120, 44), category_id=truck)
    ana.edit(image, keeper)
    assert "landmark" in ana.sheet(image)[pair]["flag"]["reason"]

    ana.edit(image, change(landmark, status="rejected", merged_into=keeper["id"]))
    assert ana.sheet(image)[pair]["flag"] is None
