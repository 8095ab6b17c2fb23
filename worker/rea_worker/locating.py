"""SCS at work: it answers a typed sentence, places imported ones, and gives its view of drafted pairs."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from sqlalchemy import select

from rea.annotations.sheet import Sheet
from rea.grounding import service as grounding
from rea.grounding.schemas import Query, Suggestion, Suggestions
from rea.images import intake, tiles
from rea.images.tables import Image
from rea.installation import Installation
from rea.jobs.runner import Outcome, Run, Task
from rea.language.windows import Window
from rea.storage.crashes import Crashing
from rea.storage.files import Storage
from rea.training import service as training
from rea.training.tables import Round
from rea.training.variant import ModelKind
from rea_worker.models.interfaces import Grounder, Located, Locator
from rea_worker.shelf import Shelf
from rea_worker.workpiece import Workpiece

_TURN_SECONDS, _TURN_IMAGES = 30, 200  # Then other projects' jobs get the worker.


def answer(storage: Storage, shelf: Shelf, run: Run) -> Outcome:
    """The work behind a typed sentence."""
    query = Query.model_validate(run.job.arguments["form"])
    with run.db.read() as session:
        row, sheet = (
            training.scs_to_ask(session, run.job.project_id),
            Sheet.load(session, run.job.arguments["image_id"]),
        )
    found = _suggest(storage, shelf.grounder(row), sheet.image, query.window, query.texts)
    answers = (
        Suggestions(text=t, suggestions=grounding.snapped(sheet, own))
        for t, own in zip(query.texts, found, strict=True)
    )
    return Outcome(result={"answers": [one.model_dump(mode="json") for one in answers]})


def in_file(
    installation: Installation, shelf: Shelf, project_id: int, path: Path, texts: Sequence[str]
) -> list[list[Suggestion]]:
    """It is read as any image of the project is. Where that has this very one, boxes snap to its regions."""
    with installation.db.read() as session:
        row = training.scs_to_ask(session, project_id, newest_first=True)
    with installation.storage.workspace() as folder:
        stored = intake.store(Storage(folder), path)
        found = _suggest(Storage(folder), shelf.grounder(row), stored, None, texts)
    with installation.db.read() as session:
        same = select(Image.id).where(Image.project_id == project_id, Image.sha256 == stored.sha256)
        if (image_id := session.scalar(same)) is None:
            return found
        sheet = Sheet.load(session, image_id)
    return [grounding.snapped(sheet, own) for own in found]


def ground_waiting(storage: Storage, shelf: Shelf, run: Run) -> Outcome:
    """The work of the job that follows imports, drafts, edits and a change of SCS."""
    deadline = time.monotonic() + _TURN_SECONDS
    with run.db.read() as session:
        row = training.in_use(session, run.job.project_id, ModelKind.SCS)
        image_ids = grounding.waiting_images(
            session, run.job.project_id, row.id if row else None, _TURN_IMAGES
        )
    problems = []
    for image_id in image_ids:
        piece = Workpiece(run, storage, image_id)
        try:
            with piece.watched("ground"):
                ground(run, storage, shelf, row, image_id)
        except Crashing as error:
            with piece.changing() as sheet:
                problems.append(f"{sheet.image.name}: {error}")
                grounding.pass_over(sheet, row.id if row else None)
        if time.monotonic() > deadline:
            break
    return Outcome(problems=problems, finished=not image_ids)


def ground(task: Task, storage: Storage, shelf: Shelf, row: Round | None, image_id: int) -> None:
    """With no SCS in use, it takes an earlier one's opinions away."""
    piece = Workpiece(task, storage, image_id)
    if row is None:
        with piece.changing() as sheet:
            grounding.judge(sheet, None, {})
        return
    sheet, asked = piece.sheet(), defaultdict[Window | None, list[str]](list)
    with task.db.read() as session:
        asked[None] = [sentence.text for sentence in grounding.unplaced(session, image_id, row.id)]
    for expression in grounding.unjudged(sheet, row.id):
        asked[expression.window] += [expression.text] * (len(expression.target_ids) == 1)
    answers = {
        (window, text): suggestions
        for window, texts in asked.items()
        if texts
        for text, suggestions in zip(
            texts, _suggest(storage, shelf.grounder(row), sheet.image, window, texts), strict=True
        )
    }
    with piece.changing() as sheet:
        grounding.judge(sheet, row.id, answers)
        grounding.place(sheet, row.id, row.name, answers)


def _suggest(
    storage: Storage,
    model: Grounder,
    image: Image | intake.Stored,
    window: Window | None,
    texts: Sequence[str],
) -> list[list[Suggestion]]:
    window = window or Window(0, 0, image.width, image.height)
    locator = _encoded(storage, model, image.sha256, (image.width, image.height), window)
    return [_suggestions(own, window.left, window.top) for own in locator(texts)]


@lru_cache(maxsize=8)
def _encoded(
    storage: Storage, model: Grounder, sha256: str, size: tuple[int, int], window: Window
) -> Locator:
    whole = tiles.pixels_of(storage, sha256, size)
    is_whole = window.bounds == (0, 0, *size)
    return model.encode(
        whole if is_whole else whole[window.top : window.bottom, window.left : window.right], lambda: None
    )


def _suggestions(found: Sequence[Located], left: int, top: int) -> list[Suggestion]:
    return [
        Suggestion(
            box=replace(one.box, cx=one.box.cx + left, cy=one.box.cy + top).rounded(),
            score=round(one.score, 4),
            category_id=one.category_id,
        )
        for one in found
    ]
