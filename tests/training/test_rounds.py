import io
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile

import pytest

from rea.jobs.runner import Run
from rea.manifests.manifest import Manifest
from rea.training.snapshot import read
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import box, change

ENOUGH = 130  # Steps


@pytest.fixture
def add(ana, project, work):
    def add(files):
        ana.upload(project, files)
        work("import")

    return add


@pytest.fixture
def blind_stock(models):
    models.detector.score = 0.1


def snapshot_of(ana, trained, folder):
    with ZipFile(
        io.BytesIO(ana.client.get(f"/api/projects/1/rounds/{trained['id']}/download").content)
    ) as archive:
        assert sorted(archive.namelist()) == ["model.safetensors", "round.json", "snapshot.jsonl.zst"]
        return asdict(read(Manifest(Path(archive.extract("snapshot.jsonl.zst", folder))), "generator"))


@one_stack
def test_too_little_data_says_how_much_more_is_needed(ana, project, add, page):
    add(scenes.yards(2) | scenes.yards(9, "test", first_seed=10))
    refusal = ana.client.post(f"/api/projects/{project['id']}/rounds", json={})
    assert refusal.status_code == 409
    assert "mark 4 more images complete and accept 4 more boxes" in refusal.json()["detail"]
    assert page()["shortages"]["generator"] == refusal.json()["detail"]


@one_stack
def test_a_better_model_takes_over_the_untouched_drafts_and_can_be_rolled_back(
    ana, project, add, train, page, work, car, truck
):
    """The stock detector calls everything here a car."""
    new = scenes.yards(1, "new", first_seed=99)
    add(scenes.yards(12) | {"new/099.png": new["new/099.png"]})
    work()
    [image] = ana.images(project, show="incomplete")
    kept = ana.sheet(image).regions[0]
    ana.edit(image, change(kept, status="accepted"))

    first = train(ENOUGH)
    work()

    assert first["verdict"].startswith("Promoted"), first["verdict"]
    assert first["scores"]["f1"] > 0.85 > 0.7 > first["rival_scores"]["f1"]
    assert first["losses"][-1]["loss"] < 0.7 * first["losses"][0]["loss"]
    sheet = ana.sheet(image)
    drafts = [region for region in sheet.regions if region["status"] == "proposed"]
    assert sheet[kept] == kept | {"status": "accepted"}
    assert {(r["made_by"], r["category_id"]) for r in drafts} == {
        (first["name"], car),
        (first["name"], truck),
    }

    ana.edit(image, change(drafts[0], status="accepted"), change(drafts[1], status="accepted", box=box(9, 9)))
    assert page()["acceptance"] == [
        {"round_number": 0, "judged": 1, "unchanged": 1},
        {"round_number": 1, "judged": 2, "unchanged": 1},
    ]
    ana.put(f"/projects/{project['id']}/model", {"round_id": first["replaced_id"]})
    work()
    assert {r["made_by"] for r in ana.sheet(image).regions if r["status"] == "proposed"} == {"stand-in"}


@one_stack
def test_later_rounds_start_from_the_last_and_are_told_when_they_stop_helping(add, train, page, blind_stock):
    add(scenes.yards(12))
    first = train(2 * ENOUGH)
    assert not page()["has_settled"]
    second, _ = train(6), train(6)

    assert (second["rival"], second["rival_scores"]["f1"]) == (first["name"], first["scores"]["f1"])
    assert second["losses"][0]["loss"] < 0.7 * first["losses"][0]["loss"]
    assert [row["is_in_use"] for row in page()["rounds"]] == [False, False, True]
    assert page()["has_settled"]


@one_stack
def test_a_round_on_shuffled_labels_is_not_promoted_though_it_beats_the_stock_models(add, train, blind_stock):
    add(scenes.yards(40, shuffled=True))
    trained = train(ENOUGH)
    assert trained["scores"]["f1"] > 0.2 > trained["rival_scores"]["f1"]
    assert not trained["is_in_use"]
    assert "no better than guesses" in trained["verdict"]


