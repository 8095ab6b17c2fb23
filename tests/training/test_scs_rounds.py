import json
from dataclasses import replace
from random import Random

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from rea.annotations.tables import Expression
from rea.cli.main import app
from rea.geometry.box import Box
from rea.geometry.overlap import overlaps
from rea_worker import beginning
from rea_worker.models.scs import design
from rea_worker.training import prompter, scs
from tests.conftest import one_stack
from tests.support import scenes

pytestmark = one_stack

TEXTS = "the leftmost car", "the rightmost car", "the truck"


def parked(seed):
    """Each text's box."""
    random = Random(seed)
    *cars, truck = [
        Box(x + random.randint(-6, 6), random.randint(25, 100), 28, 20)
        for x in random.sample((25, 80, 135), 3)
    ]
    return [*sorted(cars, key=lambda box: box.cx), truck]


def drawn(seed):
    painted = zip(parked(seed), (scenes.RED, scenes.RED, scenes.BLUE), strict=True)
    return scenes.encoded(scenes.picture([*painted], (160, 128), seed))


def fits(found, box):
    return bool(overlaps([Box(**found["box"])], [box], 0.5))


@pytest.fixture
def add_pairs(ana, project, work, monkeypatch):
    monkeypatch.setattr(design, "SMALL", replace(design.SMALL, width=32, hidden=32, encoder_layers=1))
    monkeypatch.setattr(prompter, "batch_pixels", lambda _device: 2 * 128**2)
    monkeypatch.setattr(beginning, "_DETECTORS_SHARE", 0.4)
    monkeypatch.setattr(scs, "monotonic", lambda: 0)  # So that it reads an image at every step.
    monkeypatch.setattr(scs, "_MOST_ACCEPTED", 50)

    def add_pairs(count, *, complete=True):
        rows = [(3 * seed + n, seed, n, box) for seed in range(count) for n, box in enumerate(parked(seed))]
        labels = {
            "categories": scenes.street_labels()["categories"],
            "images": [
                {"id": seed, "file_name": f"{seed}.png", "complete": complete} for seed in range(count)
            ],
            "annotations": [
                {
                    "id": key,
                    "image_id": seed,
                    "category_id": 1 + (n == 2),
                    "bbox": [*box.bounds[:2], box.w, box.h],
                }
                for key, seed, n, box in rows
            ],
            "expressions": [
                {"image_id": seed, "text": TEXTS[n], "annotation_ids": [key]} for key, seed, n, _ in rows
            ],
        }
        ana.upload(project, {f"{seed}.png": drawn(seed) for seed in range(count)} | {"labels.json": labels})
        work("import")

    return add_pairs


def test_untrained_it_says_what_it_needs_and_pairs_alone_are_enough(ana, project, add_pairs, page, train):
    add_pairs(3, complete=False)
    refusal = ana.client.post(f"/api/images/{ana.images(project)[0]['id']}/locate", json={"texts": ["a car"]})
    assert (
        refusal.status_code,
        "mark 3 more images complete (or accept a pair on each)" in refusal.text,
    ) == (409, True)

    add_pairs(9, complete=False)
    assert [*page()["shortages"]] == ["generator", "ars-detr"]
    assert train(4, model="scs")["locating"]["sentences"] == 9


def test_it_learns_drawn_scenes_and_then_finds_places_and_judges_sentences(
    ana, project, add_pairs, page, train, work, installation, ask, tmp_path
):
    add_pairs(12)
    ana.upload(
        project, {"new/a.png": drawn(99), "new/list.csv": b"image;sentence\r\na.png;the rightmost car\r\n"}
    )
    work()
    [image], boxes = ana.images(project, show="incomplete"), parked(99)
    assert page()["unplaced_sentences"] == 1

    trained = train(320, model="scs")
    work()
    assert trained["verdict"].startswith("Promoted: P@0.5"), trained["verdict"]
    sheet = ana.sheet(image)
    assert {region["made_by"] for region in sheet.regions} == {
        "stand-in"
    }  # SCS is no rival of the detectors.

    # Three sentences about one image give three boxes, each snapped to its region.
    answers = ask(image, "locate", {"texts": TEXTS}).json()
    best = [answer["suggestions"][0] for answer in answers]
    regions = {region["id"]: region for region in sheet.regions}
    assert [fits(one, box) for one, box in zip(best, boxes, strict=True)] == [True] * 3
    assert [one["box"] for one in best] == [regions[one["region_id"]]["box"] for one in best]

    [placed] = [one for one in sheet.expressions if one["origin"] == "import"]
    assert (placed["status"], placed["target_ids"], page()["unplaced_sentences"]) == (
        "proposed",
        [best[1]["region_id"]],
        0,
    )

    def agreement(text):
        work()
        with installation.db.read() as session:
            query = select(Expression.evidence).where(
                Expression.image_id == image["id"], Expression.origin == "import", Expression.text == text
            )
            return session.scalars(query).one().get("scs_agreement")

    left, top, _, _ = boxes[2].bounds
    wrong = {
        "categories": [{"id": 2, "name": "truck"}],
        "images": [{"id": 1, "file_name": "new/a.png", "complete": False}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 2, "bbox": [left, top, 28, 20]}],
        "expressions": [
            {"image_id": 1, "text": "the leftmost car", "annotation_ids": [1], "status": "proposed"}
        ],
    }
    ana.upload(project, {"wrong.json": wrong})
    assert agreement("the leftmost car") < 0 < agreement(placed["text"])
    ana.put(f"/projects/{project['id']}/model", {"round_id": None, "model": "scs"})
    assert agreement("the leftmost car") is None

    (file := tmp_path / "other.png").write_bytes(drawn(98))
    printed = (
        CliRunner().invoke(app, ["locate", project["name"], str(file), *TEXTS], catch_exceptions=False).stdout
    )
    lines = [json.loads(line) for line in printed.splitlines()]
    assert [(*line, line["text"]) for line in lines] == [("text", "bbox", "score", text) for text in TEXTS]
    assert [line["bbox"] for line in lines] == [
        pytest.approx([*b.bounds[:2], b.w, b.h], abs=6) for b in parked(98)
    ]
