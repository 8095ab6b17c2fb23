from datetime import datetime
from enum import StrEnum, auto
from typing import Annotated

from pydantic import Field

from rea.config import ApiKey, BaseUrl, CapField, Concurrency, ModelName, Timeout
from rea.geometry.box import Box
from rea.images.expansion import Level
from rea.terms import Id, Input, Output
from rea.text import Name, Passage


class Endpoint(Input):
    base_url: BaseUrl
    model: ModelName
    api_key: ApiKey | None = Field(
        default=None, description="Left out, the stored key stays with its address."
    )
    concurrency: Concurrency = 4
    timeout_seconds: Timeout = 120
    cap_field: CapField | None = Field(default=None, description="By default, OpenAI's own only for OpenAI.")


class EndpointRead(Output):
    base_url: str
    model: str
    concurrency: int
    timeout_seconds: float
    cap_field: CapField | None
    has_key: bool
    is_from_variables: bool


class ConnectionTest(Output):
    works: bool
    message: str


class Step(StrEnum):
    EXPAND = auto()
    DESCRIBE = auto()
    CHECK = auto()


class Prompts(Input):
    """What a project tells the endpoint. The product adds the facts, its rules and the reply's form."""

    scene: Passage
    objects: Passage
    details: Passage
    describe: Passage
    check: Passage
    guidelines: Passage


class PromptsUpdate(Input):
    prompts: Prompts
    based_on: Id = Field(
        description="The version that was edited. If it is not the newest, the reply is 409."
    )


class PromptsRead(Output):
    version: int
    prompts: Prompts
    author_name: str | None
    created_at: datetime


class TrialCreate(Input):
    prompts: Prompts


class TrialSentence(Output):
    text: str
    facts: str | None
    box: Box
    objection: str | None = Field(description="Why it would not be used.")


class TrialResult(Output):
    texts: dict[Level, str]
    entities: list[str]
    sentences: list[TrialSentence]


class StepUsage(Output):
    step: Step
    calls: int
    failures: int
    prompt_tokens: int
    completion_tokens: int


class UsageRead(Output):
    model: str | None = Field(description="Null where no endpoint is set.")
    steps: list[StepUsage]
    tokens: int
    token_cap: int
    tokens_per_accepted_pair: int | None
    tokens_per_image: int = Field(description="What to expect: this project's mean, once it has one.")
    images_waiting: int


class CapUpdate(Input):
    token_cap: Annotated[int, Field(ge=0, le=10**15)]


class Offer(Output):
    """Something that the endpoint keeps seeing, and that the project has no category for."""

    name: str
    images: int


class Decline(Input):
    name: Name
