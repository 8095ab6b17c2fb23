"""The real models, which download on first use, on real images."""

import pytest
from typer.testing import CliRunner

from rea.assist.schemas import Prompt
from rea.cli.main import app
from rea.config import Settings
from rea.formats import coco
from rea.geometry.overlap import overlaps
from rea.images import pixels
from rea.language.nouns import noun_of
from rea.language.vocabulary import Term, Vocabulary
from rea_worker.models.stock import StockModels
from rea_worker.pipeline.discover import discover
from rea_worker.pipeline.pointing import point_at
from rea_worker.pipeline.propose import Brief
from rea_worker.pipeline.similar import look_alikes
from rea_worker.pipeline.windows import Picture, view_of
from tests.support.scoring import average_precision


@pytest.fixture(scope="module")
def street(real_data):
    """A small frame that is mostly cars in plain sight, and those cars."""
    frames = [
        r for r in coco.read(real_data / "visdrone/train/four-classes.json").images if r.size[0] <= 1360
    ]

    def cars(record):
        return [r.box for r in record.regions if r.category == "car" and not r.is_ignore and r.box.size > 24]

    record = max(frames, key=lambda record: 3 * len(cars(record)) - 2 * len(record.regions))
    return real_data / "visdrone/train/images" / record.path, record, cars(record)


@pytest.fixture(scope="module")
def models():
    return StockModels(Settings())


def test_stock_models_draft_right_boxes_and_sentences_on_a_drone_image(street, tmp_path):
    (path, truth, _), out = street, tmp_path / "drafts.json"

    arguments = ["run", str(path), "--out", str(out), "--categories", "person,two-wheeler,car,truck"]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0

    [drafted] = coco.read(out).images
    found = drafted.regions
    pairs = overlaps([r.box for r in found], [r.box for r in truth.regions], 0.5)
    right = {i for i, j, _ in pairs if found[i].category == truth.regions[j].category}
    assert len(right) >= max(10, 0.6 * len(found))
    assert sum(region.outline is not None for region in found) > 0.7 * len(found)
    assert drafted.expressions
    assert average_precision(out) == pytest.approx(1)


def test_stock_models_box_a_clicked_car_and_find_its_look_alikes(street, models):
    path, truth, cars = street
    picture = Picture(*truth.size, view_of(pixels.read(path)))
    brief = Brief(Vocabulary([Term(1, noun_of("car"), ("car",))]), {1}, is_top_down=False, is_oriented=False)

    clicked = [
        point_at(picture, Prompt(clicks=[{"x": b.cx + 2, "y": b.cy - 2}]), brief, models) for b in cars[:4]
    ]
    alike = look_alikes(
        picture, sorted(cars, key=lambda box: box.size)[len(cars) // 2], [], [], brief, models
    )

    assert len(overlaps([found.box for found in clicked if found], cars[:4], 0.5)) >= 3
    assert len(overlaps([found.box for found in alike], cars, 0.5)) >= max(3, len(alike) / 2)


def test_sam_and_siglip_find_courts_which_the_detector_lacks(real_data, models):
    """Courts that adjoin come as one box, so this asks only that each is under a box of its name."""
    [truth] = [r for r in coco.read(real_data / "nwpu/train/annotations.json").images if r.path == "146.jpg"]
    names = dict(enumerate(("tennis_court", "basketball_court", "baseball_diamond", "storage_tank"), 1))
    vocabulary = Vocabulary(Term(key, noun_of(name)) for key, name in names.items())
    picture = pixels.read(real_data / "nwpu/train/images" / truth.path)

    found = discover(picture, [], vocabulary, names, models.segmenter, models.namer, lambda: None)

    courts = [region for region in truth.regions if region.category.endswith("court")]
    assert len(courts) == 8 >= len(found)
    pairs = overlaps([one.box for one in found], [court.box for court in courts], 0.05)
    assert {j for i, j, _ in pairs if names[found[i].category_id] == courts[j].category} == set(range(8))


def test_a_real_drones_tags_are_read(real_data):
    camera = pixels.camera(real_data / "camera/minsk/DJI_0012.JPG")
    assert (camera.altitude, camera.pitch, round(camera.latitude), round(camera.longitude)) == (
        99,
        -90,
        54,
        28,
    )
