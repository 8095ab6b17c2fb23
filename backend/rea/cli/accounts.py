import sys
from typing import Annotated

import typer

from rea.errors import NotFound
lazy from rea.accounts import passwords, service
lazy from rea.accounts.tables import CredentialKind
lazy from rea.cli.terminal import checked_name
lazy from rea.installation import Installation

users = typer.Typer(help="Add people who can sign in.", no_args_is_help=True)
tokens = typer.Typer(help="Make bearer tokens for scripts.", no_args_is_help=True)


@users.command()
def add(name: str, admin: Annotated[bool, typer.Option("--admin")] = False) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    name = checked_name(name, "user")
    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    password_hash = passwords.hash_password(password)
    with Installation.open() as installation, installation.db.write() as session:
        service.add_user(session, name=name, password_hash=password_hash, is_admin=admin)
    print(f"Added {name}.")


@tokens.command()
def create(name: Annotated[str, typer.Argument(help="The user that the token acts as.")]) -> None:
    """Print a new token. It cannot be shown again."""
    with Installation.open() as installation, installation.db.write() as session:
        user = service.find_user(session, checked_name(name, "user"))
        if user is None:
            raise NotFound(f"There is no user called {name}. Add one with `rea user add`.")
        token = service.issue(session, CredentialKind.TOKEN, user)
    print(token)
