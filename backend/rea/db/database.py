"""Transactions. The entry point opens one, services never commit, and nothing slow runs inside."""

import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from sqlite3 import Connection as SqliteConnection

from filelock import FileLock
from sqlalchemy import Connection, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session, sessionmaker
from sqlalchemy.orm.interfaces import ORMOption

from rea.db import trash
from rea.db.columns import Base
from rea.errors import Invalid, NotFound
lazy from rea.db import postgres

_PRAGMAS = (
    *("busy_timeout=30000", "journal_mode=WAL", "foreign_keys=ON", "synchronous=FULL"),
    "fullfsync=ON",  # On macOS, fsync alone leaves a commit in the drive's cache.
    "journal_size_limit=67108864",  # Else a log that grew during a long read never shrinks.
)
# Seconds, but the last in milliseconds. Without them libpq waits minutes for a host that has vanished.
_PATIENCE = frozendict(connect_timeout=5, keepalives_idle=30, tcp_user_timeout=30_000)


class Database:
    def __init__(self, url: str, *, after_commit: Callable[[Session], None]) -> None:
        _load_tables()
        self._after_commit = after_commit
        try:
            address = make_url(url)
        except ArgumentError as error:
            raise Invalid(
                "REA_DATABASE_URL is not a URL such as postgresql://user:word@host/name."
            ) from error
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self._thread_lock = threading.Lock()
        if self.is_sqlite:
            self.engine = create_engine(address, pool_size=10, max_overflow=-1, hide_parameters=True)
            self._file_lock = FileLock(f"{address.database}.lock", poll_interval=0.002)
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
            reader = glancer = self.engine
        elif address.get_backend_name() in {"postgresql", "postgres"}:
            address = address.set(drivername="postgresql+psycopg")
            self.engine = create_engine(
                address,
                pool_size=16,  # Four web processes and the workers stay within PostgreSQL's usual 100.
                max_overflow=4,
                pool_use_lifo=True,
                hide_parameters=True,
                connect_args={**_PATIENCE, "cursor_factory": postgres.Cursor},
            )
            reader = self.engine.execution_options(
                isolation_level="REPEATABLE READ", postgresql_readonly=True
            )
            glancer = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        else:
            raise Invalid("REA_DATABASE_URL must name a PostgreSQL or a SQLite database.")
        self._reading, self._glancing = sessionmaker(reader), sessionmaker(glancer)
        self._writing = sessionmaker(self.engine.execution_options(writes=True), expire_on_commit=False)
        for sessions in (self._reading, self._glancing, self._writing):
            event.listen(sessions, "do_orm_execute", trash.hide_deleted)

    @contextmanager
    def read(self) -> Generator[Session]:
        """One unchanging view of the data."""
        with self._reading() as session:
            yield session
            if not self.is_sqlite:  # After a rollback, psycopg would have to prepare its statements anew.
                session.expunge_all()
                session.commit()

    def glance[Answer](self, ask: Callable[[Session], Answer]) -> Answer:
        """Reads with no transaction, which saves two of a single query's three round trips.

        Every request begins so. If PostgreSQL has been restarted, this is where the pool finds out.
        """
        try:
            with self._glancing() as session:
                return ask(session)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        with self._glancing() as session:
            return ask(session)

    @contextmanager
    def write(self) -> Generator[Session]:
        """Commits when the block ends, or rolls back if it raises. Never nest it."""
        with self.writers_turn(), self._writing() as session, session.begin():
            yield session
        self._after_commit(session)

    @contextmanager
    def writers_turn(self) -> Generator[None]:
        """SQLite has one writer, and its own waiting sleeps far longer than a queue on locks does."""
        with ExitStack() as locks:
            if self.is_sqlite:
                locks.enter_context(self._thread_lock)
                locks.enter_context(self._file_lock)
            yield


def require[Row: Base](
    session: Session, table: type[Row], key: object, *options: ORMOption, lock: bool = False
) -> Row:
    """The row with this key. With `lock`, other writers of it wait until the transaction ends."""
    # FOR NO KEY UPDATE: it leaves others free to insert rows that refer to this one.
    mode = {"key_share": True, "of": table} if lock else None
    row = session.get(table, key, with_for_update=mode, populate_existing=lock, options=options)
    if row is None:
        raise NotFound(f"There is no {table.__name__.lower()} {key}.")
    return row


def upsert(session: Session, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has the `on_conflict_*` clauses."""
    return (sqlite if session.get_bind().dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]


def built_once[Statement](build: Callable[[Session], Statement]) -> Callable[[Session], Statement]:
    """For an upsert on a busy path: building a statement costs more than running it."""
    built: dict[str, Statement] = {}

    def statement(session: Session) -> Statement:
        dialect = session.get_bind().dialect.name
        if dialect not in built:
            built[dialect] = build(session)
        return built[dialect]

    return statement


@cache
def _load_tables() -> None:
    """Tables refer to one another by name, so whoever opens the database needs those of every feature."""
    for module in sorted(Path(__file__).parents[1].glob("*/tables.py")):
        import_module(f"rea.{module.parent.name}.tables")


def _configure_sqlite(connection: SqliteConnection, _record: object) -> None:
    connection.isolation_level = None
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads and then writes fails at once under a plain BEGIN, whatever the timeout.
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN"
    )
