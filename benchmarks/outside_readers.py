"""Do other people's tools read our exports to the same corners, and do we read what they write?

It drives the `rea` command, and runs in an environment of its own:

    python3.14 -m venv /tmp/readers
    /tmp/readers/bin/pip install pycocotools supervision datumaro label-studio-sdk shapely
    /tmp/readers/bin/python benchmarks/outside_readers.py .venv/bin/rea
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import contextlib
import io
import json
import math
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import datumaro
import numpy as np
import shapely
import shapely.geometry
import supervision
from datumaro.components.annotation import RotatedBbox
from label_studio_sdk.converter.imports.coco import convert_coco_to_ls
from label_studio_sdk.converter.utils import convert_annotation_to_yolo_obb
from label_studio_sdk.label_interface import LabelInterface
from PIL import Image, TiffImagePlugin
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

type Corners = list[tuple[float, float]]
type Objects = list[tuple[str, str, Corners]]  # The image's stem, the category and the corners.

WIDTH, HEIGHT = 1000, 500
NAMES = ("car", "van", "bus")
STEMS = ("a", "b", "map")
WEST, NORTH, STEP = 8.5, 47.3, 1e-6  # The GeoTIFF is in degrees, so that its corners need no library.


def turned(cx: float, cy: float, w: float, h: float, degrees: float = 0) -> Corners:
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    points = (
        complex(cx, cy) + complex(x * w, y * h) / 2 * turn for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    )
    return [(point.real, point.imag) for point in points]


def upright(left: float, top: float, right: float, bottom: float) -> Corners:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def hulls(objects: Objects) -> Objects:
    return [(stem, name, upright(*shapely.MultiPoint(corners).bounds)) for stem, name, corners in objects]


def paired(values: Iterable[float]) -> Corners:
    return [(x, y) for x, y in np.reshape(list(values), (-1, 2)).tolist()]


def worst_error(truth: Objects, found: Objects) -> float:
    """In pixels, corner for corner, so that a lost heading or a wrong category shows."""
    if len(truth) != len(found):
        return math.inf
    return max(
        min(
            (
                max(map(math.dist, corners, other[2], strict=True))
                for other in found
                if other[:2] == (stem, name)
            ),
            default=math.inf,
        )
        for stem, name, corners in truth
    )


class Bench:
    def __init__(self, command: str, root: Path) -> None:
        self.command, self.root = command, root
        self.truth: Objects = []
        self.exported = cache(self._export)
        random = Random(0)
        annotations: list[dict[str, object]] = []
        (images := root / "source/images").mkdir(parents=True)
        files = [f"{stem}.{'tif' if stem == 'map' else 'jpg'}" for stem in STEMS]
        for number, (stem, file) in enumerate(zip(STEMS, files, strict=True)):
            tags = TiffImagePlugin.ImageFileDirectory_v2()
            tags[33550], tags[33922] = (STEP, STEP, 0.0), (0.0, 0.0, 0.0, WEST, NORTH, 0.0)
            tags[34735] = (1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326)
            Image.new("RGB", (WIDTH, HEIGHT), (90, 40 * number, 90)).save(images / file, tiffinfo=tags)
            for _ in range(20):
                box = [random.uniform(*span) for span in ((90, 910), (90, 410), (8, 120), (8, 60))]
                box.append(random.choice((0, random.uniform(0, 360), random.uniform(0, 360))))
                kind = random.randrange(len(NAMES))
                self.truth.append((stem, NAMES[kind], turned(*box)))
                ids = {"id": len(annotations), "image_id": number, "category_id": kind}
                annotations.append({**ids, "bbox": [0, 0, 1, 1], "rotated_bbox": box})
        document = {
            "categories": [{"id": number, "name": name} for number, name in enumerate(NAMES)],
            "images": [{"id": number, "file_name": file} for number, file in enumerate(files)],
            "annotations": annotations,
            "expressions": [
                {"image_id": a["image_id"], "text": f"object {a['id']}", "annotation_ids": [a["id"]]}
                for a in annotations
            ],
        }
        (root / "source/labels.json").write_text(json.dumps(document))
        self.rea("import", "truth", root / "source/labels.json", "--images", images)

    def rea(self, *arguments: object) -> None:
        environment = os.environ | {"REA_DATA_DIR": str(self.root / "data")}
        done = subprocess.run(
            [self.command, *map(str, arguments)], env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr[:500])

    def _export(self, name: str) -> Path:
        self.rea("export", "truth", "--format", name, "--with-images", "--out", self.root / name)
        return self.root / name

    def imported(self, write: Callable[[Path], object]) -> Objects:
        """What `rea import` makes of the files that `write` puts in a folder, with no format named."""
        folder = self.root / f"theirs-{len(list(self.root.iterdir()))}"
        folder.mkdir()
        write(folder)
        self.rea("import", folder.name, folder, "--images", self.root / "source/images")
        self.rea("export", folder.name, "--out", back := folder.with_suffix(".json"))
        return by_pycocotools(back, boxes="rotated_bbox")


def by_pycocotools(path: Path, boxes: str = "segmentation") -> Objects:
    coco, found = COCO(str(path)), []
    for entry in coco.anns.values():
        x, y, w, h = entry["bbox"]
        corners = upright(x, y, x + w, y + h)
        if boxes != "bbox" and boxes in entry:
            corners = paired(entry[boxes][0]) if boxes == "segmentation" else turned(*entry[boxes])
        stem = Path(coco.imgs[entry["image_id"]]["file_name"]).stem
        found.append((stem, coco.cats[entry["category_id"]]["name"], corners))
    return found


def scored_against_itself(path: Path) -> Objects:
    coco = COCO(str(path))
    scorer = COCOeval(coco, coco.loadRes([entry | {"score": 1} for entry in coco.anns.values()]), "bbox")
    for step in (scorer.evaluate, scorer.accumulate, scorer.summarize):
        step()
    return by_pycocotools(path, "bbox") if math.isclose(scorer.stats[0], 1) else []


def of_supervision(dataset: Any) -> Objects:
    found = []
    for path, boxes in dataset.annotations.items():
        for i, kind in enumerate(boxes.class_id):
            is_turned = "xyxyxyxy" in boxes.data
            corners = paired(boxes.data["xyxyxyxy"][i].flat) if is_turned else upright(*boxes.xyxy[i])
            found.append((Path(path).stem, dataset.classes[kind], corners))
    return found


def supervisions_yolo(folder: Path, *, is_obb: bool = False) -> Any:
    parts = (str(folder / part) for part in ("images/train", "labels/train", "data.yaml"))
    return supervision.DetectionDataset.from_yolo(*parts, is_obb=is_obb)


def by_datumaro(folder: Path, name: str) -> Objects:
    dataset, found = datumaro.Dataset.import_from(str(folder), name), []
    labels = dataset.categories()[datumaro.AnnotationType.label]
    for item in dataset:
        for shape in item.annotations:
            if isinstance(shape, RotatedBbox):
                corners = turned(shape.cx, shape.cy, shape.w, shape.h, shape.r)
            elif isinstance(shape, datumaro.Bbox):
                corners = upright(*shape.points)
            else:
                continue
            found.append((Path(item.id).name, labels[shape.label].name, corners))
    return found


def datumaros(objects: Objects, *, is_turned: bool = False) -> Any:
    shapes = defaultdict(list)
    for stem, name, (first, second, third, _) in objects:
        cx, cy = (first[0] + third[0]) / 2, (first[1] + third[1]) / 2
        w, h, label = math.dist(first, second), math.dist(second, third), NAMES.index(name)
        angle = math.degrees(math.atan2(second[1] - first[1], second[0] - first[0])) % 360
        shapes[stem].append(
            RotatedBbox(cx, cy, w, h, angle, label=label)
            if is_turned
            else datumaro.Bbox(cx - w / 2, cy - h / 2, w, h, label=label)
        )
    items = [
        datumaro.DatasetItem(
            stem,
            subset=subset,
            annotations=shapes[stem],
            media=datumaro.Image.from_file(
                f"{stem}.{'tif' if stem == 'map' else 'jpg'}", size=(HEIGHT, WIDTH)
            ),
        )
        for stem, subset in zip(STEMS, ("train", "train", "val"), strict=True)
    ]
    return datumaro.Dataset.from_iterable(items, categories=list(NAMES))


def by_label_studio(folder: Path) -> Objects:
    interface, found = LabelInterface((folder / "label_config.xml").read_text()), []
    for task in json.loads((folder / "tasks.json").read_text()):
        [annotation] = task["annotations"]
        for result in annotation["result"] if interface.validate_annotation(annotation) else ():
            if result["type"] == "rectanglelabels":
                shares = convert_annotation_to_yolo_obb(result | result["value"])
                corners = [(x * WIDTH, y * HEIGHT) for x, y in shares]
                found.append(
                    (Path(task["data"]["image"]).stem, result["value"]["rectanglelabels"][0], corners)
                )
    return found


def by_shapely(path: Path) -> Objects:
    found = []
    for feature in json.loads(path.read_text())["features"]:
        shape = shapely.geometry.shape(feature["geometry"])
        if isinstance(shape, shapely.Polygon) and shape.is_valid and shape.exterior.is_ccw:
            corners = [((x - WEST) / STEP, (NORTH - y) / STEP) for x, y, *_ in shape.exterior.coords[:0:-1]]
            found.append(("map", feature["properties"]["label"], corners))
    return found


def shapelys(objects: Objects, folder: Path) -> None:
    features = []
    for _, name, corners in objects:
        shape = shapely.Polygon([(WEST + x * STEP, NORTH - y * STEP) for x, y in corners])
        geometry = json.loads(shapely.to_geojson(shapely.orient_polygons(shape)))
        features.append({"type": "Feature", "properties": {"label": name}, "geometry": geometry})
    (folder / "cars.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def checks(bench: Bench) -> Sequence[tuple[str, str, Objects, float, Callable[[], Objects]]]:
    """The tool, what it does, the objects that should come out, and to within how many pixels."""
    ours, theirs, exact, boxed = bench.exported, bench.imported, bench.truth, hulls(bench.truth)
    mapped, sets = [entry for entry in exact if entry[0] == "map"], supervision.DetectionDataset
    coco = "annotations.json"

    def voc() -> Any:
        return sets.from_pascal_voc(str(ours("voc") / "JPEGImages"), str(ours("voc") / "Annotations"))

    def yolo() -> Any:
        return supervisions_yolo(ours("yolo"))

    def as_yolo(to: Path) -> None:
        yolo().as_yolo(None, str(to / "labels"), str(to / "data.yaml"))

    def as_tasks(to: Path) -> None:
        yolo().as_coco(None, str(boxes := bench.root / "boxes.json"))
        convert_coco_to_ls(str(boxes), str(to / "tasks.json"), use_super_categories=False)
        (to / "tasks.label_config.xml").unlink()

    # VOC has whole pixels, half a pixel of error on each axis. Datumaro counts them from 0, which adds one.
    return [
        ("pycocotools", "reads coco, corners", exact, 0.01, lambda: by_pycocotools(ours("coco") / coco)),
        ("pycocotools", "reads coco, AP 1", boxed, 0.01, lambda: scored_against_itself(ours("coco") / coco)),
        (
            "pycocotools",
            "reads mdetr",
            exact,
            0.01,
            lambda: by_pycocotools(ours("mdetr") / "annotations_mdetr.json"),
        ),
        *(
            (
                "pycocotools",
                f"reads {n}",
                exact,
                0.01,
                lambda n=n: by_pycocotools(ours(n) / n / "instances.json"),
            )
            for n in ("refcoco", "grefcoco")
        ),
        (
            "supervision",
            "reads coco",
            boxed,
            0.01,
            lambda: of_supervision(sets.from_coco(str(ours("coco")), str(ours("coco") / coco))),
        ),
        ("supervision", "reads yolo", boxed, 0.01, lambda: of_supervision(yolo())),
        (
            "supervision",
            "reads yolo-obb",
            exact,
            0.01,
            lambda: of_supervision(supervisions_yolo(ours("yolo-obb"), is_obb=True)),
        ),
        ("supervision", "reads voc", boxed, 0.71, lambda: of_supervision(voc())),
        (
            "supervision",
            "writes coco",
            boxed,
            0.01,
            lambda: theirs(lambda to: yolo().as_coco(None, str(to / coco))),
        ),
        ("supervision", "writes yolo", boxed, 0.02, lambda: theirs(as_yolo)),
        (
            "supervision",
            "writes voc",
            boxed,
            1.5,
            lambda: theirs(lambda to: yolo().as_pascal_voc(None, str(to))),
        ),
        ("datumaro", "reads cvat", exact, 0.02, lambda: by_datumaro(ours("cvat"), "cvat")),
        ("datumaro", "reads dota", exact, 0.05, lambda: by_datumaro(ours("dota"), "dota")),
        ("datumaro", "reads voc", boxed, 2.2, lambda: by_datumaro(ours("voc"), "voc_detection")),
        ("datumaro", "reads yolo", boxed, 0.02, lambda: by_datumaro(ours("yolo"), "yolo")),
        (
            "datumaro",
            "writes cvat",
            exact,
            0.02,
            lambda: theirs(lambda to: datumaros(exact, is_turned=True).export(str(to), "cvat")),
        ),
        (
            "datumaro",
            "writes dota",
            exact,
            0.05,
            lambda: theirs(lambda to: datumaros(exact, is_turned=True).export(str(to), "dota")),
        ),
        *(
            (
                "datumaro",
                f"writes {n}",
                boxed,
                most,
                lambda n=n: theirs(lambda to: datumaros(boxed).export(str(to), n)),
            )
            for n, most in (
                ("coco_instances", 0.02),
                ("voc", 1.5),
                ("yolo", 0.02),
                ("yolo_ultralytics", 0.02),
            )
        ),
        (
            "label-studio-sdk",
            "reads label-studio",
            exact,
            0.01,
            lambda: by_label_studio(ours("label-studio")),
        ),
        ("label-studio-sdk", "writes label-studio", boxed, 0.02, lambda: theirs(as_tasks)),
        (
            "shapely",
            "reads geojson",
            mapped,
            0.01,
            lambda: by_shapely(ours("geojson") / "annotations.geojson"),
        ),
        ("shapely", "writes geojson", mapped, 0.02, lambda: theirs(lambda to: shapelys(mapped, to))),
    ]


def main() -> int:
    failures = 0
    with TemporaryDirectory() as root:
        print("| Tool | Check | Worst corner, px | |\n|---|---|---|---|")
        for tool, what, truth, most, find in checks(Bench(sys.argv[1], Path(root))):
            if sys.argv[2:] and not any(word in f"{tool} {what}" for word in sys.argv[2:]):
                continue
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    error = worst_error(truth, find())
                verdict = "ok" if error <= most else f"FAILED: over {most}"
            except Exception as fault:
                error, verdict = math.nan, f"FAILED: {fault!r}"
            failures += verdict != "ok"
            print(f"| {tool} {version(tool)} | {what} | {error:.3f} | {verdict} |", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
