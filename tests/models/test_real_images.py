"""The real models, which download on first use, on real images."""

import pytest

from rea.assist.schemas import Prompt
from rea.config import Settings
from rea.formats import coco
from rea.geometry.overlap import overlaps
from rea.images import pixels
from rea.language.nouns import noun_of
from rea.language.vocabulary import Term, Vocabulary
from rea_worker.models.stock import StockModels
from rea_worker.pipeline.pointing import point_at
from rea_worker.pipeline.propose import Brief
from rea_worker.pipeline.similar import look_alikes
from rea_worker.pipeline.windows import Picture, view_of
from tests.support.scoring import average_precision
from tests.support.server import Command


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


def test_stock_models_draft_right_boxes_and_sentences_on_a_drone_image(street, tmp_path):
    (path, truth, _), out = street, tmp_path / "drafts.json"

    Command({"PYTHONPATH": ""})("run", path, "--out", out, "--categories", "person,two-wheeler,car,truck")

    [drafted] = coco.read(out).images
    found = drafted.regions
    pairs = overlaps([r.box for r in found], [r.box for r in truth.regions], 0.5)
    right = {i for i, j, _ in pairs if found[i].category == truth.regions[j].category}
    assert len(right) >= max(10, 0.6 * len(found))
    assert sum(region.outline is not None for region in found) > 0.7 * len(found)
    assert drafted.expressions
    assert average_precision(out) == pytest.approx(1)


def test_stock_models_box_a_clicked_car_and_find_its_look_alikes(street):
    path, truth, cars = street
    picture, models = Picture(*truth.size, view_of(pixels.read(path))), StockModels(Settings())
    brief = Brief(Vocabulary([Term(1, noun_of("car"), ("car",))]), {1}, is_top_down=False, is_oriented=False)

    clicked = [
        point_at(picture, Prompt(clicks=[{"x": b.cx + 2, "y": b.cy - 2}]), brief, models) for b in cars[:4]
    ]
    alike = look_alikes(
        picture, sorted(cars, key=lambda box: box.size)[len(cars) // 2], [], [], brief, models
    )

    assert len(overlaps([found.box for found in clicked if found], cars[:4], 0.5)) >= 3
    assert len(overlaps([found.box for found in alike], cars, 0.5)) >= max(3, len(alike) / 2)


def test_a_real_drones_tags_are_read(real_data):
    camera = pixels.camera(real_data / "camera/minsk/DJI_0012.JPG")
    assert (camera.altitude, camera.pitch, round(camera.latitude), round(camera.longitude)) == (
        99,
        -90,
        54,
        28,
    )
