"""The model referee with no endpoint."""

from random import Random
from statistics import mean

import pytest

from tests.conftest import one_stack
from tests.support import scenes
from tests.support.referee import box, change, new

pytestmark = one_stack


@pytest.mark.parametrize(
    ("text", "reason", "fix"),
    [
        ("A red car on the right", "It says red, but its target looks blue.", "A blue car on the right"),
        ("the blue truck, parked", "It says truck, but its box is labelled car.", "the blue car, parked"),
    ],
)
def test_a_wrong_word_is_flagged_at_once_with_its_fix(ana, image, text, reason, fix):
    typed = new("expression", text=text, target_ids=[ana.sheet(image).at(680, 390)["id"]])
    ana.edit(image, typed)
    flagged = ana.sheet(image)[typed]
    assert (flagged["flag"]["reason"], flagged["flag"]["suggestion"]) == (reason, fix)

    ana.edit(image, change(flagged, text=fix))
    assert (ana.sheet(image)[typed]["flag"], ana.sheet(image)[typed]["checked_by"]) == (None, None)


def test_a_repeat_is_flagged_and_its_opposite_is_not(ana, image):
    sheet = ana.sheet(image)
    left, right = ([sheet.at(*place)["id"]] for place in ((120, 380), (680, 390)))
    first, again, opposite, misused = rows = [
        new("expression", text="the car left of the lorry", target_ids=left),
        new("expression", text="The car just to the left of the truck.", target_ids=left),
        new("expression", text="the car right of the lorry", target_ids=right),
        new("expression", text="the car left of the truck", target_ids=right),
    ]
    for row in rows[:3]:
        ana.edit(image, row)
    sheet = ana.sheet(image)
    assert (sheet[first]["flag"], sheet[opposite]["flag"]) == (None, None)
    assert sheet[again]["flag"]["reason"] == "It repeats “the car left of the lorry”."

    ana.edit(image, misused)
    assert ana.sheet(image)[misused]["flag"]["region_ids"] == left


def test_a_spoilt_sentence_is_offered_words_that_hold(ana, image, car, work):
    sheet = ana.sheet(image)
    pair = sheet.about(sheet.at(120, 380))[0]
    ana.edit(image, change(pair, status="accepted"))
    ana.edit(image, change(sheet.at(120, 380), box=box(420, 440)))
    work()
    spoilt = ana.sheet(image)[pair]
    assert spoilt["text"] == pair["text"]

    ana.edit(image, change(spoilt, text=spoilt["flag"]["suggestion"]))
    mended = ana.sheet(image)[pair]
    assert (mended["flag"], mended["checked_by"]) == (None, "meaning")


def test_predictions_of_one_object_merge_into_one_surer_candidate(ana, project, work):
    labels = scenes.street_labels()
    first = labels["annotations"][0] | {"score": 0.6}
    labels["annotations"] = [first, first | {"id": 2, "bbox": [89, 364, 64, 33], "score": 0.8}]
    labels["expressions"] = [
        {"image_id": 1, "text": text, "annotation_ids": [key]}
        for text, key in (
            ("the car on the left", 1),
            ("The car on the left side", 2),
            ("the car on the right", 1),
        )
    ]
    ana.upload(project, {"a.png": scenes.street(), "a.json": labels})
    work("import")

    sheet = ana.sheet(ana.images(project)[0])
    [kept] = [region for region in sheet.regions if region["status"] == "proposed"]
    assert kept["score"] == 0.86
    assert [e["text"] for e in sheet.about(kept)] == ["the car on the left", "the car on the right"]


def test_confidence_follows_verdicts_but_never_those_on_test_flights(ana, project, work):
    """Here referees reject what the detector is sure of, which no built-in guess would expect."""
    random = Random(0)

    def predictions(name, count):
        labels = scenes.street_labels(name)
        labels["annotations"] = [
            {
                "id": n,
                "image_id": 1,
                "category_id": 1,
                "bbox": [n % 15 * 50, n // 15 * 50, 30, 20],
                "score": score,
            }
            for n in range(count)
            if (score := random.choice((0.3, 0.95)))
        ]
        labels["expressions"] = [
            {"image_id": 1, "text": f"item {n}", "annotation_ids": [n]} for n in range(count)
        ]
        ana.upload(project, {name: scenes.street(seed=count), f"{name}.json": labels})
        work("import")
        return ana.sheet(ana.images(project)[-1])

    def judge(sheet):
        verdicts = (
            change(e, status="accepted" if (sheet.target(e)["score"] < 0.5) == (n % 10 > 0) else "rejected")
            for n, e in enumerate(sheet.expressions)
        )
        ana.edit(sheet.image, *verdicts)
        work("calibrate")

    waiting = predictions("new/a.png", 20)
    judge(predictions("test/a.png", 140))
    assert ana.get(f"/projects/{project['id']}")["calibrated_on"] == 0
    judge(old := predictions("old/a.png", 150))
    assert ana.get(f"/projects/{project['id']}")["calibrated_on"] == 150

    waiting = ana.sheet(waiting.image)
    by_score = {waiting.target(e)["score"]: e["confidence"] for e in waiting.expressions}
    confident = ana.get(f"/projects/{project['id']}/search/pairs", status="proposed", min_confidence=0.5)
    assert confident["total"] == sum(e["confidence"] >= 0.5 for e in waiting.expressions) > 0
    old = ana.sheet(old.image)
    accepted = {
        score: mean(e["status"] == "accepted" for e in old.expressions if old.target(e)["score"] == score)
        for score in (0.3, 0.95)
    }
    assert accepted[0.3] > 0.8 > 0.2 > accepted[0.95]
    assert by_score == pytest.approx(accepted, abs=0.05)


def test_the_queue_runs_from_either_end(ana, project, models, work):
    for seed, score in enumerate((0.9, 0.99, 0.8)):
        models.detector.score = score
        ana.upload(project, {f"{seed}.png": scenes.street(seed)})
        work()
    middle, sure, unsure = (image["id"] for image in ana.images(project))

    assert ana.get(f"/projects/{project['id']}/queue", order="confident") == [sure, middle, unsure]
    assert ana.get(f"/projects/{project['id']}/queue", order="doubtful") == [unsure, middle, sure]
