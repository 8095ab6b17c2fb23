import re
from dataclasses import asdict, replace
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from rea.geometry.box import Box
from tests.support import scenes
from tests.support.endpoint import CARS, SIZE, car_park, place_of, sentence_about
from tests.support.referee import change, inverse, new

one_stack = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


def test_drafts_are_rewritten_checked_blind_and_counted(admin, project, endpoint, add):
    sheet = admin.sheet(add())

    written = [expression for expression in sheet.expressions if expression["made_by"] == "seer"]
    assert len(written) >= 9  # The endpoint writes only for sentences that have one target.
    for expression in written:
        assert expression["text"] == sentence_about(place_of(sheet.target(expression)))
        assert (expression["status"], expression["checked_by"], expression["prompt_version"]) == (
            "proposed",
            "reader",
            1,
        )
    assert endpoint.steps == ["expand", "describe", "check"]
    assert "Measured" not in endpoint.calls[-1].text
    assert sheet.image["objects_text"] == "Cars <b>stand</b> about."
    admin.edit(sheet.image, *(change(expression, status="accepted") for expression in written[:2]))
    usage, spent = admin.get(f"/projects/{project['id']}/usage"), sum(call.tokens for call in endpoint.calls)
    assert (usage["tokens"], usage["tokens_per_accepted_pair"]) == (spent, spent // 2)


@one_stack
def test_a_crowded_image_whose_every_sentence_fails_stays_within_the_budget(admin, endpoint, add):
    describe = endpoint.describe

    def vague(call):
        text = "the car that is parked at an angle somewhere in the {} yard" + " here" * len(endpoint.calls)
        return {
            "sentences": [s | {"text": text.format("x" * s["item"])} for s in describe(call)["sentences"]]
        }

    endpoint.describe = vague
    sheet = admin.sheet(add(count=60))

    assert endpoint.steps == ["expand", "describe", "check", "describe", "check"]
    assert sum(call.tokens for call in endpoint.calls) <= 15_000
    assert sheet.authors == {"composer": 12}


@one_stack
def test_a_failed_sentence_is_rewritten_against_the_rival_that_was_picked(admin, endpoint, add):
    describe = endpoint.describe

    def first_is_of_the_second(call):
        reply = describe(call)
        if "will not do" not in call.text:
            reply["sentences"][0]["text"] = f"the shiny car by the {call.cars[2]}"
        return reply

    endpoint.describe = first_is_of_the_second
    sheet = admin.sheet(add())

    first, again = (call for call in endpoint.calls if call.step == "describe")
    assert again.cars == {1: first.cars[1], 2: first.cars[2]}
    assert "Tell it apart from object 2." in again.text
    assert sentence_about(first.cars[1]) in [expression["text"] for expression in sheet.expressions]


@one_stack
def test_a_reader_that_guesses_replaces_nothing(admin, endpoint, add):
    random, check = Random(0), endpoint.check

    def lucky_but_for_the_controls(call):
        controls = re.findall(r"Sentence (\d+): .*numbered frame", call.text)
        return {
            "answers": [
                answer | {"objects": [random.randint(1, 14)]}
                if str(answer["sentence"]) in controls
                else answer
                for answer in check(call)["answers"]
            ]
        }

    endpoint.check = lucky_but_for_the_controls
    assert admin.sheet(add()).authors == {"composer": 12}
    assert endpoint.steps == ["expand", "describe", "check"]


def test_drafting_again_and_the_same_images_elsewhere_cost_nothing(admin, project, endpoint, add, work):
    before = admin.sheet(image := add())
    admin.post(f"/projects/{project['id']}/drafts")
    work()
    assert admin.sheet(image).expressions == before.expressions

    project["id"] = admin.project("Again", ["car"])["id"]
    assert admin.sheet(add()).authors == before.authors
    assert len(endpoint.calls) == 3


def test_typed_text_is_flagged_with_a_fix_and_never_changed(admin, project, endpoint, add, work):
    sheet = admin.sheet(image := add())
    pair, other = [expression for expression in sheet.expressions if expression["made_by"] == "seer"][:2]
    typed = f"a car near the {place_of(sheet.target(other))}"
    admin.edit(image, change(pair, text=typed, status="accepted"))
    assert admin.sheet(image)[pair]["checked_by"] is None
    work()

    checked = admin.sheet(image)[pair]
    assert (checked["text"], checked["status"]) == (typed, "accepted")
    assert "picked another object" in checked["flag"]["reason"]
    assert checked["flag"]["region_ids"] == other["target_ids"]
    assert checked["flag"]["suggestion"] == pair["text"]
    assert admin.export(project)["expressions"] == []

    admin.edit(image, change(checked, confirmed=checked["flag"]["objections"]))
    assert [expression["text"] for expression in admin.export(project)["expressions"]] == [typed]


@one_stack
def test_a_new_rival_has_sentences_read_again_and_a_verdict_does_not(admin, project, endpoint, add, work):
    sheet = admin.sheet(image := add())
    pair = next(expression for expression in sheet.expressions if expression["made_by"] == "seer")
    admin.edit(image, change(pair, status="accepted"))
    work()
    assert len(endpoint.calls) == 3

    twin = sheet.target(pair)["box"] | {"cx": sheet.target(pair)["box"]["cx"] + 24, "w": 40}
    admin.edit(image, new("region", category_id=project["categories"][0]["id"], box=twin))
    assert admin.sheet(image)[pair]["checked_by"] is None
    work()
    assert "picked another object too" in admin.sheet(image)[pair]["flag"]["reason"]


def test_corrections_guidelines_and_corrected_texts_reach_the_prompts(admin, project, endpoint, add, work):
    sheet = admin.sheet(image := add())
    pair = next(expression for expression in sheet.expressions if expression["made_by"] == "seer")
    better = f"the saloon car by the {place_of(sheet.target(pair))}"
    scene = {"kind": "image", "before": {"scene_text": "A grey yard."}, "after": {"scene_text": "A quay."}}
    admin.edit(image, change(pair, text=better, status="accepted"), scene)
    work()
    address = f"/projects/{project['id']}/prompts"
    prompts = admin.get(address)[0]["prompts"] | {"guidelines": "Say saloon."}
    assert admin.post(address, {"prompts": prompts, "based_on": 1})["version"] == 2
    stale = admin.client.post(f"/api{address}", json={"prompts": prompts | {"scene": "?"}, "based_on": 1})
    assert stale.status_code == 409

    describe = endpoint.describe
    endpoint.describe = lambda call: {
        "sentences": [
            s | {"text": s["text"].replace("car", "saloon car")} for s in describe(call)["sentences"]
        ]
    }
    admin.post(f"/projects/{project['id']}/drafts")
    work()

    prompt = next(call.text for call in reversed(endpoint.calls) if call.step == "describe")
    assert [words in prompt for words in ("Say saloon.", better, "A quay.")] == [True] * 3
    after = admin.sheet(image)
    assert (after.image["scene_text"], after[pair]["text"], after[pair]["prompt_version"]) == (
        "A quay.",
        better,
        1,
    )
    assert {
        e["prompt_version"] for e in after.expressions if e["made_by"] == "seer" and e["id"] != pair["id"]
    } == {2}
    admin.edit(image, *inverse([scene]))
    assert admin.sheet(image).image["scene_text"] == "A grey yard."


@one_stack
def test_nothing_from_a_test_flight_becomes_an_example(admin, project, endpoint, add, work):
    admin.upload(project, {"test/a.png": scenes.street()})
    work("import", "draft")
    sheet = admin.sheet(admin.images(project)[0])
    admin.edit(sheet.image, change(sheet.expressions[0], text="the held-out words", status="accepted"))
    work("describe")
    admin.client.delete("/api/endpoint")
    work()
    admin.put("/endpoint", endpoint.settings)

    add()
    assert "describe" in endpoint.steps
    assert not any("held-out" in call.text for call in endpoint.calls if call.step == "describe")


def test_a_trial_shows_what_unsaved_prompts_would_do_and_stores_nothing(admin, project, endpoint, add, work):
    before = admin.sheet(image := add())
    prompts = admin.get(f"/projects/{project['id']}/prompts")[0]["prompts"] | {"describe": "Be brief."}
    trial = admin.post(f"/images/{image['id']}/trials", {"prompts": prompts})
    work()

    result = admin.get(f"/trials/{trial['id']}")["result"]
    assert result["texts"]["scene_text"] == "A grey yard."
    assert {sentence["objection"] for sentence in result["sentences"]} == {None}
    assert any("Be brief." in call.text for call in endpoint.calls)
    assert admin.sheet(image).expressions == before.expressions
    assert len(admin.get(f"/projects/{project['id']}/prompts")) == 1


def test_entities_prompt_the_proposer_and_are_offered_as_categories(admin, project, endpoint, models, work):
    def point(place):
        box = CARS[place][0]
        return [box.cx / SIZE[0] * 1000, box.cy / SIZE[1] * 1000]

    models.detector.score = 0.3  # Too faint to be shown.
    endpoint.entities = [
        {"name": "Cars", "place": point("old oak")},
        {"name": "white sedan", "place": point("old oak")},
        {"name": "car", "place": [1, 1.5]},  # Bare ground.
        {"name": "car", "place": [-5, 90_000]},
        {"name": "Tents", "place": point("old elm")},
        {"name": "crane", "place": []},
        {"name": "<script>", "place": []},
    ]
    cars = list(CARS.values())[:3]
    admin.upload(project, {"a.png": scenes.encoded(scenes.picture(cars, SIZE))})
    work()
    [image], address = admin.images(project), f"/projects/{project['id']}"

    [found] = admin.sheet(image).regions
    assert (place_of(found), found["made_by"], found["status"]) == (
        "old oak",
        "seer, prompts version 1",
        "proposed",
    )
    assert admin.get(f"{address}/offers") == [{"name": "crane", "images": 1}, {"name": "tent", "images": 1}]

    admin.edit(image, change(found, status="rejected"))
    admin.client.post(f"/api{address}/offers/decline", json={"name": "crane"})
    models.segmenter.at_points = lambda pixels, points, at=models.segmenter.at_points: at(pixels, points[:1])
    tent = admin.post(f"{address}/categories", {"name": "tent"})
    work()
    standing = {
        (place_of(r), r["category_id"]) for r in admin.sheet(image).regions if r["status"] == "proposed"
    }
    assert ("old elm", tent["id"]) in standing
    assert "old oak" not in dict(standing)
    assert admin.get(f"{address}/offers") == []


@one_stack
def test_the_endpoint_sees_one_window_of_a_mosaic_and_no_redacted_pixel(admin, project, endpoint, work):
    within = [(box, shade) for box, shade in CARS.values() if box.cx < 1600][:3]
    plate = Box(7200, 150, 300, 120)
    cars = [(replace(box, cx=box.cx + 6800, cy=box.cy / 2 + 260), shade) for box, shade in within]
    picture = Image.new("RGB", (8500, 800), (120, 120, 120))
    for box, shade in cars:
        ImageDraw.Draw(picture).polygon(box.corners, shade)
    for left in range(7050, 7350, 30):
        ImageDraw.Draw(picture).rectangle((left, 90, left + 14, 209), "white")
    labels = car_park(0, name="a.jpg")["a.jpg.json"]
    labels["annotations"] = [
        {"image_id": 1, "category_id": 1, "bbox": [*b.bounds[:2], 64, 32]} for b, _ in cars
    ]
    admin.upload(project, {"a.jpg": scenes.encoded(picture, "JPEG", quality=95), "a.json": labels})
    work("import")
    [image] = admin.images(project)
    admin.edit(
        image, {"kind": "image", "before": {"redactions": []}, "after": {"redactions": [asdict(plate)]}}
    )
    work()

    expand, describe, check, *_ = endpoint.calls
    assert expand.pictures[0].size == (1536, 145)
    for call, left, scale in (
        (expand, 0, 1536 / 8500),
        (describe, 6800, 1536 / 1700),
        (check, 6800, 1536 / 1700),
    ):
        stripes = np.asarray(call.pictures[0].convert("L"))[round(150 * scale)]
        hidden = stripes[round((7070 - left) * scale) : round((7330 - left) * scale)]
        assert 160 < hidden.min() <= hidden.max() < 215
    assert len(describe.cars) == 3
