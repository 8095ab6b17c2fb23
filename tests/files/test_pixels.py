import io

import numpy as np
import pytest
import pyvips
import rasterio
from PIL import Image, ImageDraw, ImageOps

from rea import limits
from rea.errors import Invalid, TooLarge
from rea.geometry.box import Box
from rea.images import intake, outgoing, pixels, strips, tiles
from rea.images.camera import Camera, read_camera
from rea.images.redaction import redacted
from rea.storage.files import Storage
from tests.support import scenes

DJI = '<x:xmpmeta xmlns:x="adobe:ns:meta/" xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/">{}</x:xmpmeta>'


UTM = {"crs": "EPSG:32616", "transform": rasterio.Affine(0.5, 0, 500_000, 0, -0.5, 3_725_000)}
NOISE = np.random.default_rng(0).integers(0, 256, (300, 400, 3), dtype=np.uint8)


@pytest.fixture
def storage(tmp_path):
    return Storage(tmp_path / "data")


def geotiff(path, bands, descriptions=None, **options):
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=bands.dtype, **UTM, **options) as file:
        file.write(bands)
        if descriptions:
            file.descriptions = descriptions
    return path


def tags(orientation=1):
    exif = Image.Exif()
    exif[0x0112], exif[0xA431] = orientation, "SERIAL-1234"
    exif[0x8825] = {1: "N", 2: (47.0, 18.0, 0.0), 3: "W", 4: (8.0, 30.0, 0.0)}
    return exif


def exported(storage, path, suffix=None, **options):
    target = path.with_name(f"out{suffix or path.suffix}")
    outgoing.write(storage, intake.store(storage, path).sha256, target, **{"redactions": ()} | options)
    return target


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_as_pillow_turns_it(tmp_path, orientation, kind):
    path = tmp_path / "a[1]!?#%20.dat"
    Image.fromarray(NOISE).save(path, kind, exif=tags(orientation).tobytes(), subsampling=0)
    with path.open("rb") as file:
        expected = np.asarray(ImageOps.exif_transpose(Image.open(file)))
    header = pixels.inspect(path)
    assert (header.height, header.width) == expected.shape[:2]
    assert (header.camera.latitude, header.camera.longitude) == pytest.approx((47.3, -8.5))
    assert np.abs(pixels.read(path).astype(int) - expected).mean() < 1


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *((mode, "PNG") for mode in ("P", "RGBA", "L", "LA", "1")),
        *((mode, "TIFF") for mode in ("RGB", "RGBA", "P", "CMYK", "L", "1")),
        *(("RGB", "WEBP"), ("RGBA", "WEBP"), ("L", "JPEG")),
    ],
)
def test_other_encodings_give_what_pillow_shows(tmp_path, mode, kind):
    scenes.picture().convert(mode).save(tmp_path / "misnamed.jpg", kind)
    with Image.open(tmp_path / "misnamed.jpg") as picture:
        expected = np.asarray(picture.convert("RGB"))
    assert np.abs(pixels.read(tmp_path / "misnamed.jpg").astype(int) - expected).mean() < 1


def test_a_cmyk_jpeg_keeps_its_colours(tmp_path):
    scenes.picture().convert("CMYK").save(tmp_path / "a.jpg")
    red, green, blue = pixels.read(tmp_path / "a.jpg")[370:390, 100:140].mean(axis=(0, 1))
    assert red > 2 * max(green, blue)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_what_is_transparent_stays_hidden(tmp_path, kind):
    Image.new("RGBA", (8, 8), (200, 100, 50, 0)).save(tmp_path / "a", kind)
    assert not pixels.read(tmp_path / "a").any()


@pytest.mark.parametrize(
    ("dtype", "missing", "options"),
    [
        ("int16", -9999, {"endianness": "big"}),
        ("uint16", 65535, {"nodata": 65535, "bigtiff": "yes", "compress": "zstd"}),
        ("float32", np.nan, {"tiled": True, "compress": "lerc"}),
        ("float64", -1.7e308, {"nodata": -1.7e308}),
    ],
)
def test_a_deep_image_is_stretched_past_its_missing_data(tmp_path, dtype, missing, options):
    ramp = np.tile(np.linspace(7000, 7400, 200), (1, 50, 1)).astype(dtype)
    ramp[:, :10] = missing
    shown = pixels.read(geotiff(tmp_path / "a.tif", ramp, **options))
    assert shown[30, [0, 100, 199], 0].tolist() == pytest.approx([0, 128, 255], abs=3)
    assert not shown[:10].any()


def test_a_thermal_png_is_stretched(tmp_path):
    Image.fromarray(np.tile(np.linspace(29_000, 29_400, 200), (50, 1)).astype(np.uint16)).save(
        tmp_path / "a.png"
    )
    assert pixels.read(tmp_path / "a.png")[30, [0, 100, 199], 1].tolist() == pytest.approx(
        [0, 128, 255], abs=3
    )


def test_a_satellites_four_bands_lose_their_haze_and_keep_their_colours(tmp_path):
    blue_green_red_infrared = np.dstack([NOISE[..., ::-1], NOISE[..., :1]]) * 4.0 + [900, 600, 300, 5000]
    shown = pixels.read(geotiff(tmp_path / "a.tif", blue_green_red_infrared.transpose(2, 0, 1)))
    assert np.abs(shown.astype(int) - NOISE).max() <= 2


