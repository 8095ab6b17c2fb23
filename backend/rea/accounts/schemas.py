from typing import Annotated
from uuid import UUID

from pydantic import StringConstraints

from rea.terms import Input, Output
from rea.text import Name

type Secret = Annotated[str, StringConstraints(max_length=1000)]


class SignIn(Input):
    name: Name
    password: Secret


class SetUp(SignIn):
    token: Secret


class UserRead(Output):
    id: UUID
    name: str
    is_admin: bool


class SetUpState(Output):
    needed: bool
