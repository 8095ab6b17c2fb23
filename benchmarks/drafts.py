"""First drafts by the stock models: their boxes, their sentences and their time, against true boxes."""

import time
from collections import Counter
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.baseline import TiledDetector
from benchmarks.truth import Labelled, against_truth, match
from rea.annotations.sheet import Sheet
from rea.cli.terminal import showing_progress
from rea.config import Settings
from rea.datasets.importing import Options, import_path
from rea.installation import Installation
from rea.language.scene import Scene
from rea.projects import service as projects
from rea_worker.drafting import draft_images
from rea_worker.models.device import best_device
from rea_worker.models.stock import StockModels

TIMED_EVERY = 5


def tally(sheet: Sheet, truth: Scene) -> Counter[str]:
    drafted = sheet.scene()
    matches, counts = match(drafted, truth), Counter[str]()
    areas = [thing.box.bounds for thing in truth.things if thing.is_area]
    counts["true"], counts["right"] = len(truth.things) - len(areas), len(matches)
    counts["wrong"] = sum(
        region.id not in matches
        and not any(a[0] <= region.cx <= a[2] and a[1] <= region.cy <= a[3] for a in areas)
        for region in sheet.standing_regions
    )
    described = set()
    for expression in sheet.standing_expressions:
        counts["sentences"] += 1
        if expression.meaning and set(expression.target_ids) <= matches.keys():
            is_unique = not against_truth(expression.meaning, expression.target_ids, drafted, truth, matches)
            is_first = (targets := frozenset(expression.target_ids)) not in described
            described.add(targets)
            counts.update(on_right=1, unique=is_unique, first=is_first, first_unique=is_first and is_unique)
    return counts


def run(data: Labelled, installation: Installation) -> None:
    with installation.db.write() as session:
        project_id = projects.create(session, "Benchmark", categories=data.names).id
    models, baseline = StockModels(installation.settings), TiledDetector(installation.settings.detector)
    _ = models.detector, models.segmenter, models.namer  # Neither side's loading is timed.
    counts, ours, theirs = Counter[str](), list[float](), list[float]()
    for place, (record, truth) in enumerate(zip(data.records, data.scenes(), strict=True)):
        path, started = data.folder / record.path, time.perf_counter()
        if is_timed := place % TIMED_EVERY == 0:
            baseline.count(path)
        between = time.perf_counter()
        with showing_progress(installation.db) as task:
            report = import_path(task, installation.storage, project_id, path, Options(draft=False))
            [image_id] = [image.id for image in report.images.values()]
            if failures := draft_images(task, installation.storage, models, [image_id]):
                raise SystemExit(failures[0])
        if is_timed:
            ours.append(time.perf_counter() - between)
            theirs.append(between - started)
        with installation.db.read() as session:
            counts += tally(Sheet.load(session, image_id), truth)

    images, right, shown = len(data.records), counts["right"], counts["right"] + counts["wrong"]
    print(f"{images} images, {best_device()}")
    print(
        f"Boxes: F1 {2 * right / (shown + counts['true']):.3f}, precision {right / shown:.3f}, "
        f"recall {right / counts['true']:.3f}"
    )
    print(
        f"Seconds an image, on {len(ours)} of them: {mean(ours):.2f}; "
        f"the tiled detector {mean(theirs):.2f}; ratio {sum(ours) / sum(theirs):.2f}"
    )
    print(f"Sentences an image: {counts['sentences'] / images:.2f}")
    for title, total, unique in (
        ("With right target boxes", "on_right", "unique"),
        ("Each target's first only", "first", "first_unique"),
    ):
        print(
            f"{title}: {counts[total] / images:.2f} an image, "
            f"of which {counts[unique] / max(counts[total], 1):.1%} are unique"
        )


if __name__ == "__main__":
    labelled = Labelled.from_arguments(__doc__)
    with TemporaryDirectory() as folder:
        settings = Settings(data_dir=labelled.keep or Path(folder), database_url=None, broker_url=None)
        with Installation.open(settings) as opened:
            run(labelled, opened)
