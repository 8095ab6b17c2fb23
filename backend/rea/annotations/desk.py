"""Keeps the rows of sheets that referees have open, so that each verdict need not load them all again."""

from collections import OrderedDict
from dataclasses import replace
from threading import Lock

from sqlalchemy.orm import Session

from rea.annotations.sheet import Sheet
from rea.images.tables import Image
from rea.projects.policy import policy_of

_MOST_ROWS = 12_000  # The latest sheet is kept whatever its size.


class Desk:
    """A sheet is in one thread's hands at a time, and is good only for the revision that it has."""

    def __init__(self) -> None:
        self._sheets = OrderedDict[int, Sheet]()
        self._rows, self._lock = 0, Lock()

    def take(self, session: Session, image: Image, *, outlines: bool = True) -> Sheet:
        """Rows that were kept join the session in `Sheet.flush`, if they have changed."""
        with self._lock:
            kept = self._remove(image.id)
        if kept and kept.image.revision == image.revision:
            policy = policy_of(session, image.project_id)
            if kept.vocabulary is policy.vocabulary:
                return replace(kept, session=session, image=image, policy=policy)
        return Sheet.of(session, image, outlines=outlines)

    def put(self, sheet: Sheet) -> None:
        """After its transaction. It must hold just what loading it with outlines would give."""
        with self._lock:
            self._remove(sheet.image.id)
            self._sheets[sheet.image.id] = sheet
            self._rows += _size(sheet)
            while self._rows > _MOST_ROWS and len(self._sheets) > 1:
                self._remove(next(iter(self._sheets)))

    def _remove(self, image_id: int) -> Sheet | None:
        if sheet := self._sheets.pop(image_id, None):
            self._rows -= _size(sheet)
        return sheet


def _size(sheet: Sheet) -> int:
    """Weak detections weigh far less than rows."""
    return 1 + len(sheet.regions) + len(sheet.expressions) + len(sheet.image.weak) // 8
