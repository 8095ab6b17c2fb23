"""Label files as people save them, and as they break."""

import json
import re
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rea import limits
from rea.errors import Invalid
from rea.formats import json_stream
from rea.formats.record import ExpressionRecord, ImageRecord, RegionRecord
from rea.formats.source import SourceFile
from rea.geometry.box import Box
from rea.terms import Split
from tests.support.datasets import NAMES, READABLE, SIZE, UTM, Found, written

PATHS = "f/a.jpg", "f/empty.jpg"
_ID = re.compile(r'("(?:id|image_id|category_id|ann_id|annotation_ids)":\[?)(\d+)')


def spread(text, suffix):
    return json.dumps(json.loads(text), indent="\t") if suffix in {".json", ".geojson"} else text


VARIANTS = {
    "a byte-order mark": lambda text, _: f"\ufeff{text}",
    "CRLF": lambda text, suffix: spread(text, suffix).replace("\n", "\r\n"),
    "blank lines": lambda text, _: f"\n{text}\n \n".replace("\n", "\n\n"),
    "no last line end": lambda text, _: text.rstrip(),
    "tabs": lambda text, suffix: re.sub("[ ,]", "\t", text) if suffix == ".txt" else spread(text, suffix),
    "decimal commas": lambda text, suffix: text.replace(".", ",") if suffix == ".txt" else text,
    "trailing commas": lambda text, suffix: (
        re.sub(r"(\d)\n", r"\1,\n", text)
        if suffix == ".txt"
        else re.sub(r'([\d"\]}])(\n\t*[\]}])', r"\1,\2", spread(text, suffix))
    ),
    "string ids": lambda text, _: _ID.sub(r'\1"\2"', text),
    "ids from 0": lambda text, _: _ID.sub(lambda match: f"{match[1]}{int(match[2]) - 1}", text),
    "Windows paths": lambda text, suffix: text.replace(
        "f/a.jpg", r"D:\Sets\F\A.JPG" if suffix == ".xml" else r"D:\\Sets\\F\\A.JPG"
    ),
}


def exported(folder, name):
    regions = [RegionRecord("car", Box(120, 210, 40, 20, 30)), RegionRecord("van", Box(500.5, 100, 41, 20))]
    said = [ExpressionRecord("the car", [0]), ExpressionRecord("a van, é", [1], target_span=(2, 5))]
    images = [
        ImageRecord(PATHS[0], SIZE, NAMES, None, Split.VAL, regions, said, georeference=UTM),
        ImageRecord(PATHS[1], SIZE, NAMES, None, Split.VAL, georeference=UTM),
    ]
    written(folder, name, images)
    return {p: p.read_text() for p in folder.rglob("*.*") if p.suffix != ".p" and p.name != ".rea-export"}


@pytest.mark.parametrize("name", READABLE)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, name):
    files = exported(folder := tmp_path / "out", name)

    def read():
        found = Found(folder, PATHS)
        return found.problems, {
            k: (v.regions, v.expressions, v.complete, v.split) for k, v in found.images.items()
        }

    clean = read()
    assert (clean[0], len(clean[1][PATHS[0]][0])) == ([], 2)
    for variant, change in VARIANTS.items():
        for path, text in files.items():
            path.write_text(change(text, path.suffix), newline="")
        assert read() == clean, variant
    for path, text in files.items():
        path.unlink()
        path.with_suffix(path.suffix.upper()).write_text(text, encoding="utf-8")
    assert read() == clean


