import numpy as np
import pytest

from rea.geometry.box import Box
from rea.language.colour import Colourimeter
from rea.language.meaning import Colour
from tests.support import scenes

CAR = Box(400, 250, 60, 28, 25)


def grades(paint, box=CAR, change=lambda picture: picture):
    picture = scenes.picture(
        [(box, paint), (Box(60, 60, 50, 50), scenes.BLUE), (Box(700, 60, 50, 50), "white")]
    )
    return Colourimeter(np.asarray(change(picture).convert("RGB"))).measure(box)


@pytest.mark.parametrize(
    ("paint", "colour"),
    [
        ("#f4f4f0", "white"),
        ("#202328", "dark"),
        (scenes.RED, "red"),
        (scenes.YELLOW, "yellow"),
        (scenes.GREEN, "green"),
        (scenes.BLUE, "blue"),
    ],
)
def test_plain_paint_has_its_one_name(paint, colour):
    assert {name: grade > 0 for name, grade in grades(paint).items() if grade >= 0} == {colour: True}


@pytest.mark.parametrize(
    ("paint", "colour"), [("#b4b6ba", Colour.WHITE), ("#f08a1c", Colour.YELLOW), ("#1fb5b0", Colour.GREEN)]
)
def test_paint_between_names_is_neither_true_nor_false(paint, colour):
    assert grades(paint)[colour] == 0


def test_no_colour_is_claimed_on_grey_dark_or_tiny_crops():
    assert grades("white", change=lambda picture: picture.convert("L")) == {}
    assert grades(scenes.RED, change=lambda picture: picture.point(lambda value: value // 4)) == {}
    assert grades(scenes.RED, Box(400, 250, 12, 8))[Colour.RED] == 0


def test_a_box_that_hangs_over_the_border_is_measured_where_it_can_be():
    assert grades(scenes.RED, Box(5, 250, 60, 28))[Colour.RED] > 0
    assert grades(scenes.RED, Box(799.9, 499.9, 0.1, 0.1)) == {}
