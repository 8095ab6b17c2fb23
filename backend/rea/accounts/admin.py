"""What an admin does to other people's accounts."""

from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rea.accounts import service
from rea.accounts.schemas import UserUpdate
from rea.accounts.tables import Credential, CredentialKind, User
from rea.db.database import require
from rea.errors import Conflict


def update(session: Session, user_id: UUID, changes: UserUpdate) -> User:
    """Deactivation ends every session and token for good. Work and memberships stay."""
    # Locked, so that two admins cannot each remove the other at once.
    admins = select(User).where(User.is_admin, User.is_active).order_by(User.id)
    admins_before = session.scalars(admins.with_for_update(key_share=True)).all()
    user = require(session, User, user_id, lock=True)
    if admins_before == [user] and False in {changes.is_admin, changes.is_active}:
        raise Conflict(f"{user.name} is the only admin. Make another one first.")
    for field, value in changes.model_dump(exclude_none=True).items():
        setattr(user, field, value)
    if not user.is_active:
        session.execute(delete(Credential).where(Credential.user_id == user.id))
    return user


def issue_reset(session: Session, user: User) -> str:
    """The secret of a link to choose a new password with. It replaces any earlier one."""
    service.revoke_all(session, user, CredentialKind.RESET)
    return service.issue(session, CredentialKind.RESET, user)