@pytest.mark.parametrize("name", READABLE)
def test_a_file_that_is_cut_or_scrambled_anywhere_is_reported_and_never_crashes(tmp_path, name):
    for path, text in exported(folder := tmp_path / "out", name).items():
        for at in range(3, len(text), max(len(text) // 12, 7)):
            for damaged in (text[:at], f"{text[:at]}\0x{text[at:]}"):
                path.write_text(damaged)
                found = Found(folder, PATHS)
                if path.suffix in {".json", ".geojson", ".xml"} and damaged.strip() != text.strip():
                    assert found.problems
        path.write_text(text)


@pytest.mark.parametrize(
    ("file", "text", "problem"),
    [
        ("a.txt", "0 .5 .5 .1 .1\n\n0 .5 .5 0 .1", "a.txt, line 3: Its box has no width or no height."),
        (
            "a.txt",
            "1,2,30,40,1,4,0,0\n1,2,30,0,1,4,0,0,",
            "a.txt, line 2: Its box has no width or no height.",
        ),
        (
            "a.txt",
            ",2,30,40,1,4,0,0\n1,2,30,40,1,4,0,0",
            "line 1: Its left must be a number, but is missing.",
        ),
        ("a.txt", "#N/A,2,30,40,1,4,0,0\n1,2,30,40,1,4,0,0", "line 1: Its left must be a number"),
        ("a.txt", "0 .5 .5 .1 .1\n0 .5 nan .1 .1", "line 2: Its coordinate must be a number, but is 'nan'."),
        ("a.txt", "0 .5 .5 .1 .1\n0 .4 .5 .1 .1\n0 500 250 40 20", "line 3: It seems to be in pixels"),
        ("a.txt", "1,2,30,40,1,4,0,0\n1,2,30,40,1,12,0,0", "line 2: There is no category 12"),
        (
            "a.txt",
            "0 0 9 0 9 9 0 9 car\n1 2 3",
            "line 2: It has 3 fields, but DOTA has 8 numbers and a class.",
        ),
        (
            "a.xml",
            "<annotation>\n<object><name>car</name><robndbox><cx>9</cx><cy>9</cy><w>4</w><h>4</h><angle>0</angle>"
            "</robndbox></object>\n<object><name>car</name></object></annotation>",
            "a.xml, line 3: It has neither",
        ),
    ],
)
def test_a_bad_line_is_named_costs_only_itself_and_leaves_its_image_incomplete(tmp_path, file, text, problem):
    (tmp_path / file).write_text(text)
    found = Found(tmp_path)
    [reported] = found.problems
    assert problem in str(reported)
    assert found.images["a.jpg"].regions
    assert found.images["a.jpg"].complete == []


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("refs(unc).p", b"cos\nsystem\n(S'false'\ntR.", "never loaded"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY e "car">]><annotation>&e;</annotation>', "entities"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY e SYSTEM "b.txt">]><annotations>&e;</annotations>', "entities"),
        ("a.txt", b"10 20 30 20 30 40 10 40 3 0", "Name the format"),
        ("a.txt", b"10,20,30,40,1,4,0,", "Name the format"),
        ("a.txt", b"\xff\xfa\x00\x81" * 9, "UTF-8"),
        ("a.json", b'[{"image_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}]', "COCO results"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("refs.json", b'[{"ann_id": 1, "image_id": 1, "sentences": []}]', "instances.json"),
        ("a.json", b'{"features": [], "crs": {"properties": {"name": "+init=a:b"}}}', "EPSG code"),
        (
            "a.geojson",
            b'{"features": [{"geometry": {"type": "Polygon", "coordinates": [[[500, 1], [2, 3], [4, 9]]]}}]}',
            "names no other `crs`",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_unsafe_or_ambiguous_is_refused_with_its_cause(tmp_path, file, content, cause):
    (tmp_path / file).write_bytes(content)
    found = Found(tmp_path)
    assert (found.images, len(found.problems)) == ({}, 1)
    assert cause in str(found.problems[0])


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.json", '[{"data": {"image": "a.jpg", "x": [%s]}}]' % ("[1,]," * 100_000)),
        ("a.json", '[{"data": {"image": "data:image/png;base64,%s"}}]' % ("A/" * 500_000)),
        ("a.txt", "9" * 10**6 + "x 1 2 3 4"),
    ],
    ids=["trailing commas", "a picture as its own address", "digits"],
)
def test_a_long_entry_takes_no_time_by_the_square_of_its_length(tmp_path, file, text):
    """Each took minutes."""
    (tmp_path / file).write_text(text)
    found = Found(tmp_path)
    assert len(found.images) + len(found.problems) == 1


def test_naming_the_format_settles_what_is_ambiguous(tmp_path):
    (tmp_path / "a.txt").write_text("10 20 30 20 30 40 10 40 3 0")
    assert Found(tmp_path, stated="dota").image.regions[0].category == "3"
    (tmp_path / "a.txt").write_text("0 .1 .1 .2 .2 .1 .3 0 .2")
    assert Found(tmp_path).image.regions[0].outline is None
    assert len(Found(tmp_path, stated="yolo").image.regions[0].outline[0]) == 4


@pytest.mark.parametrize("name", READABLE)
def test_an_image_past_the_limit_of_regions_gets_none(tmp_path, monkeypatch, name):
    exported(tmp_path / "out", name)
    monkeypatch.setattr(limits, "REGIONS_PER_IMAGE", 1)
    found = Found(tmp_path / "out", PATHS)
    assert PATHS[0] not in found.images
    assert "over the limit of 1 regions an image" in str(found.problems[0])


@pytest.mark.parametrize(
    "text",
    [
        'image,sentence\na.jpg,"the car, in red"\n',
        '\ufeffSurvey;\r\n\r\nText; File Name\r\n"the car, in red"; a.jpg\r\n;\r\n',
        "n\tcaption\tfile_name\n1\tthe car, in red\tC:\\f\\a.jpg",
    ],
)
def test_a_spreadsheet_of_sentences_reads_however_it_was_saved(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, newline="")
    assert Found(tmp_path).image.unplaced == ["the car, in red"]


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=40)
@given(st.lists(values, max_size=4), st.integers(0, 60))
def test_json_reads_the_same_wherever_a_chunk_ends(tmp_path_factory, entries, before_the_end):
    file = SourceFile(PurePosixPath("a.json"), tmp_path_factory.getbasetemp() / "chunks.json")
    file.path.write_text(f"[{' ' * (2**16 - before_the_end)}{',\n'.join(map(json.dumps, entries))}]")
    assert list(json_stream.entries(file)) == list(enumerate(entries, 1))
    file.path.write_text(file.path.read_text()[:-1])
    with pytest.raises(Invalid, match="cut short"):
        list(json_stream.entries(file))