@one_stack
def test_a_round_that_is_no_better_than_the_stock_models_is_not_promoted_but_can_be(
    ana, project, add, train, page
):
    add(scenes.yards(8))
    trained = train(4)
    assert trained["verdict"].startswith("Not promoted: F1")
    other = ana.project("Other")
    assert (
        ana.client.put(f"/api/projects/{other['id']}/model", json={"round_id": trained["id"]}).status_code
        == 404
    )
    ana.put(f"/projects/{project['id']}/model", {"round_id": trained["id"]})
    assert page()["rounds"][0]["is_in_use"]


def test_a_snapshot_keeps_to_the_splits_and_to_what_referees_have_said(
    ana, project, add, train, work, tmp_path
):
    add(scenes.yards(6) | scenes.yards(3, "val", first_seed=10) | scenes.yards(3, "test", first_seed=20))
    add({"yard/open.png": scenes.street()})
    work()
    images = {image["id"]: image for image in ana.images(project)}
    [unfinished] = ana.images(project, show="incomplete")
    right, wrong, duplicate, _unjudged = ana.sheet(unfinished).regions
    merge = change(duplicate, status="rejected", merged_into=right["id"])
    ana.edit(unfinished, change(right, status="accepted"), change(wrong, status="rejected"), merge)

    snapshot = snapshot_of(ana, train(4), tmp_path)

    flights = {
        side: [images[e["image_id"]]["flight"]["name"] for e in snapshot[side]] for side in ("train", "val")
    }
    assert flights == {"train": ["yard"] * 7, "val": ["val"] * 3}
    [partial] = [example for example in snapshot["train"] if example["image_id"] == unfinished["id"]]
    boxes = [[label["box"] for label in partial[kind]] for kind in ("objects", "negatives")]
    assert (partial["complete"], boxes) == (set(), [[right["box"]], [wrong["box"]]])


@one_stack
def test_a_cancelled_round_stops_and_a_retry_goes_on_from_its_checkpoint(
    ana, project, add, work, page, monkeypatch
):
    add(scenes.yards(8))
    report, heard = Run.report, []

    def cancel_midway(run, message, done=None, total=None):
        if message.startswith(("Training", "Tuning")):
            heard.append(done)
            if done > 30 and not any(earlier > 30 for earlier in heard[:-1]):
                assert ana.client.post(f"/api/projects/{project['id']}/rounds", json={}).status_code == 409
                ana.post(f"/jobs/{run.job.id}/cancel")
        report(run, message, done, total)

    monkeypatch.setattr(Run, "report", cancel_midway)
    ana.post(f"/projects/{project['id']}/rounds", {"minutes": 1})
    work("train")
    assert (page()["rounds"][0]["ended_at"], max(heard) < 40) == (None, True)

    before = len(heard)
    ana.post(f"/jobs/{ana.get(f'/projects/{project["id"]}/jobs')[0]['id']}/retry")
    work("train")

    [resumed] = page()["rounds"]
    seconds = [point["seconds"] for point in resumed["losses"]]
    assert resumed["ended_at"]
    assert min(heard[before:]) > 20
    assert seconds == sorted(set(seconds))


@one_stack
def test_a_category_without_examples_is_left_to_the_stock_models(ana, project, add, train, work, car, truck):
    files = scenes.yards(12)
    files["yard/labels.json"]["annotations"] = [
        row for row in files["yard/labels.json"]["annotations"] if row["category_id"] == 1
    ]
    add(files | {"new/a.png": scenes.street()})
    trained = train(4)
    ana.put(f"/projects/{project['id']}/model", {"round_id": trained["id"]})
    work()
    found = ana.sheet(ana.images(project, show="incomplete")[0]).regions
    assert [(r["category_id"], r["made_by"]) for r in found if r["made_by"] == "stand-in"] == [
        (truck, "stand-in")
    ]
