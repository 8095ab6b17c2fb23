"""Who has which role in a project. An admin is an owner of every project, member or not."""

from uuid import UUID

from sqlalchemy import ColumnElement, exists, select, true
from sqlalchemy.orm import Session

from rea.accounts.roles import Role
from rea.accounts.tables import User
from rea.projects.tables import Project
from rea.team.tables import Member


def role_of(session: Session, user: User, project_id: int) -> Role | None:
    if user.is_admin:
        return Role.OWNER
    return session.scalar(
        select(Member.role).where(Member.project_id == project_id, Member.user_id == user.id)
    )


def visible_to(user: User, least: Role = Role.VIEWER) -> ColumnElement[bool]:
    """A condition on projects."""
    if user.is_admin:
        return true()
    roles = [role for role in Role if role.includes(least)]
    return exists().where(Member.project_id == Project.id, Member.user_id == user.id, Member.role.in_(roles))


def add(session: Session, project_id: int, user_id: UUID, role: Role = Role.OWNER) -> None:
    session.merge(Member(project_id=project_id, user_id=user_id, role=role))
    session.flush()


def adopt(session: Session) -> None:
    """Gives projects that have no members, which the `rea` command makes, to the installation's first user.

    That is whoever set it up, so their scripts reach what they imported. No later user does unasked.
    """
    first = session.scalar(select(User.id).order_by(User.created_at).limit(1))
    if first is not None:
        for project_id in session.scalars(
            select(Project.id).where(~exists().where(Member.project_id == Project.id))
        ).all():
            add(session, project_id, first)
