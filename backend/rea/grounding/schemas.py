from uuid import UUID

from pydantic import Field

from rea.geometry.box import Box
from rea.language.windows import Window
from rea.terms import Input, Output
from rea.text import Sentence


class Query(Input):
    texts: list[Sentence] = Field(min_length=1, max_length=100)
    window: Window | None = Field(default=None, description="Where to look. An orthomosaic needs one.")


class Suggestion(Output):
    box: Box
    score: float = Field(description="Among this image's objects. It does not say that the target is there.")
    category_id: int | None
    region_id: UUID | None = Field(
        default=None, description="The region that fits it, whose box it has taken."
    )


class Suggestions(Output):
    text: str
    suggestions: list[Suggestion] = Field(description="Best first.")
