import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from rea.api.errors import file_of_type
from rea.backup.saving import save
from rea.db.columns import now
from rea.installation import Installation

router = APIRouter(tags=["backup"])


class Zip(StreamingResponse):
    media_type = "application/zip"


@router.get("/backup", **file_of_type("application/zip"))
def download_backup(request: Request) -> Zip:
    """The whole installation, as `rea backup` writes it. It holds every user's password hash."""
    disposition = f'attachment; filename="rea-backup-{now():%Y-%m-%d}.zip"'
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return Zip(_chunks(request.app.state.installation), headers=headers)


def _chunks(installation: Installation) -> Iterator[bytes]:
    """Through a pipe, so that it takes no room on the disk. A download that is given up breaks the pipe."""
    outlet, inlet = os.pipe()

    def write() -> None:
        with os.fdopen(inlet, "wb") as file:
            save(installation.db, installation.storage, file)

    pool = ThreadPoolExecutor(1)
    writing = pool.submit(write)
    pool.shutdown(wait=False)
    with os.fdopen(outlet, "rb") as file:
        while chunk := file.read(2**20):
            yield chunk
        writing.result()  # A failure cuts the connection, so that the browser reports it.
