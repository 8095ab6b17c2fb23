"""Links that make whoever opens them a member. Each works once."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rea.accounts.roles import Role
from rea.accounts.service import new_secret, secret_hash
from rea.accounts.tables import User
from rea.db.columns import now
from rea.errors import Forbidden
from rea.projects.tables import Project
from rea.team import members
from rea.team.tables import Invitation

LIFE = timedelta(days=7)


def issue(session: Session, project_id: int, role: Role, *, by: User) -> str:
    secret = new_secret()
    session.add(
        Invitation(
            secret_hash=secret_hash(secret),
            project_id=project_id,
            role=role,
            inviter_id=by.id,
            expires_at=now() + LIFE,
        )
    )
    return secret


def waiting(session: Session, project_id: int) -> Sequence[Invitation]:
    query = select(Invitation).where(Invitation.project_id == project_id, Invitation.expires_at > now())
    return [row for row in session.scalars(query.order_by(Invitation.expires_at)) if _is_backed(session, row)]


def find(session: Session, secret: str, *, lock: bool = False) -> Invitation:
    query = (
        select(Invitation)
        .join(Project)
        .where(Invitation.secret_hash == secret_hash(secret), Invitation.expires_at > now())
    )
    invitation = session.scalar(query.with_for_update(of=Invitation) if lock else query)
    if invitation is None or not _is_backed(session, invitation):
        raise Forbidden("This invitation is used, withdrawn or out of date. Ask for a new link.")
    return invitation


def redeem(session: Session, secret: str, user: User) -> int:
    """Gives the project's id. Whoever has the role already, as the inviter does, leaves the link unused."""
    invitation = find(session, secret, lock=True)
    role = members.role_of(session, user, invitation.project_id)
    if role is None or not role.includes(invitation.role):
        members.add(session, invitation.project_id, user.id, invitation.role)
        session.delete(invitation)
    return invitation.project_id


def forget_expired(session: Session) -> None:
    session.execute(delete(Invitation).where(Invitation.expires_at < now()))


def _is_backed(session: Session, invitation: Invitation) -> bool:
    """Otherwise an owner who is removed could come back through a link of their own."""
    inviter = invitation.inviter
    return inviter.is_active and members.role_of(session, inviter, invitation.project_id) == Role.OWNER
