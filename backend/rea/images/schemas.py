from enum import StrEnum, auto

from rea.geometry.box import Box
from rea.images.conditions import Conditions
from rea.images.tables import Drafting
from rea.images.tiles import TILE_SIZE
from rea.terms import Output, Split


class Show(StrEnum):
    ALL = auto()
    TO_REVIEW = auto()
    FLAGGED = auto()
    INCOMPLETE = auto()
    COMPLETE = auto()
    DUPLICATE = auto()
    FAILED = auto()


class FlightRead(Output):
    name: str
    split: Split


class ImageRead(Output):
    id: int
    project_id: int
    name: str
    width: int
    height: int
    flight: FlightRead
    altitude: float | None
    pitch: float | None
    latitude: float | None
    longitude: float | None
    duplicate_of: int | None
    conditions: Conditions | None
    scene_text: str
    objects_text: str
    details_text: str
    redactions: list[Box]
    drafting: Drafting
    drafting_error: str | None
    revision: int
    complete_category_ids: list[int]
    is_complete: bool
    open_regions: int
    accepted_regions: int
    open_pairs: int
    accepted_pairs: int
    flagged_pairs: int
    thumbnail_url: str
    crop_url: str
    tile_url: str
    tile_size: int = TILE_SIZE


class ImagePage(Output):
    images: list[ImageRead]
    total: int
