import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import bindparam, delete, or_, select
from sqlalchemy.orm import Session

from rea.accounts.tables import Credential, CredentialKind, User
from rea.db.columns import NOW, now
from rea.errors import Conflict, Forbidden
from rea.text import fold

SESSION_LIFE = timedelta(days=30)
_LIVES = frozendict({CredentialKind.SESSION: SESSION_LIFE, CredentialKind.RESET: timedelta(days=2)})
HOLDER = (
    select(User)
    .join(Credential)
    .where(Credential.secret_hash == bindparam("hash"), Credential.kind == bindparam("kind"), User.is_active)
    .where(or_(Credential.expires_at.is_(None), Credential.expires_at > NOW))
)


def find_user(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.name_key == fold(name)))


def add_user(session: Session, *, name: str, password_hash: str, is_admin: bool) -> User:
    if find_user(session, name):
        raise Conflict(f"There is already a user called {name}.")
    user = User(name=name, name_key=fold(name), password_hash=password_hash, is_admin=is_admin)
    session.add(user)
    session.flush()
    return user


def needs_setup(session: Session) -> bool:
    return session.scalar(select(User.id).where(User.is_admin).limit(1)) is None


def issue_setup(session: Session) -> str | None:
    """The secret of a new set-up link, which replaces any earlier one. None once there is an admin."""
    session.execute(delete(Credential).where(Credential.kind == CredentialKind.SETUP))
    return issue(session, CredentialKind.SETUP) if needs_setup(session) else None


def redeem_setup(session: Session, secret: str) -> None:
    if not (revoke(session, CredentialKind.SETUP, secret) and needs_setup(session)):
        raise Forbidden("This set-up link is used or out of date. Use the one that `rea serve` printed last.")


def issue(session: Session, kind: CredentialKind, user: User | None = None, *, label: str = "") -> str:
    if user and not user.is_active:
        raise Forbidden(f"The account of {user.name} is deactivated. An admin can activate it again.")
    secret, life = new_secret(), _LIVES.get(kind)
    session.add(
        Credential(
            secret_hash=secret_hash(secret),
            kind=kind,
            label=label,
            user_id=user and user.id,
            expires_at=now() + life if life else None,
        )
    )
    return secret


def change_password(session: Session, user: User, password_hash: str) -> None:
    """Whoever had the old one is signed out."""
    user.password_hash = password_hash
    revoke_all(session, user, CredentialKind.SESSION, CredentialKind.RESET)


def reset_password(session: Session, user: User, password_hash: str) -> None:
    """The account may have been in other hands, so its tokens go too."""
    change_password(session, user, password_hash)
    revoke_all(session, user, CredentialKind.TOKEN)


def revoke_all(session: Session, user: User, *kinds: CredentialKind) -> None:
    session.execute(delete(Credential).where(Credential.user_id == user.id, Credential.kind.in_(kinds)))


def revoke(session: Session, kind: CredentialKind, secret: str) -> bool:
    query = delete(Credential).where(Credential.secret_hash == secret_hash(secret), Credential.kind == kind)
    return session.scalar(query.returning(Credential.kind)) is not None


def holder(session: Session, kind: CredentialKind, secret: str) -> User | None:
    return session.scalar(HOLDER, {"hash": secret_hash(secret), "kind": kind})


def forget_expired(session: Session) -> None:
    session.execute(delete(Credential).where(Credential.expires_at < now()))


def new_secret() -> str:
    return f"rea_{secrets.token_urlsafe(32)}"


def secret_hash(secret: str) -> str:
    # A fast hash is enough: unlike a password, 256 random bits cannot be guessed.
    return hashlib.sha256(secret.encode()).hexdigest()
