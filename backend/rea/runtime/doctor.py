"""Looks an installation over without creating or upgrading it, and goes on past whatever is down."""

import os
import shutil
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import make_url
from sqlalchemy.exc import DBAPIError

from rea.accounts import service as accounts
from rea.api.frontend import Frontend
from rea.config import VARIABLES, Settings, bundled
from rea.db.database import Database
from rea.db.migrate import schema_age
from rea.endpoint import connection
from rea.endpoint.probe import probe
from rea.errors import ReaError, Unavailable
from rea.health import checks
from rea.health.finding import Finding, Severity
from rea.jobs import presence
from rea.jobs.broker import Broker

OK, NOTE, FAULT = Severity

_ROOMY_BYTES = 5 * 10**9
_MOUNTS = Path("/proc/mounts")
_NETWORK_FILE_SYSTEMS = frozenset({"nfs", "nfs4", "cifs", "smb3", "fuse.sshfs"})
_FOR_COMPOSE_OR_TESTS = frozenset({"REA_HOST", "REA_PORT", "REA_TEST_DATA"})


def examine(settings: Settings) -> Iterator[Finding]:
    """Each examination is a generator, which ends early by raising what it has found."""
    examinations = {
        "Settings": _settings,
        "Data folder": _data_folder,
        "Database": _database,
        "Broker": _broker,
        "Workers": _workers,
        "Front end": _front_end,
        "Endpoint": _endpoint,
    }
    for subject, examination in examinations.items():
        try:
            yield from (Finding(severity, subject, text) for severity, text in examination(settings))
        except (ReaError, OSError) as error:
            yield Finding(FAULT, subject, str(error))


type _Results = Iterator[tuple[Severity, str]]


def _settings(settings: Settings) -> _Results:
    unknown = {name for name in os.environ if name.startswith("REA_")} - VARIABLES - _FOR_COMPOSE_OR_TESTS
    for name in sorted(unknown):
        meant = get_close_matches(name, VARIABLES, n=1, cutoff=0.75)
        yield FAULT, f"{name} is no setting. " + (f"Did you mean {meant[0]}?" if meant else "Unset it.")
    if not unknown:
        yield OK, "They are valid."
    public = urlsplit(settings.public_url or "")
    if public.scheme == "http" and public.hostname not in {"localhost", "127.0.0.1", "::1"}:
        yield NOTE, "REA_PUBLIC_URL is plain HTTP, so passwords cross the network bare. Add a TLS proxy."


def _data_folder(settings: Settings) -> _Results:
    folder = settings.data_dir
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    checks.check_disk(existing)
    free = shutil.disk_usage(existing).free
    room = f"{folder}, with {free / 1e9:.1f} GB free."
    yield (OK, room) if free > _ROOMY_BYTES else (NOTE, f"{room} Free some more before adding images.")
    if existing == folder and folder.stat().st_mode & 0o007:
        yield NOTE, f"Every user of this machine can read it. Run `chmod o= {folder}`."


def _database(settings: Settings) -> _Results:
    if _is_unmade(settings.database):
        yield OK, "SQLite. It is made at the first start."
    elif (file := _file_of(settings.database)) and _is_on_a_network(file):
        yield FAULT, "SQLite is not safe on a network drive. Move REA_DATA_DIR, or use PostgreSQL."
    else:
        with _opened(settings) as db:
            yield from _contents(db)


def _contents(db: Database) -> _Results:
    try:
        age = schema_age(db)
    except (Unavailable, DBAPIError) as error:  # The second, for a file that is no database.
        cause = error.orig if isinstance(error, DBAPIError) else error
        advice = "Restore a backup." if db.is_sqlite else "Start it, or correct REA_DATABASE_URL."
        yield FAULT, f"{str(cause).splitlines()[0].rstrip('.')}. {advice}"
        return
    if age == "newer":
        yield FAULT, "A newer REA-Engine wrote it. Upgrade this program."
    elif age == "older":
        yield NOTE, "An older REA-Engine wrote it. The next start backs it up and upgrades it."
    else:
        yield OK, str(db.engine.url)  # That hides the password.
    if age == "current":
        with db.read() as session:
            if accounts.needs_setup(session):
                yield NOTE, "There is no admin yet. Open the link that `rea serve` prints."


def _broker(settings: Settings) -> _Results:
    if _is_unmade(settings.broker):
        yield OK, "SQLite. It is made at the first start."
        return
    with closing(Broker(settings.broker)) as broker:
        checks.check_broker(broker)
    yield OK, str(make_url(settings.broker))


def _workers(settings: Settings) -> _Results:
    if running := presence.running(settings.data_dir):
        checks.check_workers(settings.data_dir)
        yield OK, f"{len(running)} are running."
    else:
        yield NOTE, "None is running, so jobs wait. `rea serve` starts them."


def _front_end(_settings: Settings) -> _Results:
    Frontend(bundled("frontend/dist"))
    yield OK, "It is built."


def _endpoint(settings: Settings) -> _Results:
    endpoint = connection.from_variables(settings)
    if endpoint is None and not _is_unmade(settings.database):
        try:
            with _opened(settings) as db, db.read() as session:
                endpoint = connection.current(session, settings)
        except DBAPIError, ReaError:  # The database's own line says why.
            return
    if endpoint is None:
        yield OK, "None is set, and none is needed."
    elif (test := probe(endpoint)).works:
        yield OK, f"{endpoint.model} at {endpoint.base_url}. {test.message}"
    else:
        where = "the REA_VLM_ variables" if settings.vlm_base_url else "the Language model page"
        yield FAULT, f"{test.message} Check {where}."


@contextmanager
def _opened(settings: Settings) -> Generator[Database]:
    db = Database(settings.database, after_commit=lambda _session: None)
    try:
        yield db
    finally:
        db.engine.dispose()


def _file_of(url: str) -> Path | None:
    return Path(make_url(url).database or "") if url.startswith("sqlite://") else None


def _is_unmade(url: str) -> bool:
    return (file := _file_of(url)) is not None and not file.exists()


def _is_on_a_network(path: Path) -> bool:
    """Only Linux says so."""
    mounts = (line.split() for line in _MOUNTS.read_text().splitlines()) if _MOUNTS.exists() else ()
    kinds = {Path(point): kind for _, point, kind, *_ in mounts}
    return next((kinds[folder] for folder in path.parents if folder in kinds), "") in _NETWORK_FILE_SYSTEMS
