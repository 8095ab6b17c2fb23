import hashlib
import io
import json
from collections import Counter
from dataclasses import asdict
from datetime import timedelta
from uuid import uuid4
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import func, select, update

from rea.db.columns import Base, now
from rea.db.trash import including_deleted
from rea.geometry.box import Box
from rea.images.tables import Image as ImageRow
from rea.projects.tables import Project
from rea.versions import purge
from tests.support import scenes
from tests.support.referee import box, change, new

only_sqlite = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


@pytest.fixture
def base(project):
    return f"/projects/{project['id']}"


@pytest.fixture
def images(ana, project, work):
    """Two yards to train on and two to test on, each complete, with eight boxes and one sentence."""
    ana.upload(project, scenes.yards(2, "train") | scenes.yards(2, "test", first_seed=2))
    work("import")
    for image in (images := sorted(ana.images(project), key=lambda image: image["name"], reverse=True)):
        target = ana.sheet(image).regions[0]
        ana.edit(image, new("expression", text=f"the one in {image['name']}", target_ids=[target["id"]]))
    return images


@pytest.fixture
def version(ana, base, images, work):
    ana.post(
        f"{base}/versions", {"name": "1.0.0", "licence": "CC-BY-4.0", "description": "<b>Yards</b> | 码头"}
    )
    work("freeze")
    [version] = ana.get(f"{base}/versions")
    return version


@pytest.fixture
def publish(ana, base, version, work):
    def publish(**options):
        job = ana.post(f"{base}/versions/{version['id']}/exports", {"with_images": True} | options)
        work("publish")
        return ana.client.get(f"/api{base}/exports/{job['id']}").raise_for_status().content

    return publish


@pytest.fixture
def evaluate(ana, base, version, work):
    """Gives the results, or the job's message if it failed."""

    def evaluate(files):
        upload_id = str(uuid4())
        for name, content in files.items():
            ana.client.put(f"/api{base}/uploads/{upload_id}/files", params={"path": name}, content=content)
        job = ana.post(f"{base}/versions/{version['id']}/evaluations", {"upload_id": upload_id, "model": "m"})
        work("evaluate")
        [job] = [other for other in ana.get(f"{base}/jobs") if other["id"] == job["id"]]
        if job["status"] == "failed":
            return job["message"]
        return ana.get(f"{base}/versions/{version['id']}/evaluations")[0]["results"]

    return evaluate


