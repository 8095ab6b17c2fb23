"""Wordings that a referee asks for: for one region, several, or none."""

from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

from pydantic import Field
from sqlalchemy.orm import Session

from rea import limits
from rea.annotations.rules import require_window
from rea.annotations.sheet import Sheet
from rea.annotations.tables import Offer
from rea.db.database import upsert
from rea.drafts.composer import source_of
from rea.errors import Invalid
from rea.language.absence import absences
from rea.language.compose import Draft, wordings
from rea.language.search import MOST_RISK, search
from rea.language.windows import Cropper, Window, window_around
from rea.terms import Input, Output

_MOST = 8


class Selection(Input):
    target_ids: Annotated[list[UUID], Field(max_length=limits.REGIONS_PER_IMAGE)]
    window: Window | None = Field(default=None, description="On a large image. By default, the targets' own.")


class WordingRead(Output):
    text: str
    landmark_ids: list[UUID]
    window: Window | None


def compose(sheet: Sheet, selection: Selection) -> tuple[Window | None, list[Draft]]:
    """It searches, so call it outside any transaction."""
    image, target_ids, vocabulary = sheet.image, selection.target_ids, sheet.vocabulary
    if unknown := {*target_ids} - sheet.regions.keys():
        raise Invalid(f"This image has no region {unknown.pop()}.")
    boxes = [sheet.regions[key].box for key in target_ids]
    window = selection.window or window_around(boxes, image.width, image.height)
    require_window(window, image.width, image.height)
    if sheet.is_written:
        return window, []
    whole = sheet.scene()
    scene = Cropper(whole)(window.bounds) if window else whole
    if not target_ids:
        return window, absences(scene, vocabulary, search(scene, vocabulary.nouns))[:_MOST]
    # Whoever asks is looking at the image, and will see an object with no box that a sentence also fits.
    found = search(scene, vocabulary.nouns, most_targets=len(target_ids), most_risk=4 * MOST_RISK)
    return window, wordings(found, vocabulary, target_ids)[:_MOST]


def record(
    session: Session, image_id: int, window: Window | None, drafts: Sequence[Draft]
) -> list[WordingRead]:
    for draft in sorted(drafts, key=lambda one: one.wording.text):  # In one order, so as not to deadlock.
        key, source = Offer.key_of(draft.wording.text, window, draft.target_ids), source_of(draft, window)
        session.execute(
            upsert(session, Offer)
            .values(image_id=image_id, key=key, source=source)
            .on_conflict_do_update(index_elements=[Offer.image_id, Offer.key], set_={"source": source})
        )
    return [
        WordingRead(
            text=d.wording.text, landmark_ids=[m.region_id for m in d.meaning.landmarks], window=window
        )
        for d in drafts
    ]
