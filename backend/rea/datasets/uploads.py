"""Files from a browser wait in a folder of their own, and are then imported like any other folder."""

import shutil
from collections.abc import AsyncIterable
from functools import partial
from pathlib import Path
from uuid import UUID

import anyio

from rea import limits
from rea.datasets import importing
from rea.errors import Invalid, TooLarge
from rea.jobs.runner import Outcome, Run
from rea.storage.files import Storage, replacing
from rea.storage.paths import relative_path
from rea.terms import Status


async def receive(folder: Path, path: str, chunks: AsyncIterable[bytes], *, declared_size: int) -> None:
    name = relative_path(path)
    limit = limits.ZIP_BYTES if name.suffix.lower() == ".zip" else limits.IMAGE_BYTES
    too_large = TooLarge(f"It is over the limit of {limit // limits.GB} GB.")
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


def import_upload(storage: Storage, run: Run) -> Outcome:
    """The work of an import job. The folder stays until it succeeds, so that it can be retried."""
    job = run.job
    folder = storage.upload(job.project_id, UUID(job.arguments["upload_id"]))
    if not folder.exists():
        raise Invalid("The uploaded files are no longer kept. Upload them again.")
    options = importing.Options(status=Status(job.arguments["status"]), looks_around=False)
    report = importing.import_path(run, storage, job.project_id, folder, options)
    return Outcome(
        str(report), [str(problem) for problem in report.problems], tidy=partial(shutil.rmtree, folder)
    )
