"""What a user asks of an export, and what they are told about it."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rea.formats.catalogue import CODECS, Codec, Holds
from rea.formats.names import Family, Format
from rea.terms import Authorship, Input, Output, Split
from rea.text import counted


class ExportOptions(Input):
    format: Format = Format.COCO
    family: Family | None = Field(None, description="The model that a `qwen` export is for.")
    include_proposed: bool = False
    complete_only: bool = False
    with_images: bool = False
    originals: bool = Field(False, description="Images as they came, with their position and camera tags.")
    splits: list[Split] = Field([], description="Only these. None means all.")
    origins: list[Authorship] = Field([], description="Likewise. A sentence brings its targets.")
    tile: Annotated[int, Field(ge=64, le=16_384)] | None = Field(
        None, description="A tile's side, in pixels."
    )
    overlap: Annotated[float, Field(ge=0, le=0.75)] = Field(0.2, description="Of tiles, as a share.")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.format == Format.QWEN and self.family is None:
            families = ", ".join(Family)
            raise ValueError(
                f"Each Qwen-VL model wants boxes on its own scale. Name its --family: {families}"
            )
        if self.tile and not can_tile(self.format):
            formats = ", ".join(name for name in Format if can_tile(name))
            raise ValueError(f"Only detection formats can be cut into tiles: {formats}")
        return self

    @property
    def codec(self) -> Codec:
        return CODECS[self.format]

    @property
    def holds(self) -> Holds:
        """A sentence is about a whole image, and may be false or ambiguous on a tile."""
        return self.codec.holds & ~(Holds.TEXT | Holds.ANY_TARGETS) if self.tile else self.codec.holds

    @property
    def has_pixels(self) -> bool:
        return self.with_images or self.originals or self.tile is not None

    @property
    def needs_complete(self) -> bool:
        return self.complete_only or (self.codec.is_for_detection and not self.include_proposed)


def can_tile(format_: Format) -> bool:
    return format_ == Format.COCO or CODECS[format_].is_for_detection


class Summary(Output):
    """What an export holds, what it leaves out, and what it had to change."""

    images: int = 0
    regions: int = 0
    expressions: int = 0
    incomplete_images: int = 0
    windows: int = Field(0, description="Parts of mosaics that are images of their own.")

    images_left_out: int = 0
    incomplete_images_left_out: int = Field(0, description="Of those, the ones that have work in them.")
    regions_left_out: int = 0
    ignore_regions_left_out: int = 0
    expressions_left_out: int = 0
    proposed_regions_left_out: int = 0
    proposed_expressions_left_out: int = 0
    flagged_expressions_left_out: int = 0

    boxes_clipped: int = 0
    boxes_made_upright: int = 0
    boxes_as_others: int = 0
    images_validated_on: int = Field(0, description="Training images that stand in for YOLO's missing `val`.")
    slivers: int = Field(0, description="Parts of objects at a tile's edge, too small to learn from.")

    def __str__(self) -> str:
        held = {"image": self.images, "region": self.regions, "expression": self.expressions}
        left_out = {
            "image": self.images_left_out,
            "region": self.regions_left_out,
            "ignore region": self.ignore_regions_left_out,
            "expression": self.expressions_left_out,
            "proposed region": self.proposed_regions_left_out,
            "proposed expression": self.proposed_expressions_left_out,
            "flagged expression": self.flagged_expressions_left_out,
        }
        remarks = {
            "Left out because they are not complete": (self.incomplete_images_left_out, "image"),
            "Not complete, so objects may lack a box": (self.incomplete_images, "image"),
            "Windows of mosaics, whose pixels come only with the images": (self.windows, "image"),
            "Clipped at an edge": (self.boxes_clipped, "box"),
            "Made upright": (self.boxes_made_upright, "box"),
            "Written as VisDrone's “others”": (self.boxes_as_others, "box"),
            "With no val split, data.yaml validates on the training set": (self.images_validated_on, "image"),
            "Mostly outside their tile, and so not objects there": (self.slivers, "box"),
        }
        lines = [f"{', '.join(counted(n, noun) for noun, n in held.items())}."]
        if any(left_out.values()):
            lines.append(f"Left out: {', '.join(counted(n, noun) for noun, n in left_out.items() if n)}.")
        return "\n".join(lines + [f"{what}: {counted(*n)}." for what, n in remarks.items() if n[0]])
