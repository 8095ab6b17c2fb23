from collections.abc import Generator
from contextlib import contextmanager
from uuid import UUID

from fastapi import APIRouter, Request, Response
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rea.accounts import admin, passwords, service, throttle
from rea.accounts.schemas import (
    Link,
    LinkSecret,
    NewToken,
    PasswordChange,
    PasswordReset,
    SetUpState,
    SignIn,
    SignUp,
    TokenCreate,
    TokenRead,
    UserRead,
    UserUpdate,
)
from rea.accounts.tables import Credential, CredentialKind, User
from rea.api.dependencies import Configured, CurrentUser, Db
from rea.api.errors import problems
from rea.api.guard import COOKIE
from rea.db.database import Database, require
from rea.errors import Conflict, Forbidden, NotFound, TooManyAttempts, Unauthenticated

router = APIRouter(tags=["accounts"])


@router.get("/setup")
def read_setup(db: Db) -> SetUpState:
    with db.read() as session:
        return SetUpState(needed=service.needs_setup(session))


@router.post("/setup", responses=problems(Forbidden, Conflict))
def set_up(form: SignUp, db: Db, request: Request, response: Response) -> UserRead:
    """Makes the first admin, with the token from the link that `rea serve` prints, and signs them in."""
    with db.read() as session:
        if not service.needs_setup(session):
            raise Forbidden("This installation is set up already. Sign in instead.")
    password_hash = passwords.hash_password(form.password)
    with db.write() as session:
        service.redeem_setup(session, form.token)
        user = service.add_user(session, name=form.name, password_hash=password_hash, is_admin=True)
        return start_session(session, user, request, response)


@router.post("/sign-in", responses=problems(TooManyAttempts))
def sign_in(form: SignIn, db: Db, request: Request, response: Response) -> UserRead:
    with _proven(db, request, form.name, form.password) as (session, user):
        return start_session(session, user, request, response)


@router.post("/sign-out", status_code=204)
def sign_out(db: Db, request: Request, response: Response) -> None:
    with db.write() as session:
        service.revoke(session, CredentialKind.SESSION, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)


@router.get("/me")
def read_me(user: CurrentUser) -> UserRead:
    return UserRead.model_validate(user)


@router.put("/me/password", responses=problems(TooManyAttempts))
def change_password(
    form: PasswordChange, db: Db, me: CurrentUser, request: Request, response: Response
) -> UserRead:
    """Signs out every other browser. Tokens keep working."""
    password_hash = passwords.hash_password(form.password)
    try:
        with _proven(db, request, me.name, form.current) as (session, user):
            service.change_password(session, user, password_hash)
            return start_session(session, user, request, response)
    except Unauthenticated as error:  # They are signed in, which a 401 would deny.
        raise Forbidden("The current password is wrong.") from error


@router.get("/me/tokens")
def list_tokens(db: Db, user: CurrentUser) -> list[TokenRead]:
    mine = select(Credential).where(Credential.user_id == user.id, Credential.kind == CredentialKind.TOKEN)
    with db.read() as session:
        return [
            TokenRead.model_validate(row) for row in session.scalars(mine.order_by(Credential.created_at))
        ]


@router.post("/me/tokens", status_code=201)
def create_token(form: TokenCreate, db: Db, user: CurrentUser) -> NewToken:
    """It acts as you until it is revoked, and cannot be shown again."""
    with db.write() as session:
        return NewToken(token=service.issue(session, CredentialKind.TOKEN, user, label=form.label))


@router.delete("/me/tokens/{token_id}", status_code=204)
def revoke_token(token_id: UUID, db: Db, user: CurrentUser) -> None:
    mine = delete(Credential).where(Credential.id == token_id, Credential.user_id == user.id)
    with db.write() as session:
        if session.scalar(mine.returning(Credential.id)) is None:
            raise NotFound("You have no such token.")


@router.get("/users")
def list_users(db: Db) -> list[UserRead]:
    with db.read() as session:
        return [
            UserRead.model_validate(user) for user in session.scalars(select(User).order_by(User.name_key))
        ]


@router.patch("/users/{user_id}", responses=problems(Conflict))
def update_user(user_id: UUID, changes: UserUpdate, db: Db) -> UserRead:
    """Deactivation ends their sessions and tokens. Their work stays."""
    with db.write() as session:
        return UserRead.model_validate(admin.update(session, user_id, changes))


@router.post("/users/{user_id}/reset-link", status_code=201)
def create_reset_link(user_id: UUID, db: Db, settings: Configured) -> Link:
    """A link with which the user chooses a new password. It works once, within two days."""
    with db.write() as session:
        secret = admin.issue_reset(session, require(session, User, user_id, lock=True))
    return Link.to("password-reset", secret, settings.public_url)


@router.post("/password-reset/preview")
def preview_reset(form: LinkSecret, db: Db) -> UserRead:
    """Whose password the link is for."""
    with db.read() as session:
        return UserRead.model_validate(_resetting(session, form.token))


@router.post("/password-reset")
def reset_password(form: PasswordReset, db: Db, request: Request, response: Response) -> UserRead:
    """Ends the user's sessions and tokens, and signs them in."""
    with db.read() as session:
        user_id = _resetting(session, form.token).id
    password_hash = passwords.hash_password(form.password)
    with db.write() as session:
        require(session, User, user_id, lock=True)  # So that the link works only once.
        user = _resetting(session, form.token)
        service.reset_password(session, user, password_hash)
        throttle.forget(session, user.name)
        return start_session(session, user, request, response)


def _resetting(session: Session, secret: str) -> User:
    if user := service.holder(session, CredentialKind.RESET, secret):
        return user
    raise Forbidden("This link is used or out of date. Ask an admin for a new one.")


@contextmanager
def _proven(db: Database, request: Request, name: str, password: str) -> Generator[tuple[Session, User]]:
    """A transaction, for someone who knows this user's password."""
    address = request.client.host if request.client else ""
    wrong = Unauthenticated("The name or the password is wrong.")
    with db.write() as session:
        throttle.count_attempt(session, name=name, address=address)
        named = service.find_user(session, name)
    if not passwords.matches(password, named.password_hash if named else None) or named is None:
        raise wrong
    with db.write() as session:
        user = require(session, User, named.id, lock=True)
        if user.password_hash != named.password_hash:  # It was changed during the check.
            raise wrong
        throttle.forgive(session, name=name, address=address)
        yield session, user


def start_session(session: Session, user: User, request: Request, response: Response) -> UserRead:
    response.set_cookie(
        COOKIE,
        service.issue(session, CredentialKind.SESSION, user),
        max_age=int(service.SESSION_LIFE.total_seconds()),
        httponly=True,
        samesite="strict",
        # Behind a TLS proxy, only the browser's own word shows that it is on HTTPS.
        secure=request.headers.get("origin", str(request.url)).startswith("https:"),
    )
    return UserRead.model_validate(user)
