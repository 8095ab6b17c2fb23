"""What every process needs: settings, the database, the broker and the files."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from rea.config import Settings, load_settings
from rea.db.database import Database
from rea.db.migrate import migrate
from rea.errors import Unavailable
from rea.jobs.broker import Broker
from rea.storage.files import Storage
lazy from rea.backup import saving


@dataclass(frozen=True)
class Installation:
    settings: Settings
    db: Database
    broker: Broker
    storage: Storage

    @classmethod
    @contextmanager
    def open(cls, settings: Settings | None = None) -> Generator[Self]:
        """Creates or upgrades whatever is missing, so that any command can be the first one run."""
        settings = settings or load_settings()
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Unavailable(
                f"Cannot use {settings.data_dir} for REA_DATA_DIR: {error.strerror}."
            ) from error
        broker = Broker(settings.broker)
        db = Database(settings.database, after_commit=broker.publish_enqueued)
        try:
            storage = Storage(settings.data_dir)
            migrate(db, lambda: saving.save_before_upgrade(db, storage))
            yield cls(settings, db, broker, storage)
        finally:
            broker.close()
            db.engine.dispose()
