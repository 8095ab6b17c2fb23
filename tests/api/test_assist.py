from concurrent.futures import ThreadPoolExecutor

import pytest

from rea.errors import Unavailable
from rea.geometry.box import Box
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import box, change, inverse, new


@pytest.fixture
def ask(ana, work):
    """Sends a request that waits for the interactive worker, and is that worker meanwhile."""

    def ask(image, path, body):
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(ana.client.post, f"/api/images/{image['id']}/{path}", json=body)
            while not reply.done():
                work("segment", "similar", "locate")
        return reply.result()

    return ask


@pytest.fixture
def undrafted(ana, project, work):
    def undrafted(objects, size=(800, 500)):
        ana.upload(project, {"a.png": scenes.encoded(scenes.picture(objects, size), compress_level=1)})
        work("import")
        return ana.images(project)[0]

    return undrafted


def click(x, y, is_on=True):
    return {"x": x, "y": y, "is_on": is_on}


@one_stack
def test_a_click_boxes_a_small_car_across_tiles_of_a_large_frame_while_drafting_waits(undrafted, ask, car):
    image = undrafted([(Box(3072, 1024, 20, 14), scenes.RED)], (3840, 2160))
    found = ask(image, "segment", {"clicks": [click(3075, 1022)]}).json()
    assert (found["box"], found["category_id"]) == (pytest.approx(box(3072, 1024, 20, 14), abs=2), car)
    assert len(found["outline"][0]) >= 4
    assert ask(image, "segment", {"clicks": [click(5, 5)]}).json() is None


@one_stack
def test_a_click_boxes_an_object_that_is_larger_than_its_first_window(undrafted, ask):
    image = undrafted([(Box(700, 500, 460, 300), scenes.BLUE)], (1400, 1000))
    found = ask(image, "segment", {"clicks": [click(720, 480)]}).json()
    assert found["box"] == pytest.approx(box(700, 500, 460, 300), abs=6)


@one_stack
def test_clicks_add_and_cut_away_and_a_rough_box_snaps(undrafted, ask):
    image = undrafted([(Box(300, 200, 60, 30), scenes.RED), (Box(356, 200, 40, 30), scenes.RED)])

    def segment(rough, *clicks):
        return ask(image, "segment", {"box": rough, "clicks": clicks}).json()["box"]

    cab = segment(box(296, 203, 80, 46))
    both = segment(cab, click(300, 200), click(356, 200))
    assert (cab, both) == (
        pytest.approx(box(300, 200, 60, 30), abs=2),
        pytest.approx(box(323, 200, 106, 30), abs=2),
    )
    assert segment(both, click(300, 200), click(356, 200, False)) == pytest.approx(cab, abs=2)


@one_stack
def test_a_click_gives_an_angle_in_an_oriented_project(ana, work, ask):
    project = ana.project("Turned", box_kind="oriented")
    ana.upload(project, {"a.png": scenes.encoded(scenes.picture([(Box(300, 200, 70, 30, 30), scenes.RED)]))})
    work()
    found = ask(ana.images(project)[0], "segment", {"clicks": [click(305, 204)]}).json()
    assert found["box"] == pytest.approx(box(300, 200, 70, 30, 30), abs=2.5)


def test_an_outline_is_saved_with_its_box_and_undone_with_it(ana, project, undrafted, car):
    image, small, large = undrafted([]), [[[1, 1], [9, 1], [5, 9]]], [[[1, 1], [19, 1], [5, 19]]]
    ana.edit(image, drawn := new("region", box=box(5, 5, 8, 8), category_id=car, outline=small))
    saved = ana.edit(image, change(ana.sheet(image)[drawn], outline=large, box=box(10, 10, 18, 18)))
    assert ana.export(project)["annotations"][0]["segmentation"] == [[1, 1, 19, 1, 5, 19]]
    ana.edit(image, *inverse(saved))
    assert ana.sheet(image)[drawn]["outline"] == small
    assert ana.send(image, change(ana.sheet(image)[drawn], outline=[[[1, 1]]])).status_code == 422


def test_find_similar_drafts_the_look_alikes_that_lack_a_box(ana, undrafted, ask, work, car):
    reds = [Box(x, y, 50, 28) for x, y in ((100, 100), (300, 380), (520, 140), (700, 400))]
    image = undrafted([*((red, scenes.RED) for red in reds), (Box(400, 250, 50, 28), scenes.BLUE)])
    exemplar = {"box": box(100, 100, 50, 28), "category_id": car}
    ana.edit(
        image,
        new("region", **exemplar),
        new("region", box=box(700, 400, 50, 28), category_id=car, status="rejected"),
    )

    added = ask(image, "similar", exemplar).json()["region_ids"]
    work("describe")

    sheet = ana.sheet(image)
    assert {*added} == {sheet.at(300, 380)["id"], sheet.at(520, 140)["id"]}
    assert {sheet[{"id": key}]["status"] for key in added} == {"proposed"}
    assert "red car" in sheet.about(sheet.at(100, 100))[0]["text"]
    assert ask(image, "similar", exemplar).json() == {"region_ids": []}


@one_stack
def test_mistakes_and_a_missing_model_get_a_plain_error(undrafted, ask, models, monkeypatch):
    def unreachable(*_):
        raise Unavailable("Could not download the model.")

    image = undrafted(scenes.STREET)
    assert "outside the image" in ask(image, "segment", {"clicks": [click(900, 5)]}).json()["detail"]
    assert "a click on the object" in ask(image, "segment", {}).json()["detail"]
    assert "no category 99" in ask(image, "similar", {"box": box(9, 9), "category_id": 99}).json()["detail"]
    monkeypatch.setattr(models.segmenter, "prompted", unreachable)
    reply = ask(image, "segment", {"clicks": [click(120, 380)]})
    assert (reply.status_code, reply.json()["detail"]) == (503, "Could not download the model.")
