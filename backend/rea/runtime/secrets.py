"""Makes the passwords of a Compose installation, so that its first start needs no `.env`."""

import secrets
from pathlib import Path

from rea.storage.files import replacing


def write_secrets(folder: Path, *, postgres: str, redis: str) -> None:
    """Keeps a password that is already there. Both addresses are `host:port`."""

    def write(name: str, text: str) -> None:
        with replacing(folder / name) as partial:
            partial.write_text(text)
            partial.chmod(0o644)  # Each service runs as its own user. The volume is what keeps others out.

    def password(name: str) -> str:
        if not (folder / name).exists():
            write(name, secrets.token_hex(24))
        return (folder / name).read_text()

    for_postgres, for_redis = password("postgres_password"), password("redis_password")
    write("redis.conf", f"requirepass {for_redis}\n")
    write("rea_database_url", f"postgresql://rea:{for_postgres}@{postgres}/rea")
    write("rea_broker_url", f"redis://:{for_redis}@{redis}/0")
