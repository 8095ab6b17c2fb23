"""Password hashing. It is slow on purpose, so it never runs inside a transaction."""

import threading
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from rea.errors import Invalid

SHORTEST = 8

_hasher = PasswordHasher()
_few_at_once = threading.Semaphore(4)  # Each takes 64 MB.


def hash_password(password: str) -> str:
    if len(password) < SHORTEST:
        raise Invalid(f"A password needs at least {SHORTEST} characters.")
    with _few_at_once:
        return _hasher.hash(password)


def matches(password: str, password_hash: str | None) -> bool:
    """Takes as long without a hash as with one, so that timing does not tell which names exist."""
    try:
        with _few_at_once:
            return _hasher.verify(password_hash or _decoy(), password) and password_hash is not None
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return _hasher.hash("")
