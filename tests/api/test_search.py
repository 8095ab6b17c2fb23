from datetime import UTC, datetime

import pytest

from tests.support import scenes
from tests.support.referee import box, change, new


@pytest.fixture
def streets(ana, project, work):
    ana.upload(
        project, {f"{name}.png": scenes.street(seed) for seed, name in enumerate(("a", "b", "c-Straße"))}
    )
    work()
    return ana.images(project)


@pytest.fixture
def find(ana, project):
    """Gives all hits, through pages of three."""

    def find(path, **query):
        page = first = ana.get(f"/projects/{project['id']}/{path}", limit=3, **query)
        hits = page["items"]
        while page["next"]:
            page = ana.get(f"/projects/{project['id']}/{path}", limit=3, cursor=page["next"], **query)
            hits += page["items"]
        assert first["total"] == len(hits)
        return hits

    return find


def ids(rows):
    return {row["id"] for row in rows}


def test_pairs_are_found_by_every_filter(ana, ben, project, streets, truck, find):
    first, second, third = streets
    start, sheet = datetime.now(UTC).isoformat(), ben.sheet(second)
    texts = ("The COVERED 100% load on the Straße", "停在路边的红色汽车", "the car")
    targets = sheet.at(400, 300), sheet.at(120, 380), sheet.at(420, 120)
    covered, chinese, vague = (
        new("expression", text=text, target_ids=[target["id"]])
        for text, target in zip(texts, targets, strict=True)
    )
    ben.edit(second, covered, chinese, vague)
    ana.edit(third, {"kind": "image", "before": {"light": "day"}, "after": {"light": "night"}})
    every = [*ana.sheet(image).expressions for image in streets]
    typed = ids([covered, chinese, vague])
    me = ben.get("/me")["id"]

    for query, expected in [
        ({}, ids(every)),
        ({"text": "RED"}, ids(pair for pair in every if "red" in pair["text"].split())),
        ({"text": "on the strass"}, ids([covered])),
        ({"text": "covered 100 load o"}, ids([covered])),
        ({"text": "红色"}, ids([chinese])),
        ({"text": "%"}, set()),
        ({"text": "r_d"}, set()),
        ({"word": "cover"}, set()),
        ({"word": "covered"}, ids([covered])),
        ({"status": "accepted", "category": truck}, ids([covered])),
        ({"flagged": True}, ids([vague])),
        ({"referee": me, "since": start, "authorship": "written"}, typed),
        ({"until": start}, set()),
        ({"min_confidence": 0.8}, ids(pair for pair in every if (pair["confidence"] or 0) >= 0.8)),
        ({"min_words": 2, "max_words": 3, "status": "accepted"}, ids([vague])),
        ({"referee": me, "min_size": 60, "max_rivals": 1}, ids([covered])),
        ({"referee": me, "max_x": 0.25, "min_y": 0.5}, ids([chinese])),
        ({"light": "night"}, ids(ana.sheet(third).expressions)),
        ({"light": "day", "altitude": "unknown"}, ids(every) - ids(ana.sheet(third).expressions)),
        ({"light": "unknown"}, set()),
    ]:
        assert ids(find("search/pairs", **query)) == expected, query

    path = f"/projects/{project['id']}/search/pairs"
    assert {"total": 5, "total_is_capped": True}.items() <= ana.get(path, limit=1, count_to=5).items()
    assert ana.get(path, from_image=third["id"])["items"][0]["image_id"] == third["id"]
    ana.client.post(
        f"/api/projects/{project['id']}/trash", json={"image_ids": [first["id"]]}
    ).raise_for_status()
    assert {hit["image_id"] for hit in find("search/pairs")} == {second["id"], third["id"]}
    assert ana.get(f"/projects/{ana.project('Other')['id']}/search/pairs")["items"] == []
    for query in ({"cursor": "nonsense"}, {"colour": "red"}, {"min_size": "nan"}, {"text": "a\0b"}):
        assert ana.client.get(f"/api{path}", params=query).status_code == 422


def test_regions_and_images_are_found(ana, streets, car, find):
    sheet = ana.sheet(streets[1])
    described = sheet.at(680, 390)
    ana.edit(streets[1], change(sheet.about(described)[0], status="accepted"))

    assert len(ids(find("search/regions"))) == 12
    assert ids(find("search/regions", described=True)) == ids([described])
    assert len(find("search/regions", category=car, min_rivals=2, max_size=50, min_x=0.5, max_x=1)) == 6
    assert ids(find("search/images", min_pairs=1)) == ids(streets[1:2])
    assert ids(find("search/images", text="STRASSE", view="top_down")) == ids(streets[2:])


def test_the_grid_goes_by_score_and_no_two_referees_get_the_same_draft(
    ana, ben, join, project, models, work, car, truck, find
):
    for seed, models.detector.score in enumerate((0.8, 0.99, 0.9)):
        ana.upload(project, {f"{seed}.png": scenes.street(seed)})
        work()
    unscored = [new("region", box=box(60 * n, 40), category_id=car, status="proposed") for n in range(1, 5)]
    ana.edit(ana.images(project)[0], *unscored)
    path = f"/projects/{project['id']}/grid"

    def scores(order):
        return [item["region"]["score"] for item in find("grid", category_id=car, order=order)]

    falling = scores("confident")
    assert falling == [*sorted(falling[:9], reverse=True), None, None, None, None]
    assert len(set(falling)) == 4
    assert scores("doubtful")[:9] == sorted(falling[:9])

    shares = [
        ids(item["region"] for item in who.get(path, category_id=car, limit=8)["items"]) for who in (ana, ben)
    ]
    assert [len(shares[0]), len(shares[1]), len(shares[0] | shares[1])] == [8, 5, 13]
    assert len(join("cy", "viewer").get(path, category_id=car)["items"]) == 13
    assert [(row["category_id"], row["proposed"]) for row in ana.get(f"{path}/counts")] == [
        (car, 13),
        (truck, 3),
    ]


@pytest.mark.parametrize("few_images", [12_000, 2])
def test_a_phrase_is_found_whole_however_its_images_are_read(ana, project, work, monkeypatch, few_images):
    monkeypatch.setattr("rea.search.service._PART", 2)
    monkeypatch.setattr("rea.annotations.words._FEW_IMAGES", few_images)
    files = scenes.yards(7)
    labels = files["yard/labels.json"]
    labels["annotations"] = [box | {"id": n} for n, box in enumerate(labels["annotations"])]
    texts = "the red bus", "the red business", "the bus in red", "a red van"
    labels["expressions"] = [
        {"image_id": n, "text": texts[n % 4], "annotation_ids": [8 * n]} for n in range(7)
    ]
    ana.upload(project, files)
    work("import")
    search, found, cursor = f"/projects/{project['id']}/search/pairs", [], {}

    assert ana.get(search, text="red bus", limit=1)["total"] == 4
    assert ana.get(search, text="red bus", limit=1, count_to=3)["total_is_capped"]
    while (page := ana.get(search, text="red bus", limit=1, **cursor))["next"]:
        found, cursor = found + page["items"], {"cursor": page["next"]}
    assert [hit["image_name"][-5] for hit in found + page["items"]] == ["0", "1", "4", "5"]
    assert ana.get(search, text="red bus", word="bus")["total"] == 2
    assert ana.get(search, text="bus red")["total"] == 0
