"""What no edit may leave behind."""

from collections.abc import Sequence

from rea import limits
from rea.annotations.schemas import Change, ExpressionChange, ImageChange, RegionChange
from rea.annotations.sheet import Sheet
from rea.errors import Invalid, TooLarge
from rea.terms import Status
from rea.text import counted


def require_category(sheet: Sheet, category_id: int) -> None:
    if category_id not in sheet.vocabulary.terms:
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
            case ImageChange():
                marked = set(change.after.get("complete_category_ids", ()))
                marked -= set(change.before.get("complete_category_ids", ()))
                for category_id in marked:
                    require_category(sheet, category_id)
                if marked - sheet.complete:
                    waiting = [
                        r
                        for r in sheet.standing_regions
                        if r.status == Status.PROPOSED and r.category_id in marked
                    ]
                    left = counted(len(waiting), "box")
                    raise Invalid(f"Judge every draft before marking the image complete: {left} left.")
    if len(sheet.standing_regions) > limits.REGIONS_PER_IMAGE:
        raise TooLarge(f"An image holds at most {limits.REGIONS_PER_IMAGE:,} regions.")
