import numpy as np

from rea.geometry.box import Box
from rea_worker.pipeline import marks
from tests.support import scenes


def test_marks_leave_every_pixel_of_small_objects_alone_even_in_a_crowd():
    boxes = [Box(100.5 + 19 * column, 100.5 + 19 * row, 15, 15) for row in range(4) for column in range(6)]
    pixels = np.asarray(scenes.picture([(box, scenes.RED) for box in boxes], (1366, 768)))

    marked = np.asarray(marks.overview(pixels, boxes))

    assert (marked != pixels).any()
    for box in boxes:
        left, top, right, bottom = map(round, box.bounds)
        assert (marked[top:bottom, left:right] == pixels[top:bottom, left:right]).all()


def test_a_crop_comes_from_the_full_size_image_and_its_frame_stands_clear():
    box = Box(2000, 1000, 15, 15)
    pixels = np.asarray(scenes.picture([(box, scenes.RED)], (4000, 2250)))

    sheet = np.asarray(marks.crop_sheet(pixels, [box])).astype(int)

    rows, columns = np.nonzero(sheet[..., 0] - sheet[..., 1] > 120)
    assert min(np.ptp(rows), np.ptp(columns)) > 70
    assert len(rows) > 0.93 * (np.ptp(rows) + 1) * (np.ptp(columns) + 1)
