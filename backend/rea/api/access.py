"""Who may call what. Every route passes through `authorize`, and one that is not known here is admins' only.

The ids in a route's path say which project it is about. There, reading takes a viewer and anything else an
owner, except as `_ROLES` says. Routes go by their functions' names.
"""

from collections.abc import Mapping
from contextlib import nullcontext

from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from rea.accounts.roles import Role
from rea.accounts.tables import User
from rea.api.dependencies import Db
from rea.api.guard import PUBLIC
from rea.db.trash import including_deleted
from rea.errors import Forbidden, Invalid, NotFound, explain
from rea.images.tables import Image
from rea.jobs.tables import Job
from rea.projects.tables import Category, Project
from rea.team import members
from rea.terms import Id
from rea.training.tables import Round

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
            *("lease_queue", "lease_image", "lease_writing", "lease_second_looks", "answer_second_look"),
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


def authorize(request: Request, db: Db) -> None:
    name = request.scope["route"].name
    if request.scope["path"] in PUBLIC or name in _FOR_EVERY_USER:
        return
    user: User = request.state.user
    ids = _ids(request.path_params)
    if not ids:
        if not user.is_admin:
            raise Forbidden("Only an admin can do this.")
        return
    with db.read() as session, including_deleted(session) if name in _OF_DELETED_PROJECTS else nullcontext():
        role = _role(session, user, ids)
    needed = _ROLES.get(name, Role.VIEWER if request.method == "GET" else Role.OWNER)
    if not role.includes(needed):
        who = "an owner" if needed == Role.OWNER else "a referee or an owner"
        raise Forbidden(f"Only {who} of this project can do this. You are a {role}.")


def _ids(path: Mapping[str, str]) -> dict[str, int]:
    try:
        return _IDS.validate_python({key: path[key] for key in ("project_id", *_TABLES) if key in path})
    except ValidationError as error:
        raise Invalid(explain(error.errors())) from error


def _role(session: Session, user: User, ids: Mapping[str, int]) -> Role:
    """What is in another's project is answered just like what does not exist."""
    first, role = None, None
    for key, value in ids.items():
        query = select(Project.id)
        if table := _TABLES.get(key):
            query = query.join(table, table.project_id == Project.id).where(table.id == value)
        else:
            query = query.where(Project.id == value)
        project_id = session.scalar(query)
        if first is None and project_id is not None:
            first, role = project_id, members.role_of(session, user, project_id)
        if role is None or project_id != first:
            raise NotFound(f"There is no {key.removesuffix('_id')} {value}, or you have no access to it.")
    assert role is not None
    return role
