"""Brings a database to this program's schema."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import OperationalError

from rea.config import bundled
from rea.db.database import Database
from rea.errors import Conflict, Unavailable

_ADVISORY_LOCK = 0x524541


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


def migrate(db: Database) -> None:
    """Safe to call from several processes at once."""
    try:
        with db.writers_turn(), db.engine.connect() as connection:
            try:
                _upgrade(connection, is_sqlite=db.is_sqlite)
            finally:
                connection.invalidate()  # Its foreign keys may be off, so it must not be used again.
    except OperationalError as error:
        raise Unavailable(f"The database at {db.engine.url} cannot be used: {error.orig}") from error


def _upgrade(connection: Connection, *, is_sqlite: bool) -> None:
    if is_sqlite:
        # With them on, rebuilding a table deletes its children. Inside a transaction this is ignored.
        connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
    with connection.begin():
        if not is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        config = alembic_config(connection)
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        current = MigrationContext.configure(connection).get_current_revision()
        if current == next(iter(known), None):
            return
        if current and current not in known:
            raise Conflict("A newer REA-Engine wrote this database. Upgrade this program to open it.")
        command.upgrade(config, "head")
        if is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise Conflict("The upgrade would have broken references, so the database is unchanged.")
