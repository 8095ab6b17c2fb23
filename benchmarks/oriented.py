"""Oriented AP and angles of the newest ARS-DETR and generator of the installation's first project.

Its COCO labels must hold `rotated_bbox`, as `rea export --format coco` writes it.
"""

import time
from statistics import mean, median

from benchmarks.truth import Labelled
from rea.images import pixels
from rea.installation import Installation
from rea.manifests.manifest import Manifest
from rea.training import service as training
from rea.training.examples import Example, Label
from rea.training.files import RoundFiles
from rea.training.snapshot import read
from rea.training.variant import ModelKind
from rea_worker.models.stock import StockModels
from rea_worker.pipeline.expand import expand
from rea_worker.shelf import Shelf
from rea_worker.training import metrics
from rea_worker.training.exam import Exam

FEWEST_BOXES = 20  # A category with fewer is listed, but left out of the mean.


def examples(data: Labelled, ids: dict[str, int], stock: StockModels, *, with_views: bool) -> list[Example]:
    """Each one's `sha256` is its path. Only the generator's angles depend on the view."""
    return [
        Example(
            number,
            record.path,
            with_views and expand(pixels.read(data.folder / record.path), None, stock.namer)[0].is_top_down,
            frozenset(ids.values()),
            [Label(ids[x.category], x.box) for x in record.regions if not x.is_ignore and x.category in ids],
            ignored=[x.box for x in record.regions if x.is_ignore],
        )
        for number, record in enumerate(data.records)
    ]


def report(title: str, findings: list[metrics.Findings], ids: dict[str, int]) -> None:
    labels = [*(label.category_id for label in example.objects) for example, _ in findings]
    common = [key for key in ids.values() if labels.count(key) >= FEWEST_BOXES]
    for iou in (0.5, 0.75):
        scores = metrics.dota_ap(findings, iou)
        each = ", ".join(f"{name} {scores[key]:.3f}" for name, key in ids.items() if key in scores)
        print(f"  {title}: AP{100 * iou:.0f} {mean(scores[key] for key in common):.3f} ({each})")
    errors = metrics.angle_errors(findings)
    print(f"  {title}: median angle error {median(errors or [90]):.1f} degrees on {len(errors)} objects")


if __name__ == "__main__":
    data = Labelled.from_arguments(__doc__)
    with Installation.open() as installation, installation.db.read() as session:
        shelf = Shelf(installation, stock := StockModels(installation.settings))
        for row in filter(None, [training.newest(session, 1, kind) for kind in ModelKind.GENERATOR.rivals]):
            snapshot = read(Manifest(RoundFiles.of(installation.storage, row).snapshot), row.model)
            ids = {name: key for key, name in snapshot.categories.items()}
            exam = Exam(snapshot, lambda example: pixels.read(data.folder / example.sha256), print, True)
            images = examples(data, ids, stock, with_views=row.model == ModelKind.GENERATOR)
            started = time.perf_counter()
            findings: list[metrics.Findings] = [
                (e, exam.found(e, shelf.of(row), lambda: None)) for e in images
            ]
            seconds = (time.perf_counter() - started) / len(images)
            print(
                f"{row.name}: F1 {metrics.score(findings, is_oriented=True).f1:.3f}, {seconds:.2f} s an image"
            )
            report("all boxes", findings, ids)
            report("shown boxes", [(e, [one for one in found if one.is_shown]) for e, found in findings], ids)
