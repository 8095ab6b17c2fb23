"""Who may call what. Every route passes through `authorize`, and one that is not known here is admins' only.

The ids in a route's path say which project it is about. There, reading takes a viewer and anything else an
owner, except as `_ROLES` says. Routes go by their functions' names.
"""

import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import ColumnElement, Select, bindparam, select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from rea.accounts import service as accounts
from rea.accounts.roles import Role
from rea.accounts.tables import CredentialKind, User
from rea.db.database import Database
from rea.db.trash import including_deleted
from rea.errors import Forbidden, Invalid, NotFound, explain
from rea.images.tables import Image
from rea.jobs.tables import Job
from rea.projects.tables import Category, Project
from rea.team import members
from rea.team.tables import Member
from rea.terms import Id
from rea.training.tables import Round

type Standings = Mapping[tuple[str, int], Standing]  # By a path's id, such as ("image_id", 7).

PUBLIC = frozenset(
    {
        *("/api/health", "/api/openapi.json", "/api/sign-in", "/api/setup"),
        *("/api/invitation/preview", "/api/invitation/sign-up"),
        *("/api/password-reset/preview", "/api/password-reset"),
    }
)
_FOR_EVERY_USER = frozenset(
    {
        *("read_me", "sign_out", "change_password", "list_tokens", "create_token", "revoke_token"),
        *("list_projects", "list_deleted_projects", "create_project", "create_sample"),
        *("list_default_categories", "accept_invitation"),
    }
)
_ROLES = frozendict(
    dict.fromkeys(["leave_project", "start_export", "export_version"], Role.VIEWER)
    | dict.fromkeys(
        [
            *("save_edit", "offer_wordings", "segment", "find_similar", "locate", "correct_conditions"),
            *("lease_queue", "lease_next"),
            *("lease_image", "lease_writing", "lease_second_looks", "answer_second_look"),
        ],
        Role.REFEREE,
    )
    | dict.fromkeys(
        [
            *("list_invitations", "list_deleted_images", "read_trial", "read_preview"),
            *("list_disagreements", "list_agreement", "preview_send_back"),
        ],
        Role.OWNER,
    )
)
_OF_DELETED_PROJECTS = frozenset({"restore_project", "discard_project"})

_TABLES: Mapping[str, type[Image | Job | Category | Round]] = frozendict(
    image_id=Image, job_id=Job, category_id=Category, round_id=Round
)
# The handlers' own parser, so that no spelling of a number can mean one row here and another there.
_IDS = TypeAdapter(dict[str, Id])
_FIRST_ID = re.compile(r"/api/(project|image|job)s/([0-9]{1,9})")
_USER = select(User).where(User.id == bindparam("user"))


@dataclass(frozen=True, slots=True)
class Standing:
    """The project that an id leads to, and a user's role there. None for what is not to be found."""

    project_id: int | None
    role: Role | None


def identify(session: Session, kind: CredentialKind, secret: str, path: str) -> tuple[User, Standings] | None:
    """Whose secret it is, and from the same query their standing by the first id in the path."""
    named = _FIRST_ID.match(path)
    key, value = (f"{named[1]}_id", int(named[2])) if named else ("project_id", 0)
    asked = {"hash": accounts.secret_hash(secret), "kind": kind, "id": value}
    if found := session.execute(_with_standing(accounts.HOLDER, key), asked).first():
        user, project_id, role = found
        return user, {(key, value): Standing(project_id, role)}
    return None


async def authorize(request: Request) -> None:
    name = request.scope["route"].name
    if request.scope["path"] in PUBLIC or name in _FOR_EVERY_USER:
        return
    user: User = request.state.user
    ids = _ids(request.path_params)
    if not ids:
        if not user.is_admin:
            raise Forbidden("Only an admin can do this.")
        return
    standings: Standings = request.state.standings
    if (in_trash := name in _OF_DELETED_PROJECTS) or ids.items() - standings.keys():
        db: Database = request.app.state.installation.db
        standings = await run_in_threadpool(db.glance, partial(_standings, user, ids, in_trash))
    role = _role(user, {named: standings[named] for named in ids.items()})
    needed = _ROLES.get(name, Role.VIEWER if request.method == "GET" else Role.OWNER)
    if not role.includes(needed):
        who = "an owner" if needed == Role.OWNER else "a referee or an owner"
        raise Forbidden(f"Only {who} of this project can do this. You are a {role}.")


def _ids(path: Mapping[str, str]) -> dict[str, int]:
    try:
        return _IDS.validate_python({key: path[key] for key in ("project_id", *_TABLES) if key in path})
    except ValidationError as error:
        raise Invalid(explain(error.errors())) from error


def _role(user: User, standings: Standings) -> Role:
    """What is in another's project is answered just like what does not exist."""
    first, *_ = standings.values()
    role = members.role_given(user, first.role)
    for (key, value), standing in standings.items():
        if role is None or standing.project_id is None or standing.project_id != first.project_id:
            raise NotFound(f"There is no {key.removesuffix('_id')} {value}, or you have no access to it.")
    assert role is not None
    return role


def _standings(user: User, ids: Mapping[str, int], in_trash: bool, session: Session) -> Standings:
    found = {}
    with including_deleted(session) if in_trash else nullcontext():
        for key, value in ids.items():
            _, *standing = session.execute(_with_standing(_USER, key), {"user": user.id, "id": value}).one()
            found[key, value] = Standing(*standing)
    return found


@cache
def _with_standing(user: Select[User], key: str) -> Select[*tuple[Any, ...]]:
    project_id: ColumnElement[int] = bindparam("id")
    if table := _TABLES.get(key):
        project_id = select(table.project_id).where(table.id == project_id).scalar_subquery()
    return (
        user.add_columns(Project.id, Member.role)
        .outerjoin_from(User, Project, Project.id == project_id)
        .outerjoin(Member, (Member.project_id == Project.id) & (Member.user_id == User.id))
    )
