"""Several targets or none, other wordings, attributes, landmarks, and what is left to people."""

from uuid import UUID

import pytest

from rea.annotations.tables import Expression
from rea.geometry.box import Box
from rea.jobs.tables import JobKind
from tests.support import scenes
from tests.support.referee import box, change, inverse, new

pytestmark = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


@pytest.fixture
def labelled(ana, project, work):
    """The street with its true boxes, which make it complete."""
    ana.upload(project, {"a.png": scenes.street(), "labels.json": scenes.street_labels()})
    work()
    return ana.images(project)[0]


def wordings(ana, image, *targets):
    offered = ana.post(f"/images/{image['id']}/wordings", {"target_ids": [one["id"] for one in targets]})
    return [one["text"] for one in offered]


def test_another_wording_keeps_a_meaning_and_is_not_a_persons_own(ana, installation, labelled, car):
    def authorship():
        with installation.db.read() as session:
            return session.get(Expression, UUID(pair["id"])).authorship

    sheet = ana.sheet(labelled)
    target = sheet.at(120, 380)
    pair = sheet.about(target)[0]
    offered = wordings(ana, labelled, target)
    assert len(set(offered)) == len(offered) >= 4
    assert authorship() == "drafted"

    ana.edit(labelled, change(pair, text=next(t for t in offered if t != pair["text"]), status="accepted"))
    assert (ana.sheet(labelled)[pair]["checked_by"], authorship()) == ("meaning", "accepted")

    for correction in ({"text": "the car by the gate"}, {"target_ids": [sheet.at(420, 120)["id"]]}):
        recorded = ana.edit(labelled, change(ana.sheet(labelled)[pair], **correction))
        assert authorship() == "corrected"
        ana.edit(labelled, *inverse(recorded))
        assert authorship() == "accepted"

    keeper = new("region", box=box(121, 380), category_id=car)
    merged = ana.edit(labelled, keeper, change(target, status="rejected", merged_into=keeper["id"]))
    assert authorship() == "accepted"
    ana.edit(labelled, *inverse(merged))
    assert authorship() == "accepted"


def test_a_sentence_for_a_selection_is_flagged_when_it_no_longer_fits(ana, labelled, car):
    sheet = ana.sheet(labelled)
    cars = [region for region in sheet.regions if region["category_id"] == car]
    assert wordings(ana, labelled, cars[0], sheet.at(400, 300)) == []
    [text] = [text for text in wordings(ana, labelled, *cars) if text.startswith("the three cars")][:1]
    pair = new("expression", text=text, target_ids=[region["id"] for region in cars])
    ana.edit(labelled, pair)
    assert ana.sheet(labelled)[pair]["checked_by"] == "meaning"

    fourth = new("region", box=box(600, 100), category_id=car)
    ana.edit(labelled, fourth)
    assert fourth["id"] in ana.sheet(labelled)[pair]["flag"]["region_ids"]


def test_typed_sentences_are_held_to_their_number_and_to_having_no_target(ana, labelled):
    sheet = ana.sheet(labelled)
    red = [sheet.at(120, 380)["id"], sheet.at(420, 120)["id"]]
    miscounted = new("expression", text="the three red cars by the gate", target_ids=red)
    present = new("expression", text="the blue car", target_ids=[])
    absent = new("expression", text="the green car", target_ids=[])
    ana.edit(labelled, miscounted, present, absent)

    sheet = ana.sheet(labelled)
    assert sheet[miscounted]["flag"]["reason"] == "It speaks of 3 objects, but has 2 targets."
    assert sheet[present]["flag"]["region_ids"] == [sheet.at(680, 390)["id"]]
    assert sheet[absent]["flag"] is None


def test_only_a_complete_image_gets_a_draft_with_no_target(ana, image, car, truck, work):
    def absent():
        return [pair for pair in ana.sheet(image).expressions if not pair["target_ids"]]

    assert absent() == wordings(ana, image) == []
    marks = {"before": {"complete_category_ids": []}, "after": {"complete_category_ids": [car, truck]}}
    accepted = [change(region, status="accepted") for region in ana.sheet(image).regions]
    ana.edit(image, *accepted, {"kind": "image", **marks})
    work(JobKind.DESCRIBE)
    [pair] = absent()
    assert pair["flag"] is None

    ana.edit(
        image,
        change(pair, status="accepted"),
        new("region", box=box(400, 250, 800, 500), category_id=car, is_ignore=True),
    )
    assert ana.sheet(image)[pair]["flag"]["reason"].startswith("It has no target, but")