def unzipped(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def send(ana, path, body):
    ana.client.post(f"/api{path}", json=body).raise_for_status()


def age_the_trash(installation, table=ImageRow):
    with installation.db.write() as session, including_deleted(session):
        aged = update(table).where(table.deleted_at.is_not(None))
        session.execute(aged.values(deleted_at=now() - timedelta(days=31)))
    purge.purge_due(installation.db, installation.storage)


def test_a_version_exports_the_same_bytes_however_the_project_changes(
    installation, ana, project, base, images, version, publish, car, work
):
    before = publish(), publish(format="refcoco"), publish(format="yolo", tile=128)

    sheet = ana.sheet(images[0])
    ana.edit(images[0], change(sheet.regions[1], box=box(9, 9)), change(sheet.expressions[0], text="another"))
    ana.put(f"{base}/flights/{ana.get(f'{base}/flights')[0]['id']}/split", {"split": "val"})
    ana.client.delete(f"/api{base}/categories/{car}").raise_for_status()
    ana.client.patch(f"/api{base}", json={"name": "Renamed"}).raise_for_status()
    ana.upload(project, scenes.yards(1, "more", first_seed=9))
    work("import")
    send(ana, f"{base}/trash", {"image_ids": [images[1]["id"]]})
    age_the_trash(installation)

    assert (publish(), publish(format="refcoco"), publish(format="yolo", tile=128)) == before
    assert ana.get(f"{base}/versions") == [version]
    assert ana.client.post(f"/api{base}/versions", json={"name": " 1.0.0"}).status_code == 409


@only_sqlite
def test_a_version_comes_with_a_card_and_checksums_and_imports_again(ana, version, publish, work):
    files = unzipped(content := publish())

    sums = {
        name: value
        for value, name in (line.split("  ") for line in files.pop("SHA256SUMS").decode().splitlines())
    }
    assert sums == {name: hashlib.sha256(file).hexdigest() for name, file in files.items()}
    card, croissant = files["README.md"].decode(), json.loads(files["croissant.json"])
    assert "| Images | 2 | 0 | 2 | 4 |" in card
    assert "| Pairs | 2 | 0 | 2 | 4 |" in card
    assert r"\<b\>Yards\</b\> \| 码头" in card
    assert "error rate has not been measured" in card
    assert croissant["license"] == "https://spdx.org/licenses/CC-BY-4.0.html"
    assert {one["sha256"] for one in croissant["distribution"] if "sha256" in one} == {
        sums["annotations.json"]
    }
    assert version["contents"]["regions_by_authorship"] == {"imported": 32}

    ana.upload(again := ana.project("Again"), {"version.zip": content})
    work("import")
    [job] = [job for job in ana.get(f"/projects/{again['id']}/jobs") if job["kind"] == "import"]
    assert job["problems"] == []
    assert Counter(image["flight"]["split"] for image in ana.images(again)) == {"train": 2, "test": 2}


@only_sqlite
def test_a_later_redaction_reaches_an_old_version(ana, images, publish):
    name, hidden = images[0]["name"], asdict(Box(150, 100, 280, 180))
    before = unzipped(publish())
    ana.edit(images[0], {"kind": "image", "before": {"redactions": []}, "after": {"redactions": [hidden]}})

    for files in (unzipped(publish()), unzipped(publish(originals=True))):
        sharp, blurred = (
            np.asarray(Image.open(io.BytesIO(one[name])), int)[20:180, 20:280] for one in (before, files)
        )
        assert np.abs(np.diff(blurred, axis=1)).max() <= 2 < np.abs(np.diff(sharp, axis=1)).max()
        assert files["annotations.json"] == before["annotations.json"]


def test_a_purge_leaves_no_trace_but_what_another_project_holds(
    installation, ana, base, images, version, publish, work
):
    db, storage, (alone, shared, *_) = installation.db, installation.storage, images
    with db.read() as session:
        hashes = dict(session.execute(select(ImageRow.id, ImageRow.sha256)).all())
    ana.upload(other := ana.project("Other"), {"a.png": storage.original(hashes[shared["id"]]).read_bytes()})
    work("import")
    publish()
    stranger = ana.client.post(f"/api{base}/purge", json={"image_ids": [ana.images(other)[0]["id"]]})
    assert stranger.status_code == 404

    send(ana, f"{base}/purge", {"image_ids": [alone["id"], shared["id"]]})
    assert ana.client.post(f"/api{base}/trash/restore", json={"image_ids": [alone["id"]]}).status_code == 404
    with storage.keeping_files():
        assert not purge.purge_due(db, storage)
    assert purge.purge_due(db, storage)

    assert [path.exists() for key in (alone, shared) for path in storage.image_files(hashes[key["id"]])] == [
        *[False] * 3,
        *[True] * 3,
    ]
    assert not [*storage.scratch.glob("download-*")]
    assert len([*storage.versions.glob("*/*")]) == 1
    [after], files = ana.get(f"{base}/versions"), unzipped(publish())
    assert (after["purged"], after["contents"]["charts"]["images"]) == (2, 2)
    assert not any(alone["name"].encode() in file for file in (*map(str.encode, files), *files.values()))

    for project_id in (images[0]["project_id"], other["id"]):
        ana.client.delete(f"/api/projects/{project_id}").raise_for_status()
    age_the_trash(installation, Project)
    with db.engine.connect() as connection:
        left = {
            t.name
            for t in Base.metadata.sorted_tables
            if connection.scalar(select(func.count()).select_from(t))
        }
    assert left == {"users", "credentials"}
    assert not [path for path in storage.root.glob("*/*/**/*") if path.is_file()]


@only_sqlite
def test_perfect_predictions_score_one_however_they_name_things(publish, evaluate):
    def lines(entries):
        return "\r\n".join(map(json.dumps, entries))

    for splits in ([], ["test"]):
        labels = json.loads(unzipped(publish(splits=splits))["annotations.json"])
        found = [
            {key: one[key] for key in ("image_id", "category_id", "bbox")} | {"score": 0.9}
            for one in labels["annotations"]
        ]
        boxes = {one["id"]: one["bbox"] for one in labels["annotations"]}
        answers = [
            {"expression_id": e["id"], "bbox": boxes[e["annotation_ids"][0]]} for e in labels["expressions"]
        ]
        results = evaluate({"boxes.json": json.dumps(found), "answers.jsonl": lines(answers)})
        assert {*results["detecting"]["overall"].values()} == {"All", 16, 1}
        assert (results["locating"]["sentences"], results["locating"]["mean_precision"]) == (2, 1)

    stems = {image["id"]: image["file_name"][5:-4] for image in labels["images"]}
    task1 = {
        f"Task1_{category['name']}.txt": "\n".join(
            f"{stems[one['image_id']]} 0.9 {' '.join(map(str, one['segmentation'][0]))}"
            for one in labels["annotations"]
            if one["category_id"] == category["id"]
        )
        for category in labels["categories"]
    }
    assert evaluate(task1)["detecting"]["overall"]["dota_ap75"] == 1

    half = evaluate({"a.json": json.dumps([*found[:8], found[0] | {"bbox": [0, 0, 4, 4], "score": 0.6}])})
    assert (half["detecting"]["overall"]["recall"], half["detecting"]["overall"]["precision"]) == (0.5, 8 / 9)
    named = {
        "file_name": f"C:\\data\\{labels['images'][0]['file_name']}",
        "text": labels["expressions"][0]["text"].upper(),
    }
    one = evaluate({"a.jsonl": lines([named | {"bbox": answers[0]["bbox"]}])})
    assert (one["locating"]["mean_precision"], len(one["notes"])) == (0.5, 1)
    assert evaluate({"a.jsonl": lines([{"text": named["text"], "bbox": answers[0]["bbox"]}])}) == one
    for entry, said in (
        (found[0] | {"image_id": 99}, "no image 99"),
        (found[0] | {"category_id": 0}, "no category 0"),
        (found[0] | {"bbox": [1, 2, 3]}, "a.json, prediction 1: bbox"),
        ({"image_id": 1}, "It needs an image"),
    ):
        assert said in evaluate({"a.json": json.dumps([entry])})
