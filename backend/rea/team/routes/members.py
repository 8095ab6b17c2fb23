from uuid import UUID

from fastapi import APIRouter, Request, Response

from rea.accounts import passwords
from rea.accounts import service as accounts
from rea.accounts.routes import start_session
from rea.accounts.schemas import Link, LinkSecret, SignUp
from rea.api.dependencies import Configured, CurrentUser, Db
from rea.errors import Conflict, NotFound
from rea.team import invitations, members
from rea.team.schemas import InvitationRead, Joined, MemberCreate, MemberRead, RoleChoice
from rea.team.tables import Invitation, Member
from rea.terms import Id

router = APIRouter()


@router.get("/projects/{project_id}/members")
def list_members(project_id: Id, db: Db) -> list[MemberRead]:
    with db.read() as session:
        return [MemberRead.model_validate(member) for member in members.of(session, project_id)]


@router.post("/projects/{project_id}/members", status_code=204)
def add_member(project_id: Id, form: MemberCreate, db: Db) -> None:
    """Someone who has an account. Others need an invitation."""
    with db.write() as session:
        user = accounts.find_user(session, form.name)
        if user is None:
            raise NotFound(f"There is no user called {form.name}. Send them an invitation link.")
        if session.get(Member, (project_id, user.id)):
            raise Conflict(f"{user.name} is a member already.")
        members.add(session, project_id, user.id, form.role)


@router.put("/projects/{project_id}/members/{user_id}", status_code=204)
def change_role(project_id: Id, user_id: UUID, form: RoleChoice, db: Db) -> None:
    with db.write() as session:
        members.change(session, project_id, user_id, form.role)


@router.delete("/projects/{project_id}/members/{user_id}", status_code=204)
def remove_member(project_id: Id, user_id: UUID, db: Db) -> None:
    """Their work stays."""
    with db.write() as session:
        members.change(session, project_id, user_id, None)


@router.delete("/projects/{project_id}/membership", status_code=204)
def leave_project(project_id: Id, db: Db, user: CurrentUser) -> None:
    with db.write() as session:
        members.change(session, project_id, user.id, None)


@router.get("/projects/{project_id}/invitations")
def list_invitations(project_id: Id, db: Db) -> list[InvitationRead]:
    """Those that can still be used."""
    with db.read() as session:
        return [InvitationRead.model_validate(row) for row in invitations.waiting(session, project_id)]


@router.post("/projects/{project_id}/invitations", status_code=201)
def invite(project_id: Id, form: RoleChoice, db: Db, settings: Configured, user: CurrentUser) -> Link:
    """A link that works once, within seven days. It cannot be shown again."""
    with db.write() as session:
        secret = invitations.issue(session, project_id, form.role, by=user)
    return Link.to("invitation", secret, settings.public_url)


@router.delete("/projects/{project_id}/invitations/{invitation_id}", status_code=204)
def withdraw_invitation(project_id: Id, invitation_id: UUID, db: Db) -> None:
    with db.write() as session:
        invitation = session.get(Invitation, invitation_id)
        if invitation is None or invitation.project_id != project_id:
            raise NotFound("This project has no such invitation. It may have been used.")
        session.delete(invitation)


@router.post("/invitation/preview")
def preview_invitation(form: LinkSecret, db: Db) -> InvitationRead:
    """A POST, so that the secret stays out of addresses and logs."""
    with db.read() as session:
        return InvitationRead.model_validate(invitations.find(session, form.token))


@router.post("/invitation/accept")
def accept_invitation(form: LinkSecret, db: Db, user: CurrentUser) -> Joined:
    with db.write() as session:
        return Joined(project_id=invitations.redeem(session, form.token, user))


@router.post("/invitation/sign-up", status_code=201)
def sign_up(form: SignUp, db: Db, request: Request, response: Response) -> Joined:
    """Makes an account with an invitation, and signs it in."""
    with db.read() as session:
        invitations.find(session, form.token)
    password_hash = passwords.hash_password(form.password)
    with db.write() as session:
        user = accounts.add_user(session, name=form.name, password_hash=password_hash, is_admin=False)
        project_id = invitations.redeem(session, form.token, user)
        start_session(session, user, request, response)
        return Joined(project_id=project_id)
