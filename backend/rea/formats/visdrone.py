"""VisDrone DET: a text file for each image, with a line of whole numbers for each object."""

from rea.errors import Invalid
from rea.formats.collector import Collector
from rea.formats.output import Output
from rea.formats.record import Dataset
from rea.formats.source import LabelSet, Surroundings, number
from rea.geometry.box import Box
from rea.terms import Split
from rea.text import fold

CATEGORIES = (
    *("ignored region", "pedestrian", "people", "bicycle", "car", "van"),
    *("truck", "tricycle", "awning-tricycle", "bus", "motor", "others"),
)
_IGNORED, _OTHERS = 0, 11
_NUMBERS = frozendict({name: n for n, name in enumerate(CATEGORIES)} | {"person": 1, "motorcycle": 10})
_FIELDS = ("left", "top", "width", "height", "score", "category", "truncation", "occlusion")


def collect(labels: LabelSet, _around: Surroundings, into: Collector) -> None:
    for name in CATEGORIES[1:_OTHERS]:
        into.category(name)
    for file in labels.files:
        with into.reading(file):
            page = into.page(file.stem, None, is_complete=True, split=file.split)
            for line, fields in into.rows(file):
                with into.entry(line, page):
                    if len(fields) not in {6, 8}:
                        raise Invalid(f"It has {len(fields)} fields, but VisDrone has 8.")
                    left, top, width, height, score, kind, *rest = map(number, fields, _FIELDS, strict=False)
                    if kind not in range(len(CATEGORIES)):
                        raise Invalid(f"There is no category {fields[5]}: VisDrone's run from 0 to 11.")
                    is_result = rest == [-1, -1] or score not in {0, 1}
                    is_ignore = score == 0 and not is_result
                    is_area = kind == _IGNORED or (kind == _OTHERS and is_ignore)
                    into.region(
                        *(page, None if is_area else CATEGORIES[int(kind)]),
                        Box(left + width / 2, top + height / 2, width, height),
                        is_ignore=is_ignore,
                        score=score if is_result else None,
                    )


def number_of(category: str) -> int:
    return _NUMBERS.get(fold(category)) or _OTHERS


def emit(dataset: Dataset, out: Output) -> None:
    for image in dataset.images:
        (stem, suffix), split = out.flat_name(image), image.split or Split.TRAIN
        out.add_picture(image, f"{split}/images/{stem}{suffix}")
        lines = []
        for region in image.regions:
            left, top, right, bottom = out.whole_pixels(region, image)
            score, kind = (0, _IGNORED) if region.is_ignore else (1, number_of(region.category))
            out.counts["boxes_as_others"] += kind == _OTHERS and fold(region.category) != "others"
            lines.append(f"{left},{top},{right - left},{bottom - top},{score},{kind},0,0")
        out.write_lines(f"{split}/annotations/{stem}.txt", lines)
