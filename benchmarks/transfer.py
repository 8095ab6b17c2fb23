"""Imports and exports through the real command: at RefAerial's size, past each limit, and on public sets.

python -m benchmarks.transfer scale TIMES [FORMAT...] | limits | sets FOLDER [SET...]
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image as Pillow
from sqlalchemy import insert, select

from benchmarks.server import REA
from rea import limits
from rea.formats.entries import rounded
from rea.formats.json_stream import writing_object
from rea.geometry.box import Box
from rea.images import service as images
from rea.images.tables import Alias, Image
from rea.installation import Installation
from rea.projects import service as projects

IMAGES, PAIRS, CATEGORIES = 10_056, 114_517, 32
WORDS = "red white parked just left of the near bus road beside corner".split()  # noqa: SIM905
MEMORY_CAP = 400 * 2**20

# Each set's folder, with the images and boxes that its makers count. Ignore regions are among the boxes.
SETS = {
    "visdrone/train": (260, 15_879 + 592),
    "visdrone/val": (80, 6_603 + 255),
    "nwpu/train": (261, 1_565),
    "nwpu/val": (70, 393),
    "hit-uav/train": (160, 1_429),
    "hit-uav/val": (50, 372),
    "hit-uav/val/voc": (50, 372),
    "oriented/songdo": (3, 201),
    "oriented/songdo/labels_hbb": (3, 201),
    "oriented/dota": (2, 600),
    "camera/minsk": (2, 21),
    "geotiff": (4, 43),
}


@dataclass(frozen=True)
class Ran:
    status: int
    output: str
    seconds: float
    cpu_seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.mebibytes:.0f} MiB"


def rea(*arguments: object, cap: int = resource.RLIM_INFINITY) -> Ran:
    # A process that is forked from this one would be charged with its memory, so a small one starts it.
    launcher = "import os, sys; *_, u = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)"
    launcher += "; print(os.waitstatus_to_exitcode(_[1]), u.ru_utime + u.ru_stime, u.ru_maxrss / 1024)"
    started = time.perf_counter()
    with TemporaryFile("w+") as output:
        subprocess.run(
            [sys.executable, "-S", "-c", launcher, *REA, *map(str, arguments)],
            stdout=output,
            stderr=output,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
            check=True,
        )
        output.seek(0)
        *lines, usage = output.read().splitlines()
    status, cpu_seconds, mebibytes = usage.split()
    return Ran(
        int(status), "\n".join(lines), time.perf_counter() - started, float(cpu_seconds), float(mebibytes)
    )


def scale(folder: Path) -> None:
    """Labels only: the images are rows with no pixels. It takes the database that REA_DATABASE_URL names."""
    times, formats = float(sys.argv[2]), sys.argv[3:]
    names = [f"flight-{number // 100}/{number:06}.jpg" for number in range(round(IMAGES * times))]
    (labels := folder / "set/labels.json").parent.mkdir()
    _write_labels(labels, names, round(PAIRS * times))

    def run(title: str, *arguments: object) -> None:
        ran = rea(*arguments)
        print(f"{title}: {ran}. {ran.output.splitlines()[-1]}", flush=True)

    _add_project("large", names)
    run("Start-up alone", "export", "missing", "--out", folder / "none.json")
    run("Import", "import", "large", labels)
    run("Export", "export", "large", "--out", folder / "out.json")
    run("Freeze a version", "version", "create", "large", "first")
    run("Split", "split", "large", "--dry-run")
    for name in formats:
        run(f"Export {name}", "export", "large", "--format", name, "--out", out := folder / name / "out.zip")
        _add_project(name, names)
        run(f"Import {name}", "import", name, out)


def _add_project(title: str, names: Sequence[str]) -> None:
    with Installation.open() as installation, installation.db.write() as session:
        project = projects.create(session, title)
        flight = images.flight(session, project.id, "")
        session.flush()
        shared = {"project_id": project.id, "flight_id": flight.id, "width": 1920, "height": 1080}
        rows = [
            {"name": name, "export_key": name, "sha256": f"{n:064x}"} | shared for n, name in enumerate(names)
        ]
        session.execute(insert(Image), rows)
        listed = select(Image.id, Image.name).where(Image.project_id == project.id)
        session.execute(insert(Alias).from_select(["image_id", "path"], listed))


def _write_labels(path: Path, names: Sequence[str], pairs: int) -> None:
    random, head = Random(0), {"categories": [{"id": n, "name": f"kind {n}"} for n in range(CATEGORIES)]}
    with (
        path.open("wb") as file,
        writing_object(file, {**head}, "images", "annotations", "expressions") as lists,
    ):
        lists[0].extend(
            {"id": n, "file_name": name, "width": 1920, "height": 1080} for n, name in enumerate(names)
        )
        for n in range(pairs):
            kind, owner = random.randrange(CATEGORIES), {"id": n, "image_id": n * len(names) // pairs}
            shape = [round(random.uniform(5, most), 1) for most in (1900, 1060, 90, 70, 180)]
            left, top, right, bottom = Box(*shape).bounds
            box = {"bbox": rounded([left, top, right - left, bottom - top]), "rotated_bbox": shape}
            text = f"the kind {kind} {' '.join(random.choices(WORDS, k=9))}"
            lists[1].extend([owner | box | {"category_id": kind}])
            lists[2].extend([owner | {"text": text, "annotation_ids": [n]}])


def past_limits(folder: Path) -> None:
    """Each file comes with one good image, and the command may use 400 MiB."""
    Pillow.new("RGB", (64, 64)).save(picture := folder / "a.png")
    (files := folder / "files").mkdir()
    with (files / "large.json").open("wb") as sparse:
        sparse.truncate(limits.LABEL_FILE_BYTES + 1)
    (files / "a.txt").write_text("0 .5 .5 .1 .1\n" * 100 * limits.REGIONS_PER_IMAGE)
    box = {"image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9]}
    head = {"images": [{"id": 1, "file_name": "a.png"}], "categories": [{"id": 1, "name": "car"}]}
    (files / "crowd.json").write_text(
        json.dumps(head | {"annotations": [box] * (limits.REGIONS_PER_IMAGE + 1)})
    )
    said = {"image_id": 1, "text": "a" * (limits.EXPRESSION_CHARACTERS + 1), "annotation_ids": []}
    (files / "wordy.json").write_text(json.dumps(head | {"expressions": [said]}))
    (files / "one-entry.json").write_text(json.dumps(head | {"annotations": [{"bbox": [0] * 10**7}]}))
    with ZipFile(files / "bomb.zip", "w", ZIP_DEFLATED) as archive, archive.open("a.png", "w") as member:
        for _ in range(600):
            member.write(bytes(10**6))
    with ZipFile(files / "huge.zip", "w") as archive:
        archive.writestr("a.png", b"x")
        archive.filelist[0].file_size = limits.ZIP_BYTES + 1
    with ZipFile(files / "many.zip", "w") as archive:
        archive.writestr("a.png", b"x")
        archive.filelist *= limits.ZIP_FILES + 1
    print(f"The image alone: {rea('import', 'limits', picture, cap=MEMORY_CAP)}")
    for file in sorted(files.iterdir()):
        ran = rea("import", "limits", file, cap=MEMORY_CAP)
        reason = next((line for line in ran.output.splitlines() if line.startswith(file.name)), ran.output)
        print(f"{ran}, status {ran.status}. {reason}", flush=True)


def sets(folder: Path) -> None:
    """With no format named."""
    data = Path(sys.argv[2])
    [refdrone] = (data / "refdrone").glob("*.json")
    source = json.loads(refdrone.read_text())
    sizes = {entry["file_name"]: (entry["width"], entry["height"]) for entry in source["images"]}
    (stand_ins := folder / "stand-ins").mkdir()
    for number, (name, size) in enumerate(sizes.items()):
        Pillow.new("L", size).save(stand_ins / name, comment=str(number))

    def exported(name: str, *arguments: object) -> tuple[int, dict[str, list[dict[str, object]]]]:
        status = rea("import", name, *arguments).status
        rea("export", name, "--out", folder / "out.json", "--include-proposed")
        return status, json.loads((folder / "out.json").read_text())

    for name in [name for name in SETS if name.startswith(tuple(sys.argv[3:]) or "")]:
        expected = SETS[name]
        status, out = exported(name, data / name)
        found = len(out["images"]), len(out["annotations"])
        ignored = sum(entry["iscrowd"] == 1 for entry in out["annotations"])
        print(
            f"{name}: status {status}, {found}, {ignored} ignored, as stated: {found == expected}", flush=True
        )

    status, out = exported("refdrone", refdrone, "--images", stand_ins)
    names = {entry["id"]: entry["name"] for entry in out["categories"]}
    kinds = {entry["id"]: names[entry["category_id"]] for entry in out["annotations"]}
    targets = [entry["annotation_ids"] for entry in out["expressions"]]
    found_kinds = Counter(kinds[key] for keys in targets if isinstance(keys, list) for key in keys)
    visdrone = [entry["name"] for entry in source["categories"]]
    # A few of its sentences list the same box twice.
    rows = {(a["image_id"], a["category_id"], *a["bbox"]) for a in source["annotations"] if not a["empty"]}
    stated = Counter(visdrone[int(row[1]) - 1] for row in rows)
    print(
        f"refdrone: status {status}, {len(out['images'])} images, {len(targets)} sentences, "
        f"{targets.count([])} with no target, {found_kinds.total()} targets, "
        f"categories right: {found_kinds == stated}"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ["REA_DATA_DIR"] = f"{scratch}/data"
        {"scale": scale, "limits": past_limits, "sets": sets}[sys.argv[1]](Path(scratch))