def test_rejecting_a_box_withdraws_its_drafts_and_the_plain_inverse_brings_them_back(ana, image, work):
    before = ana.sheet(image)
    target = before.at(680, 390)
    rejection = change(target, status="rejected")
    ana.edit(image, rejection)
    assert ana.sheet(image).about(target) == []
    work(JobKind.DESCRIBE)
    ana.edit(image, *inverse([rejection]))
    assert [pair["id"] for pair in ana.sheet(image).about(target)] == [
        pair["id"] for pair in before.about(target)
    ]


def test_an_attribute_is_suggested_and_is_a_fact_only_once_a_person_sets_it(
    ana, project, labelled, car, work
):
    attributes = [{"name": "type", "values": ["SUV", "sedan"], "placement": "instead"}]
    ana.client.patch(
        f"/api/projects/{project['id']}/categories/{car}", json={"attributes": attributes}
    ).raise_for_status()
    work()
    sheet = ana.sheet(labelled)
    first, second = sheet.at(120, 380), sheet.at(420, 120)
    assert (first["suggested_attributes"], first["attributes"]) == ({"type": "SUV"}, {})
    assert not any("SUV" in pair["text"] for pair in sheet.expressions)

    ana.edit(
        labelled, change(first, attributes={"type": "SUV"}), change(second, attributes={"type": "sedan"})
    )
    work(JobKind.DESCRIBE)
    [pair] = [pair for pair in ana.sheet(labelled).about(first) if "SUV" in pair["text"]]

    ana.edit(labelled, change(pair, status="accepted"))
    ana.edit(labelled, change(ana.sheet(labelled)[first], attributes={"type": "sedan"}))
    assert ana.sheet(labelled)[pair]["flag"]["reason"] == "It is no longer true of its target."


def test_a_boxed_landmark_is_named_and_is_never_a_target(ana, project, labelled, work):
    categories = f"/projects/{project['id']}/categories"
    crosswalk = ana.post(categories, {"name": "crosswalk"})["id"]
    ana.client.patch(f"/api{categories}/{crosswalk}", json={"is_landmark": True}).raise_for_status()
    drawn = new("region", box=box(130, 360, 120, 200), category_id=crosswalk)
    typed = new("expression", text="the stripes", target_ids=[drawn["id"]])
    ana.edit(labelled, drawn, typed)
    work(JobKind.DESCRIBE)

    sheet = ana.sheet(labelled)
    assert "the red car on the crosswalk" in [pair["text"] for pair in sheet.about(sheet.at(120, 380))]
    assert [pair["id"] for pair in sheet.about(drawn)] == [typed["id"]]
    assert sheet[typed]["flag"]["needs_target"]


def test_what_the_composer_cannot_describe_goes_to_one_writer_until_it_is_dealt_with(ana, ben, project, work):
    crowd = [(Box(200 + 50 * x, 150 + 40 * y, 36, 22), scenes.RED) for x in range(8) for y in range(5)]
    ana.upload(project, {"a.png": scenes.encoded(scenes.picture(crowd))})
    work()
    [image] = ana.images(project)
    path = f"/projects/{project['id']}/writing"
    assert (ben.post(path, {})["image_ids"], ana.post(path, {})["image_ids"]) == ([image["id"]], [])

    sheet = ben.sheet(image)
    first, second, *rest = [region for region in sheet.regions if region["needs_sentence"]]
    assert len(rest) == 2
    assert not any(map(sheet.about, (first, second, *rest)))
    ben.edit(image, new("expression", text="the dented car", target_ids=[first["id"]]))
    ben.edit(image, change(second, is_indescribable=True))
    work(JobKind.DESCRIBE)

    assert [r["id"] for r in ben.sheet(image).regions if r["needs_sentence"]] == [r["id"] for r in rest]
    assert ben.post(path, {"keep": [image["id"]]})["total"] == 2


def test_a_split_that_people_write_shows_no_draft(ana, project, labelled, work):
    def write(*splits):
        ana.client.patch(f"/api/projects/{project['id']}", json={"written_splits": splits}).raise_for_status()
        work()
        return ana.sheet(labelled)

    sheet = write(labelled["flight"]["split"])
    assert sheet.expressions == wordings(ana, labelled, sheet.regions[0]) == []
    assert all(region["needs_sentence"] for region in sheet.regions)

    sheet = write()
    assert all(sheet.about(region) and not region["needs_sentence"] for region in sheet.regions)
