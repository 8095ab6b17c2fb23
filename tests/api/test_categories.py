"""Categories change while others work, and no box is lost."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rea.annotations import backlog
from rea.jobs.tables import JobKind
from tests.support import scenes
from tests.support.referee import box, change, inverse, new

on_sqlite = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


@pytest.fixture
def categories(project):
    return f"/api/projects/{project['id']}/categories"


@pytest.fixture
def merge(ana, categories):
    return lambda category, keeper: ana.client.post(f"{categories}/{category}/merge", json={"into": keeper})


def test_a_merge_takes_along_boxes_edits_on_their_way_undo_and_history(ana, ben, image, car, truck, merge):
    shown = ben.sheet(image)
    relabelled = ben.edit(image, change(shown.at(120, 380), category_id=truck))
    drawn = new("region", box=box(700, 60), category_id=truck)

    merge(truck, car).raise_for_status()
    ben.edit(image, drawn, change(shown.at(400, 300), status="accepted", category_id=truck))
    ben.edit(image, *inverse(relabelled))

    assert [region["category_id"] for region in ana.sheet(image).regions] == [car] * 5
    history = ana.get(f"/images/{image['id']}/regions/{drawn['id']}/history")
    assert history["first"]["category_id"] == history["edits"][0]["changes"][0]["after"]["category_id"] == car
    oldest = ana.get(f"/images/{image['id']}/edits")[-1]
    assert oldest["changes"][0]["after"] == {"category_id": car}


def test_no_box_is_lost_or_left_behind_when_a_merge_meets_edits(ana, ben, image, car, truck, merge):
    def act(number):
        drawn = new("region", box=box(30 + 60 * number, 40, 20, 20), category_id=truck)
        return merge(truck, car) if number == 5 else ben.send(image, drawn)

    with ThreadPoolExecutor(6) as pool:
        assert {reply.status_code for reply in pool.map(act, range(12))} == {200}
    assert [region["category_id"] for region in ana.sheet(image).regions] == [car] * (4 + 11)


def test_a_merged_category_is_complete_only_where_both_were(ana, image, car, truck, merge):
    accepted = [change(region, status="accepted") for region in ana.sheet(image).regions]
    marks = {"before": {"complete_category_ids": []}, "after": {"complete_category_ids": [car]}}
    ana.edit(image, *accepted, {"kind": "image", **marks})
    merge(truck, car).raise_for_status()
    assert ana.sheet(image).image["complete_category_ids"] == []


@on_sqlite
def test_after_a_merge_drafts_are_reworded_and_accepted_text_is_checked_again(
    ana, installation, project, image, car, truck, merge
):
    target = ana.sheet(image).at(400, 300)
    typed = new("expression", text="the truck", target_ids=[target["id"]])
    ana.edit(image, typed)
    assert ana.sheet(image)[typed]["flag"] is None

    merge(car, truck).raise_for_status()
    backlog.work_off(installation.db, project["id"])

    sheet = ana.sheet(image)
    assert "blue truck" in sheet.about(sheet.at(680, 390))[0]["text"]
    assert (sheet[typed]["text"], len(sheet[typed]["flag"]["region_ids"])) == ("the truck", 3)


def test_a_removed_category_comes_back_with_its_boxes_even_those_drawn_too_late(
    ana, ben, project, image, car, truck, categories, work
):
    target = ana.sheet(image).at(400, 300)
    typed = new("expression", text="the long one", target_ids=[target["id"]])
    ana.edit(image, typed)

    ana.client.delete(f"{categories}/{truck}").raise_for_status()
    late = new("region", box=box(700, 60), category_id=truck)
    ben.edit(image, late)
    work()

    sheet = ana.sheet(image)
    assert {region["category_id"] for region in sheet.regions} == {car}
    assert sheet[typed]["flag"]["needs_target"]
    assert not any("truck" in expression["text"] for expression in sheet.expressions)
    assert [one["id"] for one in ana.get(f"/projects/{project['id']}/removed-categories")] == [truck]

    assert ana.client.post(categories, json={"name": "Truck"}).json()["id"] == truck
    work(JobKind.RECHECK)
    sheet = ana.sheet(image)
    assert (sheet[target]["status"], sheet[late]["box"], sheet[typed]["flag"]) == (
        "accepted",
        box(700, 60),
        None,
    )


@on_sqlite
def test_changes_that_make_no_sense_are_refused_by_name(ana, car, truck, categories, merge):
    def patch(category, **body):
        return ana.client.patch(f"{categories}/{category}", json=body)

    assert "itself" in merge(car, car).json()["detail"]
    assert merge(car, ana.project("Other")["categories"][0]["id"]).status_code == 404
    assert "twice" in patch(car, attributes=[{"name": "type", "values": ["SUV", "suv"]}]).json()["detail"]
    patch(truck, is_landmark=True).raise_for_status()
    assert "landmark" in merge(car, truck).json()["detail"]
    ana.client.delete(f"{categories}/{truck}").raise_for_status()
    assert "Restore it" in patch(car, name="TRUCK").json()["detail"]
    assert patch(truck, colour="#ffffff").status_code == 404


@on_sqlite
def test_a_chain_of_merges_is_followed_and_frees_the_names(ana, image, car, truck, categories, merge):
    vehicle = ana.client.post(categories, json={"name": "vehicle"}).json()["id"]
    merge(truck, car).raise_for_status()
    merge(car, vehicle).raise_for_status()
    drawn = new("region", box=box(700, 60), category_id=truck)
    ana.edit(image, drawn)
    assert ana.sheet(image)[drawn]["category_id"] == vehicle
    assert ana.client.post(categories, json={"name": "truck"}).json()["id"] not in {car, truck, vehicle}


@on_sqlite
def test_labels_imported_under_a_merged_name_go_to_its_keeper(ana, project, car, truck, merge, work):
    merge(truck, car).raise_for_status()
    ana.upload(project, {"a.png": scenes.street(), "labels.json": scenes.street_labels()})
    work(JobKind.IMPORT)
    assert [region["category_id"] for region in ana.sheet(ana.images(project)[0]).regions] == [car] * 4
    assert len(ana.get(f"/projects/{project['id']}")["categories"]) == 1
