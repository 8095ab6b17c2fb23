"""Each format's reader and writer, and what it can hold."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

from rea.formats import (
    coco,
    cvat,
    dota,
    geojson,
    label_studio,
    mdetr,
    odvg,
    qwen,
    refcoco,
    sentence_list,
    visdrone,
    voc,
    yolo,
)
from rea.formats.collector import Collector
from rea.formats.names import Format
from rea.formats.output import Output
from rea.formats.record import Dataset
from rea.formats.source import LabelSet, Surroundings


class Holds(Flag):
    NOTHING_MORE = 0
    ANGLE = auto()
    OUTLINE = auto()
    IGNORE_REGIONS = auto()
    TEXT = auto()
    ANY_TARGETS = auto()  # A sentence may have several, or none.
    UNSPOKEN_BOXES = auto()  # Those that no sentence is about.


@dataclass(frozen=True, slots=True)
class Codec:
    title: str
    collect: Callable[[LabelSet, Surroundings, Collector], None] | None
    emit: Callable[[Dataset, Output], None]
    holds: Holds
    file: str | None = None  # Where it is one file.
    is_for_detection: bool = False  # Its trainers take whatever has no box for background.


_ALL = ~Holds.NOTHING_MORE
_BOXES, _SPEECH = Holds.UNSPOKEN_BOXES, Holds.TEXT | Holds.ANY_TARGETS
_TOOL = _BOXES | Holds.ANGLE | Holds.IGNORE_REGIONS | Holds.TEXT

CODECS: frozendict[Format, Codec] = frozendict(
    {
        Format.COCO: Codec("COCO", coco.collect, coco.emit, _ALL, coco.FILE),
        Format.REFCOCO: Codec("RefCOCO", refcoco.collect, refcoco.emit_refcoco, _ALL & ~Holds.ANY_TARGETS),
        Format.GREFCOCO: Codec("gRefCOCO", refcoco.collect, refcoco.emit_grefcoco, _ALL),
        Format.MDETR: Codec(
            "MDETR", mdetr.collect, mdetr.emit, _SPEECH | Holds.ANGLE | Holds.OUTLINE, mdetr.FILE
        ),
        Format.ODVG: Codec("ODVG", odvg.collect, odvg.emit, _SPEECH, odvg.FILE),
        Format.QWEN: Codec("Qwen-VL", None, qwen.emit, _SPEECH, qwen.FILE),
        Format.DOTA: Codec("DOTA", dota.collect, dota.emit, _TOOL & ~Holds.TEXT, is_for_detection=True),
        Format.YOLO: Codec("YOLO", yolo.collect, yolo.emit_upright, _BOXES, is_for_detection=True),
        Format.YOLO_OBB: Codec(
            "YOLO-OBB", yolo.collect, yolo.emit_oriented, _BOXES | Holds.ANGLE, is_for_detection=True
        ),
        Format.VOC: Codec("Pascal VOC", voc.collect, voc.emit, _TOOL, is_for_detection=True),
        Format.VISDRONE: Codec(
            "VisDrone", visdrone.collect, visdrone.emit, _BOXES | Holds.IGNORE_REGIONS, is_for_detection=True
        ),
        Format.CVAT: Codec("CVAT", cvat.collect, cvat.emit, _TOOL, cvat.FILE),
        Format.LABEL_STUDIO: Codec(
            "Label Studio", label_studio.collect, label_studio.emit, _TOOL, label_studio.FILE
        ),
        Format.GEOJSON: Codec("GeoJSON", geojson.collect, geojson.emit, _TOOL | Holds.OUTLINE, geojson.FILE),
    }
)


def read(labels: LabelSet, around: Surroundings) -> Collector:
    collect = CODECS[labels.format].collect if labels.format else sentence_list.collect
    if collect is None:
        raise ValueError(f"{labels.format} is only written.")
    collect(labels, around, into := Collector())
    into.finish()
    return into


def title_of(labels: LabelSet) -> str:
    return CODECS[labels.format].title if labels.format else "a list of sentences"
