from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from rea.accounts import passwords, service, throttle
from rea.accounts.schemas import SetUp, SetUpState, SignIn, UserRead
from rea.accounts.tables import CredentialKind, User
from rea.api.dependencies import CurrentUser, Db
from rea.api.errors import problems
from rea.api.guard import COOKIE
from rea.errors import Conflict, Forbidden, TooManyAttempts, Unauthenticated

router = APIRouter(tags=["accounts"])


@router.get("/setup")
def read_setup(db: Db) -> SetUpState:
    with db.read() as session:
        return SetUpState(needed=service.needs_setup(session))


@router.post("/setup", responses=problems(Forbidden, Conflict))
def set_up(form: SetUp, db: Db, request: Request, response: Response) -> UserRead:
    """Makes the first admin, with the token from the link that `rea serve` prints, and signs them in."""
    with db.read() as session:
        if not service.needs_setup(session):
            raise Forbidden("This installation is set up already. Sign in instead.")
    password_hash = passwords.hash_password(form.password)
    with db.write() as session:
        service.redeem_setup(session, form.token)
        user = service.add_user(session, name=form.name, password_hash=password_hash, is_admin=True)
        return _start_session(session, user, request, response)


@router.post("/sign-in", responses=problems(TooManyAttempts))
def sign_in(form: SignIn, db: Db, request: Request, response: Response) -> UserRead:
    address = request.client.host if request.client else ""
    with db.write() as session:
        throttle.count_attempt(session, name=form.name, address=address)
        user = service.find_user(session, form.name)
    if not passwords.matches(form.password, user.password_hash if user else None) or user is None:
        raise Unauthenticated("The name or the password is wrong.")
    with db.write() as session:
        throttle.forgive(session, name=form.name, address=address)
        return _start_session(session, user, request, response)


@router.post("/sign-out", status_code=204)
def sign_out(db: Db, request: Request, response: Response) -> None:
    with db.write() as session:
        service.revoke(session, CredentialKind.SESSION, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)


@router.get("/me")
def read_me(user: CurrentUser) -> UserRead:
    return UserRead.model_validate(user)


def _start_session(session: Session, user: User, request: Request, response: Response) -> UserRead:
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
