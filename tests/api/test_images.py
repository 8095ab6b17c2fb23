import io
from fractions import Fraction
from pathlib import PurePosixPath

import av
import numpy as np
import pytest
from PIL import Image, ImageEnhance

from rea.errors import Invalid
from rea.geometry.box import Box
from rea.images import fingerprints, intake, pixels
from rea.images.conditions import Conditions, View
from rea.images.tables import Image as ImageRow
from rea.storage.files import Storage
from tests.support import scenes

only_sqlite = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


def land(seed, left=0):
    """Fields of random shades, seen from a drone that has moved `left` pixels."""
    fields = np.random.default_rng(seed).integers(40, 200, (18, 64, 3), dtype=np.uint8)
    return (
        Image.fromarray(fields).resize((1280, 360), Image.Resampling.BICUBIC).crop((left, 0, left + 640, 360))
    )


def video(path, container, *, seconds=5, rotation=0):
    """Ten frames a second, each four grey levels lighter than the last, with a white top left corner."""
    with av.open(path, "w", container) as file:
        stream = file.add_stream("mpeg4", rate=10, width=64, height=48, bit_rate=10**6)
        if rotation:
            stream.set_display_rotation(rotation)
        for number in range(10 * seconds):
            picture = np.full((48, 64, 3), 4 * number, dtype=np.uint8)
            picture[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(picture)
            frame.pts, frame.time_base = number, Fraction(1, 10)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


@only_sqlite
def test_tiles_and_crops_show_a_large_image_at_any_size(ana, project, work):
    picture = scenes.picture([(Box(1000, 600, 2000, 1200), scenes.RED)], (2049, 1300))
    ana.upload(project, {"wide.png": scenes.encoded(picture, compress_level=1)})
    work("import")
    [image] = ana.images(project)

    def fetch(address):
        response = ana.client.get(address).raise_for_status()
        assert "immutable" in response.headers["Cache-Control"]
        return Image.open(io.BytesIO(response.content))

    def crop(side):
        return fetch(
            f"{image['crop_url']}&left={2000 - side // 2}&top={600 - side // 2}&side={side}&size=128"
        )

    assert fetch(image["tile_url"].format(z=3, x=0, y=0)).size == (image["tile_size"],) * 2
    assert fetch(image["tile_url"].format(z=3, x=4, y=2)).size == (1, 276)
    assert ana.client.get(image["tile_url"].format(z=4, x=0, y=0)).status_code == 404
    assert fetch(image["thumbnail_url"]).width == 512
    for side in (40, 900):
        assert [crop(side).getpixel((x, 50))[1] < 80 for x in (60, 68)] == [True, False]
    assert max(crop(900).getpixel((100, 50))) < 10  # Past the border.
    assert crop(10**7).size == (128, 128)


@pytest.mark.parametrize("container", ["mp4", "matroska", "avi", "mpegts"])
def test_a_video_is_sampled_into_one_flight(tmp_path, container):
    storage = Storage(tmp_path / "data")
    frames = dict(intake.take(storage, video(tmp_path / "a", container), PurePosixPath("day 1/clip.MP4")))
    assert [str(name) for name in frames] == [f"day 1/clip.MP4/clip-0000{n}.jpg" for n in ("00", "20", "40")]
    shades = [int(pixels.read(storage.original(frame.sha256))[30, 40, 0]) for frame in frames.values()]
    assert shades == pytest.approx([0, 80, 160], abs=3)


def test_a_turned_video_comes_out_upright_and_a_broken_one_is_refused(tmp_path):
    storage, name = Storage(tmp_path / "data"), PurePosixPath("a.mp4")
    path = video(tmp_path / "a.mp4", "mp4", seconds=1, rotation=-90)  # Clockwise.
    [(_, frame)] = intake.take(storage, path, name)
    assert (frame.width, frame.height) == (48, 64)
    assert pixels.read(storage.original(frame.sha256))[5, -5].min() > 240
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(Invalid, match="damaged or cut short"):
        list(intake.take(storage, path, name))


def test_near_identical_frames_are_marked_until_the_view_has_moved_on(ana, project, work):
    frames = {
        "a/0.jpg": land(0),
        "a/1.jpg": ImageEnhance.Brightness(land(0, 2)).enhance(1.2),
        "a/2.jpg": land(0, 3).resize((320, 180)),
        "a/3.jpg": land(0, 100),
        "a/4.jpg": land(1),
        "a/5.jpg": Image.new("RGB", (640, 360), (9, 9, 9)),
        "a/6.jpg": Image.new("RGB", (640, 360), (99, 99, 99)),
    }
    ana.upload(project, {name: scenes.encoded(frame) for name, frame in frames.items()})
    work("import")
    first, second, third, *_ = images = ana.images(project)
    assert [image["duplicate_of"] for image in images] == [None, first["id"], first["id"], *[None] * 4]
    assert ana.images(project, show="duplicate") == [second, third]


def test_matches_among_many_are_those_of_a_search_through_all():
    random = np.random.default_rng(0)
    among = random.random((5000, 256)) < 0.5
    wanted = np.vstack([among[:200] ^ (random.random((200, 256)) < 0.1), random.random((200, 256)) < 0.5])
    wanted, among = ([np.packbits(bits).tobytes().hex() for bits in some] for some in (wanted, among))
    expected = {n: at for n, one in enumerate(wanted) if (at := fingerprints.nearest(one, among)) is not None}
    hovering = [wanted[0]] * 50

    found = fingerprints.matches_across([*among, *wanted, *hovering], [0] * 5000 + [1] * 450)

    assert len(expected) > 190
    expected |= dict.fromkeys(range(400, 450), 0)
    assert {place - 5000: at for place, at in found.items() if place >= 5000} == expected


def test_a_corrected_condition_outlasts_drafting():
    image = ImageRow(corrected_conditions={})
    image.view = "oblique"
    image.drafted_conditions = Conditions(View.TOP_DOWN, "harbour")
    assert image.conditions == Conditions(View.OBLIQUE, "harbour")
    assert not image.is_top_down
