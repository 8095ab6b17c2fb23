"""The real models, which download on first use, on real images."""

import json
import shutil

import pytest

from rea.formats import coco
from rea.geometry.overlap import overlaps
from rea.images import pixels
from tests.support.scoring import average_precision
from tests.support.server import Command


def test_stock_models_draft_right_boxes_and_sentences_on_drone_images(real_data, tmp_path):
    truth = list(coco.read(real_data / "visdrone/train/four-classes.json").images)[2:80:26]
    (tmp_path / "images").mkdir()
    for image in truth:
        shutil.copy(real_data / "visdrone/train/images" / image.path, tmp_path / "images")
    out = tmp_path / "drafts.json"

    Command({"PYTHONPATH": ""})(
        "run", tmp_path / "images", "--out", out, "--categories", "person,two-wheeler,car,truck,tent"
    )

    drafted = {image.path: image.regions for image in coco.read(out).images}
    right = sum(
        len(
            {
                i
                for i, j, _ in overlaps([r.box for r in found], [r.box for r in image.regions], 0.5)
                if found[i].category == image.regions[j].category
            }
        )
        for image in truth
        if (found := drafted[image.path])
    )
    regions = [*found for found in drafted.values()]
    assert right >= max(30, 0.6 * len(regions))
    assert sum(region.outline is not None for region in regions) > 0.7 * len(regions)
    assert len(json.loads(out.read_text())["expressions"]) >= 6
    assert average_precision(out) == pytest.approx(1)


def test_a_real_drones_tags_are_read(real_data):
    camera = pixels.camera(real_data / "camera/minsk/DJI_0012.JPG")
    assert (camera.altitude, camera.pitch, round(camera.latitude), round(camera.longitude)) == (
        99,
        -90,
        54,
        28,
    )
