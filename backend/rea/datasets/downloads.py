"""Exports as jobs, whose files wait to be downloaded."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from rea.datasets import exporting
from rea.datasets.choices import ExportOptions, Summary
from rea.db.database import require
from rea.errors import NotFound
from rea.jobs.runner import Outcome, Run
from rea.jobs.tables import Job, JobStatus
from rea.projects.tables import Project
from rea.storage.files import Storage

_KEPT = 5  # A project's latest. The sweeper removes them after a week.


def file_name(name: str, options: ExportOptions, *, is_zip: bool = False) -> str:
    """Of the download, for a project or a version of this name."""
    is_lone = exporting.is_one_file(options) and not is_zip
    suffix = PurePosixPath(options.codec.file or "").suffix if is_lone else ".zip"
    return f"{re.sub(r'\W+', '-', name).strip('-')[:50]}-{options.format}{suffix}"


def export_project(storage: Storage, run: Run) -> Outcome:
    """The work of an export job."""
    project_id, options = run.job.project_id, ExportOptions.model_validate(run.job.arguments["options"])
    with run.db.read() as session:
        name = file_name(require(session, Project, project_id).name, options)

    def write(target: Path) -> Summary:
        return exporting.export(run.db, storage, project_id, target, options, report=run.report)

    return deliver(storage, run, name, write)


def deliver(storage: Storage, run: Run, name: str, write: Callable[[Path], Summary]) -> Outcome:
    """Has a file written, to be the job's download. The job's arguments must hold its `options`."""
    kept = storage.scratch.glob(f"download-{run.job.project_id}-*")
    others = sorted(kept, key=lambda path: int(path.name.rpartition("-")[2]))
    for folder in others[: 1 - _KEPT]:
        shutil.rmtree(folder, ignore_errors=True)
    summary = write(_folder(storage, run.job) / name)
    return Outcome(
        " ".join(str(summary).splitlines()), result={"file": name, "summary": summary.model_dump()}
    )


def file_of(storage: Storage, job: Job) -> Path:
    if job.status != JobStatus.DONE or "file" not in (job.result or {}):
        raise NotFound(f"Job {job.id} is not a finished export.")
    path = _folder(storage, job) / str((job.result or {})["file"])
    if not path.exists():
        raise NotFound("This export is no longer kept. Export again.")
    return path


def _folder(storage: Storage, job: Job) -> Path:
    return storage.scratch / f"download-{job.project_id}-{job.id}"
