from typing import Annotated, Self

from pydantic import Field, model_validator

from rea.terms import Id, Input, Output, Split


class FlightRow(Output):
    id: int
    name: str
    split: Split
    is_split_stated: bool = Field(
        description="By an import or a person. Automatic splitting leaves it alone."
    )
    is_learnt_from: bool
    images: int
    regions: int
    pairs: int


class SplitUpdate(Input):
    split: Split
    is_split_stated: bool = True


class Shares(Input):
    """Percentages. The rest is for training."""

    val: Annotated[float, Field(ge=0, le=100)] = 10
    test: Annotated[float, Field(ge=0, le=100)] = 10

    @model_validator(mode="after")
    def _fit(self) -> Self:
        if self.val + self.test > 100:
            raise ValueError("val and test add up to more than 100%")
        return self


class SplitCounts(Output):
    flights: int
    images: int
    pairs: int
    regions: dict[str, int] = Field(description="Accepted objects, by category.")


class Plan(Output):
    splits: dict[Split, SplitCounts]
    flights_moved: int
    notes: list[str]


class LeakSide(Output):
    id: int
    name: str
    split: Split
    thumbnail_url: str


class Leak(Output):
    image: LeakSide
    twin: LeakSide


class Leaks(Output):
    total: int
    leaks: list[Leak] = Field(description="The first hundred.")


class PurgeCreate(Input):
    image_ids: Annotated[list[Id], Field(min_length=1, max_length=1000)]
