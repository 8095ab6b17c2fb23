import sys
from typing import Annotated

import typer
lazy from sqlalchemy.orm import Session

from rea.accounts.roles import Role
from rea.errors import NotFound
lazy from rea.accounts import passwords, service
lazy from rea.accounts.tables import CredentialKind, User
lazy from rea.cli.terminal import checked_name
lazy from rea.installation import Installation
lazy from rea.projects import service as projects
lazy from rea.team import members

users = typer.Typer(help="Add people who can sign in, and let them into projects.", no_args_is_help=True)
tokens = typer.Typer(help="Make and revoke bearer tokens for scripts.", no_args_is_help=True)


@users.command()
def add(name: str, admin: Annotated[bool, typer.Option("--admin")] = False) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    name = checked_name(name, "user")
    password_hash = _ask_password()
    with Installation.open() as installation, installation.db.write() as session:
        user = service.add_user(session, name=name, password_hash=password_hash, is_admin=admin)
        members.adopt(session)
        is_first = members.first_user(session) == user.id
    print(f"Added {name}.")
    if is_first and not admin:
        print("As the first user, they own the projects that this command makes.")
    elif not admin:
        print("They are in no project yet: invite them in the browser, or use `rea user join`.")


@users.command()
def join(name: str, project: str, role: Role = Role.REFEREE) -> None:
    """Give a user a role in a project."""
    with Installation.open() as installation, installation.db.write() as session:
        user, found = _named(session, name), projects.named(session, checked_name(project, "project"))
        members.assign(session, found.id, user.id, role)
    print(f"The role of {user.name} in {found.name} is now {role}.")


@users.command()
def password(name: str) -> None:
    """Set a user's password, and end their sessions and tokens."""
    password_hash = _ask_password()
    with Installation.open() as installation, installation.db.write() as session:
        user = _named(session, name)
        service.reset_password(session, user, password_hash)
    print(f"Set the password of {user.name}.")


@tokens.command()
def create(
    name: Annotated[str, typer.Argument(help="The user that the token acts as.")],
    label: Annotated[
        str, typer.Option(help="What it is listed as, on the user's account page.")
    ] = "rea token create",
) -> None:
    """Print a new token. It cannot be shown again."""
    label = checked_name(label, "token")
    with Installation.open() as installation, installation.db.write() as session:
        token = service.issue(session, CredentialKind.TOKEN, _named(session, name), label=label)
    print(token)


@tokens.command()
def revoke(name: str) -> None:
    """Revoke all of a user's tokens."""
    with Installation.open() as installation, installation.db.write() as session:
        user = _named(session, name)
        service.revoke_all(session, user, CredentialKind.TOKEN)
    print(f"Revoked the tokens of {user.name}.")


def _ask_password() -> str:
    """Gives its hash."""
    if sys.stdin.isatty():
        return passwords.hash_password(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return passwords.hash_password(sys.stdin.readline().rstrip("\r\n"))


def _named(session: Session, name: str) -> User:
    if user := service.find_user(session, checked_name(name, "user")):
        return user
    raise NotFound(f"There is no user called {name}. Add one with `rea user add`.")
