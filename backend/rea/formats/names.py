"""The formats' names, apart from their code so that `rea --help` can list them at once."""

from enum import StrEnum, auto


class Format(StrEnum):
    COCO = auto()
    REFCOCO = auto()
    GREFCOCO = auto()
    MDETR = auto()
    ODVG = auto()
    QWEN = auto()
    DOTA = auto()
    YOLO = auto()
    YOLO_OBB = "yolo-obb"
    VOC = auto()
    VISDRONE = auto()
    CVAT = auto()
    LABEL_STUDIO = "label-studio"
    GEOJSON = auto()


class Family(StrEnum):
    """Whom a `qwen` export is for. Each wants its boxes on another scale."""

    QWEN2_VL = "qwen2-vl"
    QWEN2_5_VL = "qwen2.5-vl"
    QWEN3_VL = "qwen3-vl"
    MS_SWIFT = "ms-swift"
