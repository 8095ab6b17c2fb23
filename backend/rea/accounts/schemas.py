from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, StringConstraints

from rea.terms import Input, Output
from rea.text import Name

type Secret = Annotated[str, StringConstraints(max_length=1000)]


class SignIn(Input):
    name: Name
    password: Secret


class LinkSecret(Input):
    token: Secret = Field(description="What follows the # in the link.")


class SignUp(SignIn, LinkSecret):
    pass


class PasswordReset(LinkSecret):
    password: Secret


class PasswordChange(Input):
    current: Secret
    password: Secret


class Link(Output):
    url: str = Field(description="Relative to this server, unless REA_PUBLIC_URL is set.")

    @classmethod
    def to(cls, page: str, secret: str, public_url: str | None) -> Self:
        # After the #, the secret stays out of logs and Referer headers.
        return cls(url=f"{(public_url or '').rstrip('/')}/{page}#{secret}")


class TokenCreate(Input):
    label: Name


class TokenRead(Output):
    id: UUID
    label: str
    created_at: datetime


class NewToken(Output):
    token: str


class UserUpdate(Input):
    is_admin: bool | None = None
    is_active: bool | None = None


class UserRead(Output):
    id: UUID
    name: str
    is_admin: bool
    is_active: bool


class SetUpState(Output):
    needed: bool
