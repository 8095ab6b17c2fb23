"""Which model a round trains, in which form."""

from enum import StrEnum, auto
from typing import Self

from pydantic import Field, model_validator

from rea.terms import Input


class ModelKind(StrEnum):
    GENERATOR = auto()
    ARS_DETR = "ars-detr"
    SCS = auto()

    @property
    def rivals(self) -> tuple[ModelKind, ...]:
        """The kinds that do its job, itself among them. One round of these is in use at a time."""
        return (self,) if self == ModelKind.SCS else (ModelKind.GENERATOR, ModelKind.ARS_DETR)


class Preset(StrEnum):
    SMALL = auto()
    FULL = auto()  # The paper's.


PARTS = frozendict(
    {
        ModelKind.GENERATOR: (),
        ModelKind.ARS_DETR: ("ar-csl", "rotated-attention", "denoising", "ar-matching", "ar-loss"),
        ModelKind.SCS: ("mog", "sce", "scd", "ssd"),
    }
)


class Variant(Input):
    model: ModelKind = ModelKind.GENERATOR
    preset: Preset | None = Field(
        default=None, description="By default small, but full for ARS-DETR on CUDA."
    )
    without: list[str] = Field(default=[], max_length=10, description="Parts of the model to switch off.")
    branches: int | None = Field(default=None, ge=1, le=6, description="Of SCS's attention. By default 4.")

    @model_validator(mode="after")
    def _suits_the_model(self) -> Self:
        if unknown := set(self.without).difference(parts := PARTS[self.model]):
            raise ValueError(f"{self.model} has no part {min(unknown)}. It has: {', '.join(parts) or 'none'}")
        if self.preset and self.model == ModelKind.GENERATOR:
            raise ValueError("the generator has no presets")
        if self.branches and self.model != ModelKind.SCS:
            raise ValueError("only scs has branches")
        return self