def test_named_bands_are_shown_as_their_colours_strip_by_strip(tmp_path, monkeypatch):
    monkeypatch.setattr(strips, "_STRIP_PIXELS", 400 * 70)
    bands = np.dstack([NOISE[..., ::-1], NOISE[..., :1]]).transpose(2, 0, 1)
    options = {"tiled": True, "interleave": "band", "photometric": "minisblack"}
    path = geotiff(tmp_path / "a.tif", bands, ("Blue", "Green", "Red", "NIR"), **options)
    assert (pixels.read(path) == NOISE).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_file_that_is_cut_short_is_refused_and_leaves_nothing(tmp_path, storage, kind):
    Image.fromarray(NOISE).save(whole := io.BytesIO(), kind)
    (tmp_path / "a").write_bytes(whole.getvalue()[:20_000])
    with pytest.raises(Invalid, match="damaged"):
        intake.store(storage, tmp_path / "a")
    assert not [path for path in storage.root.rglob("*") if path.is_file()]


def test_a_geotiff_keeps_its_place_in_a_window(tmp_path, storage):
    path = geotiff(tmp_path / "a.tif", NOISE.transpose(2, 0, 1))
    place = intake.store(storage, path).georeference
    [(longitude, latitude)] = place.to_lon_lat([(0, 0)])
    assert (longitude, latitude) == pytest.approx((-87, 33.665), abs=1e-3)  # The zone's central meridian.
    assert place.to_pixels([(500_050, 3_724_990)], "EPSG:32616") == [pytest.approx((100, 20))]

    window = exported(storage, path, window=(100, 20, 300, 120), georeference=place)
    assert (pixels.read(window) == NOISE[20:120, 100:300]).all()
    [corner] = pixels.inspect(window).georeference.to_pixels([(longitude, latitude)])
    assert corner == pytest.approx((-100, -20), abs=1e-4)
    assert pixels.inspect(exported(storage, path)).georeference is None


@pytest.mark.parametrize(
    ("kind", "orientation"), [("MPO", 1), ("MPO", 6), ("PNG", 1), ("TIFF", 1), ("WEBP", 1)]
)
def test_pixels_leave_without_tags_or_further_frames(tmp_path, storage, kind, orientation):
    path = tmp_path / f"a.{'JPG' if kind == 'MPO' else kind.lower()}"
    more = {"save_all": True, "append_images": [Image.new("RGB", (64, 64))]} if kind == "MPO" else {}
    notes = {"xmp": b"<SERIAL-1234/>", "comment": b"SERIAL-1234", "exif": tags(orientation).tobytes()}
    scenes.picture().save(path, kind, **notes, **more)
    assert b"SERIAL" in path.read_bytes()

    target = exported(storage, path)

    assert b"SERIAL" not in target.read_bytes()
    assert pixels.inspect(target).camera == Camera()
    assert kind != "MPO" or target.read_bytes().count(b"\xff\xd8\xff") == 1
    with Image.open(target) as picture:
        loss = np.abs(np.asarray(picture).astype(int) - pixels.read(path)).mean()
    assert loss < 1.5 if orientation != 1 else loss == 0


@pytest.mark.parametrize("window", [None, (110, 60, 400, 300)])
def test_a_redaction_hides_its_box_and_nothing_else(tmp_path, storage, monkeypatch, window):
    monkeypatch.setattr(strips, "_STRIP_PIXELS", 400 * 30)
    Image.fromarray(NOISE).save(path := tmp_path / "a.png")
    boxes = [Box(120, 100, 80, 30, 30), Box(398, 298, 20, 20), Box(900, 900, 5, 5)]
    left, top, _, _ = window or (0, 0, 0, 0)
    hidden, near = (np.zeros(NOISE.shape[:2], np.uint8) for _ in range(2))
    for box in boxes:
        for mask, margin in ((hidden, -1), (near, 6)):
            corners = Box(box.cx, box.cy, box.w + margin, box.h + margin, box.angle).corners
            ImageDraw.Draw(layer := Image.new("1", (400, 300))).polygon(corners, 1)
            mask |= np.asarray(layer)

    sent = pixels.read(exported(storage, path, redactions=boxes, window=window))
    for shown in (sent, redacted(NOISE, boxes)[top:, left:]):
        assert shown[hidden[top:, left:] > 0].std() < NOISE.std() / 6
        assert (shown == NOISE[top:, left:])[near[top:, left:] == 0].all()


def test_an_orthomosaic_is_cut_from_tiles_as_an_array_would_be(tmp_path, storage, monkeypatch):
    monkeypatch.setattr(tiles, "_MOST_IN_MEMORY", 10**6)
    whole = np.asarray(Image.fromarray(NOISE[:12, :20]).resize((2051, 1100), Image.Resampling.BICUBIC))
    pyvips.Image.new_from_array(whole).write_to_file(str(tmp_path / "a.png"))
    mosaic = tiles.pixels_of(storage, intake.store(storage, tmp_path / "a.png").sha256, (2051, 1100))
    assert not isinstance(mosaic, np.ndarray)
    assert mosaic.shape == whole.shape
    edge = np.ix_(np.arange(1090, 1120).clip(0, 1099), np.arange(-9, 30).clip(0))
    for key in (np.s_[500:600, 1000:3000], np.s_[::5, ::5], np.s_[-1:, -1:], edge):
        assert np.abs(mosaic[key].astype(int) - whole[key]).mean() < 2.5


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


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_large_file_that_can_only_be_decoded_whole_is_refused(monkeypatch, storage, tmp_path, suffix):
    monkeypatch.setattr(limits, "WHOLE_IMAGE_PIXELS", 100_000)
    strips.picture_of(NOISE).write_to_file(path := tmp_path / f"a{suffix}", interlace=True)
    with pytest.raises(TooLarge, match="progressive"):
        intake.store(storage, path)

    strips.picture_of(NOISE).write_to_file(path)
    assert intake.store(storage, path).width == 400
