from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import AliasPath, Field

from rea.accounts.roles import Role
from rea.terms import Id, Input, Output
from rea.text import Name


class RoleChoice(Input):
    role: Role = Role.REFEREE


class MemberCreate(RoleChoice):
    name: Name


class MemberRead(Output):
    user_id: UUID
    name: str = Field(validation_alias=AliasPath("user", "name"))
    is_active: bool = Field(validation_alias=AliasPath("user", "is_active"))
    role: Role


class InvitationRead(Output):
    id: UUID
    role: Role
    inviter_name: str = Field(validation_alias=AliasPath("inviter", "name"))
    project_name: str = Field(validation_alias=AliasPath("project", "name"))
    expires_at: datetime


class Joined(Output):
    project_id: int


class ImageChoice(Input):
    image_ids: Annotated[list[Id], Field(min_length=1, max_length=10_000)]


class Deleted(Output):
    id: int
    name: str
    deleted_at: datetime
    kept_until: datetime


class DeletedImage(Deleted):
    accepted_pairs: int
    accepted_regions: int


class DeletedImages(Output):
    images: list[DeletedImage]
    total: int
