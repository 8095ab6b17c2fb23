import numpy as np
import pytest
import pyvips
from PIL import Image, ImageOps

from rea.images import pixels
from rea.images.camera import Camera, read_camera
from tests.support import scenes

DJI = '<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/">{}</x:xmpmeta>'


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_as_pillow_turns_it(tmp_path, orientation):
    tags, path = Image.Exif(), tmp_path / "a[1].jpg"
    tags[0x0112] = orientation
    scenes.picture().save(path, exif=tags)
    with Image.open(path) as picture:
        expected = np.asarray(ImageOps.exif_transpose(picture))
    assert np.abs(pixels.read(path).astype(int) - expected).mean() < 1


@pytest.mark.parametrize(
    ("mode", "suffix"), [("P", "png"), ("RGBA", "png"), ("CMYK", "jpg"), ("RGB", "webp"), ("RGB", "tif")]
)
def test_other_encodings_give_the_same_scene(tmp_path, mode, suffix):
    scenes.picture().convert(mode).save(tmp_path / f"a.{suffix}")
    red, green, blue = pixels.read(tmp_path / f"a.{suffix}")[370:390, 100:140].mean(axis=(0, 1))
    assert red > 2 * max(green, blue)


def test_a_deep_image_is_stretched_past_its_missing_data(tmp_path):
    ramp = np.tile(np.linspace(7000, 7400, 200), (50, 1)).astype(np.int16)
    ramp[:10] = -9999
    pyvips.Image.new_from_array(ramp).write_to_file(str(tmp_path / "a.tif"))
    assert pixels.read(tmp_path / "a.tif")[30, [0, 100, 199], 0] == pytest.approx([0, 128, 255], abs=3)


def test_dji_tags_are_read_as_attributes_or_elements():
    xmp = DJI.format(
        '<a drone-dji:RelativeAltitude="+79.40" drone-dji:GpsLatitude="47.3" drone-dji:GpsLongtitude="-8.5">'
        "<drone-dji:GimbalPitchDegree>-49.0</drone-dji:GimbalPitchDegree></a>"
    )
    assert read_camera(b"", xmp.encode()) == Camera(79.4, -49, 47.3, -8.5)


def test_broken_or_empty_tags_are_unknown():
    zeros = " ".join(f'drone-dji:Gimbal{axis}Degree="+0.00"' for axis in ("Pitch", "Yaw", "Roll"))
    assert (
        read_camera(b"Exif\0\0junk", DJI.format(f'<a {zeros} drone-dji:RelativeAltitude="nan"/>').encode())
        == Camera()
    )
    assert read_camera(b"", b"<unclosed") == Camera()
