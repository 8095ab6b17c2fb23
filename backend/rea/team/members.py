"""Who has which role in a project. An admin is an owner of every project, member or not."""

from uuid import UUID

from sqlalchemy import ColumnElement, exists, select, true
from sqlalchemy.orm import Session

from rea.accounts.roles import Role
from rea.accounts.tables import User
from rea.db.database import require
from rea.errors import Conflict, NotFound
from rea.projects.tables import Project
from rea.team import leases
from rea.team.tables import Member


def role_of(session: Session, user: User, project_id: int) -> Role | None:
    mine = select(Member.role).where(Member.project_id == project_id, Member.user_id == user.id)
    return role_given(user, session.scalar(mine))


def role_given(user: User, as_member: Role | None) -> Role | None:
    return Role.OWNER if user.is_admin else as_member


def visible_to(user: User, least: Role = Role.VIEWER) -> ColumnElement[bool]:
    """A condition on projects."""
    if user.is_admin:
        return true()
    roles = [role for role in Role if role.includes(least)]
    return exists().where(Member.project_id == Project.id, Member.user_id == user.id, Member.role.in_(roles))


def add(session: Session, project_id: int, user_id: UUID, role: Role = Role.OWNER) -> None:
    session.merge(Member(project_id=project_id, user_id=user_id, role=role))
    session.flush()


def of(session: Session, project_id: int) -> list[Member]:
    found = session.scalars(select(Member).where(Member.project_id == project_id))
    return sorted(found, key=lambda member: member.user.name_key)


def assign(session: Session, project_id: int, user_id: UUID, role: Role) -> None:
    """Whether they are a member yet or not."""
    (change if session.get(Member, (project_id, user_id)) else add)(session, project_id, user_id, role)


def change(session: Session, project_id: int, user_id: UUID, role: Role | None) -> None:
    """With no role, they are removed."""
    require(session, Project, project_id, lock=True)  # So that two owners cannot each leave at once.
    everyone = of(session, project_id)
    member = next((member for member in everyone if member.user_id == user_id), None)
    if member is None:
        raise NotFound("This project has no such member.")
    owners = [other for other in everyone if other.role == Role.OWNER and other.user.is_active]
    if owners == [member] and role != Role.OWNER:
        raise Conflict(f"{member.user.name} is the only owner. Make another one first.")
    if role in {None, Role.VIEWER}:
        leases.release(session, project_id, user_id)
    if role:
        member.role = role
    else:
        session.delete(member)


def first_user(session: Session) -> UUID | None:
    return session.scalar(select(User.id).order_by(User.created_at).limit(1))


def adopt(session: Session) -> None:
    """Gives projects that have no members, which the `rea` command makes, to the installation's first user.

    That is whoever set it up, so their scripts reach what they imported. No later user does unasked.
    """
    if first := first_user(session):
        for project_id in session.scalars(
            select(Project.id).where(~exists().where(Member.project_id == Project.id))
        ).all():
            add(session, project_id, first)
