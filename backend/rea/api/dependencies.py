"""What handlers ask for. None holds a transaction: that would starve the thread pool."""

from typing import Annotated
from weakref import WeakKeyDictionary

from fastapi import Depends, Request

from rea.accounts.tables import User
from rea.annotations.desk import Desk
from rea.config import Settings
from rea.db.database import Database
from rea.errors import Forbidden
from rea.installation import Installation
from rea.storage.files import Storage

_desks = WeakKeyDictionary[Database, Desk]()


async def _installation(request: Request) -> Installation:
    installation: Installation = request.app.state.installation
    return installation


async def _db(request: Request) -> Database:
    return (await _installation(request)).db


async def _storage(request: Request) -> Storage:
    return (await _installation(request)).storage


async def _desk(request: Request) -> Desk:
    if (db := await _db(request)) not in _desks:
        _desks[db] = Desk()
    return _desks[db]


async def _user(request: Request) -> User:
    user: User = request.state.user  # The guard has let no one else this far.
    return user


async def _settings(request: Request) -> Settings:
    return (await _installation(request)).settings


async def _admin(request: Request) -> User:
    if not (user := await _user(request)).is_admin:
        raise Forbidden("Only an admin can do this.")
    return user


Configured = Annotated[Settings, Depends(_settings)]
Admin = Annotated[User, Depends(_admin)]
Db = Annotated[Database, Depends(_db)]
Files = Annotated[Storage, Depends(_storage)]
CurrentUser = Annotated[User, Depends(_user)]
OpenSheets = Annotated[Desk, Depends(_desk)]
