"""Files from a browser wait in a folder of their own, and are then imported like any other folder."""

import shutil
from collections.abc import AsyncIterable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Annotated
from uuid import UUID

import anyio
from pydantic import Field

from rea import limits
from rea.datasets import importing, plan, preview
from rea.datasets.sources import is_labels
from rea.errors import Invalid, TooLarge
from rea.formats.names import Format
from rea.images.intake import EVERY_SECONDS
from rea.jobs.runner import Outcome, Run
from rea.storage.files import Storage, replacing
from rea.storage.paths import relative_path
from rea.terms import Input, Status
from rea.text import Name

_VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts"})


class ImportChoices(Input):
    format: Format | None = Field(None, description="Read only this. By default, it is found from the files.")
    categories: dict[Name, Name | None] = Field({}, description="New names. Null leaves a category out.")
    preferred: list[str] = Field([], description="The label sets to take where several hold the same boxes.")
    every_seconds: Annotated[float, Field(ge=0.01, le=86_400)] = Field(
        EVERY_SECONDS, description="Between the frames that are taken from a video."
    )


async def receive(folder: Path, path: str, chunks: AsyncIterable[bytes], *, declared_size: int) -> None:
    name = relative_path(path)
    limit, what = _limit(name)
    too_large = TooLarge(f"It is over the limit of {limit // limits.GB} GB {what}.")
    if declared_size > limit:
        raise too_large
    try:
        with replacing(folder / name, durable=False) as unfinished:
            async with await anyio.open_file(unfinished, "wb") as file:
                size = 0
                async for chunk in chunks:
                    if (size := size + await file.write(chunk)) > limit:
                        raise too_large
    except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise Invalid("This upload has a file and a folder of the same name.") from error
    folder.touch()  # Still in use, the sweeper learns.


def _limit(name: PurePosixPath) -> tuple[int, str]:
    if is_labels(name):
        return limits.LABEL_FILE_BYTES, "a label file"
    if name.suffix.lower() == ".zip":
        return limits.ZIP_BYTES, "a zip"
    if name.suffix.lower() in _VIDEO_SUFFIXES:
        return limits.VIDEO_BYTES, "a video"
    return limits.IMAGE_BYTES, "an image"


def import_upload(storage: Storage, run: Run) -> Outcome:
    """The work of an import job. The folder stays until it succeeds, so that it can be retried."""
    folder, options = _asked(storage, run)
    report = importing.import_path(run, storage, run.job.project_id, folder, options)
    message = " ".join([str(report), *report.notes[:5]])
    return Outcome(message, [*map(str, report.problems)], tidy=partial(shutil.rmtree, folder))


def preview_upload(storage: Storage, run: Run) -> Outcome:
    """The work of a preview job."""
    folder, options = _asked(storage, run)
    with storage.workspace() as workspace:
        found = preview.of(
            plan.make(run, storage, run.job.project_id, folder, workspace, options), run.db, storage
        )
    return Outcome(result=found.model_dump(mode="json"))


def _asked(storage: Storage, run: Run) -> tuple[Path, plan.Options]:
    folder = storage.upload(run.job.project_id, UUID(run.job.arguments["upload_id"]))
    if not folder.exists():
        raise Invalid("The uploaded files are no longer kept. Upload them again.")
    chosen = ImportChoices.model_validate(run.job.arguments["choices"])
    return folder, plan.Options(
        status=Status(run.job.arguments["status"]), looks_around=False, **dict(chosen)
    )
