"""What no edit may leave behind."""

from collections.abc import Sequence

from rea import limits
from rea.annotations.schemas import Change, ExpressionChange, ImageChange, RegionChange
from rea.annotations.sheet import Sheet
from rea.errors import Invalid, TooLarge
from rea.language.windows import LARGEST_FRAME, Window, windows_of
from rea.terms import Status
from rea.text import counted


def require_category(sheet: Sheet, category_id: int) -> None:
    """One that has been merged or removed will do: the sender may not have heard yet."""
    if category_id not in sheet.vocabulary.terms and category_id not in sheet.vocabulary.former:
        raise Invalid(f"This project has no category {category_id}.")


def validate(sheet: Sheet, changes: Sequence[Change]) -> None:
    """Raises unless the sheet, with these changes written to it, keeps the rules."""
    image = sheet.image
    for change in changes:
        match change:
            case RegionChange() if change.after is not None:
                region = sheet.regions[change.id]
                if not region.box.touches(image.width, image.height):
                    raise Invalid(f"The box lies outside the image, which is {image.width} x {image.height}.")
                if region.merged_into and region.status != Status.REJECTED:
                    raise Invalid("A region that is merged into another must be rejected too.")
                if keeper_id := change.after.get("merged_into"):
                    keeper = sheet.regions.get(keeper_id)
                    if keeper is None or not keeper.stands:
                        raise Invalid(
                            "A region can be merged only into another that stands on the same image."
                        )
            case ExpressionChange() if change.after is not None:
                if unknown := set(change.after.get("target_ids", ())) - sheet.regions.keys():
                    raise Invalid(f"This image has no region {unknown.pop()}.")
                _validate_window(sheet, change)
            case ImageChange():
                if not all(box.touches(image.width, image.height) for box in image.redactions):
                    raise Invalid(
                        f"A redaction lies outside the image, which is {image.width} x {image.height}."
                    )
                marked = set(change.after.get("complete_category_ids", ()))
                marked -= set(change.before.get("complete_category_ids", ()))
                for category_id in marked:
                    require_category(sheet, category_id)
                if (marked & sheet.vocabulary.terms.keys()) - sheet.complete:
                    waiting = [
                        r
                        for r in sheet.standing_regions
                        if r.status == Status.PROPOSED and r.category_id in marked
                    ]
                    left = counted(len(waiting), "box")
                    raise Invalid(f"Judge every draft before marking the image complete: {left} left.")
    if len(sheet.standing_regions) > limits.REGIONS_PER_IMAGE:
        raise TooLarge(f"An image holds at most {limits.REGIONS_PER_IMAGE:,} regions.")


def _validate_window(sheet: Sheet, change: ExpressionChange) -> None:
    width, height, window = sheet.image.width, sheet.image.height, sheet.expressions[change.id].window
    if change.before is None:
        require_window(window, width, height)
    elif change.before.get("window", window) != window:
        raise Invalid("A sentence keeps its window. Write a new one for another window.")


def require_window(window: Window | None, width: int, height: int) -> None:
    if window is None:
        if windows_of(width, height):
            raise Invalid("On so large an image, a sentence with no target must name its window.")
    elif not windows_of(width, height):
        raise Invalid("This image is described whole, so its sentences have no window.")
    elif not (0 <= window.left < window.right <= width and 0 <= window.top < window.bottom <= height):
        raise Invalid(f"A window must lie inside the image, which is {width} x {height}.")
    elif max(window.right - window.left, window.bottom - window.top) > LARGEST_FRAME:
        raise Invalid(f"A sentence's window, and so its targets, can span at most {LARGEST_FRAME:,} pixels.")
