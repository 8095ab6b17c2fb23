from dataclasses import replace
from uuid import uuid4

import pytest

from rea.language.attributes import Placement, Quality
from rea.language.meaning import Beside, Colour, Furthest, Ground, InGroup, Landmark, Meaning, Side
from rea.language.nouns import Noun, noun_of
from rea.language.wording import find_target, word

WINDOW = (0, 0, 100, 100)


def wordings(meaning, *names):
    nouns = dict(enumerate(map(noun_of, names), 1))
    return {word(replace(meaning, variety=variety), nouns) for variety in range(200)}


def texts(meaning, *names):
    return {wording.text for wording in wordings(meaning, *names)}


@pytest.mark.parametrize(
    ("name", "singular", "plural"),
    [
        ("people", "person", "people"),
        ("Storage_Tanks", "storage tank", "storage tanks"),
        ("OtherVehicle", "other vehicle", "other vehicles"),
        ("small-vehicle", "small vehicle", "small vehicles"),
        ("two-wheeler", "two-wheeler", "two-wheelers"),
        ("BUS", "bus", "buses"),
        ("SUVs", "SUV", "SUVs"),
        ("aircraft", "aircraft", "aircraft"),
        ("overpass", "overpass", "overpasses"),
        ("vegetation", "patch of vegetation", "patches of vegetation"),
        ("person on bike", "person on bike", "people on bike"),
        ("汽车", "汽车", "汽车"),
        ("F-16", "F-16", "F-16s"),
    ],
)
def test_any_category_name_becomes_a_noun(name, singular, plural):
    assert noun_of(name) == Noun(singular, plural)


def test_a_sentence_varies_and_its_span_never_marks_the_landmark():
    bus = Landmark(uuid4(), Meaning(WINDOW, 2, Colour.RED))
    found = wordings(Meaning(WINDOW, 1, Colour.WHITE, Ground.ROAD, Beside(bus, Side.LEFT)), "van", "bus")
    assert "the white van on the road, just left of the red bus" in {wording.text for wording in found}
    assert len(found) >= 6
    assert {wording.text[slice(*wording.target_span)] for wording in found} == {"white van"}


def test_colour_goes_where_english_puts_it():
    assert texts(Meaning(WINDOW, 1, Colour.RED), "small-vehicle") == {"the small red vehicle"}
    assert "the two people in dark clothes" in texts(Meaning(WINDOW, 1, Colour.DARK, count=2), "person")
    assert "the leftmost blue ship" in texts(
        Meaning(WINDOW, 1, Colour.BLUE, order=Furthest(Side.LEFT)), "ship"
    )


@pytest.mark.parametrize(
    ("value", "placement", "count", "text"),
    [
        ("parked", Placement.BEFORE, 1, "the parked red car"),
        ("SUV", Placement.INSTEAD, 2, "the two red SUVs"),
        ("with a trailer", Placement.AFTER, 0, "the red car with a trailer"),
    ],
)
def test_an_attribute_stands_where_its_owner_put_it(value, placement, count, text):
    assert texts(
        Meaning(WINDOW, 1, Colour.RED, count=count, quality=Quality("a", value, placement)), "car"
    ) == {text}


def test_groups_are_counted():
    assert texts(Meaning(WINDOW, 1, place=InGroup(2), count=2), "sheep") == {"the pair of sheep"}
    assert texts(Meaning(WINDOW, 1, place=InGroup(3), count=3), "bus") == {"the group of three buses"}


def test_the_target_is_found_in_typed_text():
    assert find_target("Two Cars by the carport", noun_of("car")) == (4, 8)
    assert find_target("the one by the carport", noun_of("car")) is None
