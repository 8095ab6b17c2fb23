from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sqlalchemy import update

from rea.images.tables import Image as ImageRow
from rea.versions.balance import deal
from tests.support import scenes

SHARES = np.array([0.6, 0.2, 0.2])


def photo(seed, latitude=None):
    tags = Image.Exif()
    if latitude:
        tags[0x8825] = {1: "N", 2: (latitude, 0.0, 0.0), 3: "E", 4: (8.0, 0.0, 0.0)}
    fields = np.random.default_rng(seed).integers(40, 200, (16, 16), dtype=np.uint8)
    return scenes.encoded(Image.fromarray(fields).resize((64, 64)), "JPEG", exif=tags.tobytes())


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_every_split_gets_its_share_of_every_category(seed):
    """Flights are uneven, and each shows few of the categories."""
    random = np.random.default_rng(seed)
    images = random.integers(5, 100, (60, 1))
    counts = np.hstack([images, images * random.integers(1, 9, (60, 4)) * (random.random((60, 4)) < 0.4)])
    allowed = np.ones((60, 3), dtype=bool)
    allowed[:3] = np.eye(3, dtype=bool)

    sides = deal(counts.astype(float), SHARES, allowed, np.zeros(60, dtype=np.intp))

    shares = np.array([counts[sides == side].sum(axis=0) for side in range(3)]) / counts.sum(axis=0)
    assert sides[:3].tolist() == [0, 1, 2]
    assert np.abs(shares - SHARES[:, None]).max() < 0.08
    assert (deal(counts.astype(float), SHARES, allowed, sides) == sides).all()


def test_flights_of_one_place_stay_together_and_stated_splits_stand(installation, ana, project, work):
    base = f"/projects/{project['id']}"
    files = {f"{n:02}/a.jpg": photo(n, 40 + n) for n in range(12)}
    files |= {f"{n:02} again/a.jpg": photo(20 + n, 40.0005 + n) for n in range(4)}  # 55 m from the first.
    files |= {f"{n:02} copy/a.jpg": photo(n) for n in range(4, 8)}
    files |= {"val/a.jpg": photo(30, 48.0001), "test/a.jpg": photo(31), "train/a.jpg": photo(31, 70)}
    ana.upload(project, files)
    work("import")
    with installation.db.write() as session:
        session.execute(update(ImageRow).where(ImageRow.name == "00/a.jpg").values(held_out=False))

    def splits():
        return {flight["name"]: flight["split"] for flight in ana.get(f"{base}/flights")}

    before, preview = splits(), ana.post(f"{base}/splits", {"val": 30, "test": 30}, dry_run=True)
    assert splits() == before
    assert ana.post(f"{base}/splits", {"val": 30, "test": 30}) == preview

    after = splits()
    assert [after[name] for name in ("train", "val", "test", "08", "00")] == [
        "train",
        "val",
        "test",
        "val",
        "train",
    ]
    assert all(split == after[name[:2]] for name, split in after.items() if " " in name)
    assert Counter(after.values()) == {"train": 9, "val": 7, "test": 7}
    [leak] = ana.get(f"{base}/splits/leaks")["leaks"]
    assert (leak["image"]["name"], leak["twin"]["name"]) == ("test/a.jpg", "train/a.jpg")
    learnt = ana.get(f"{base}/flights")[0]
    assert (
        ana.client.put(f"/api{base}/flights/{learnt['id']}/split", json={"split": "test"}).status_code == 409
    )


@pytest.mark.parametrize("stack", ["sqlite"], indirect=True)
def test_a_single_flight_is_never_cut(ana, project, work):
    ana.upload(project, {f"{n}.jpg": photo(n) for n in range(3)})
    work("import")
    plan = ana.post(f"/projects/{project['id']}/splits", {})
    assert (plan["splits"]["train"]["images"], plan["flights_moved"]) == (3, 0)
    assert "No flight could be spared for test" in plan["notes"][-1]
