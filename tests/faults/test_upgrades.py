"""A later release is this one with one more migration."""

import shutil
from contextlib import contextmanager
from uuid import uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from rea.backup.restoring import restore
from rea.backup.saving import save
from rea.config import bundled
from rea.db import migrate
from rea.db.columns import Base
from rea.errors import Conflict, Unavailable
from rea.installation import Installation
from tests.api.test_backup import everything
from tests.conftest import create_database, one_stack
from tests.support.referee import change

# On SQLite it rebuilds the table that most others refer to.
MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{previous}"

def upgrade():
    op.add_column("images", sa.Column("area", sa.Integer))
    op.execute("UPDATE images SET area = width * height")
    with op.batch_alter_table("images", table_kwargs={{"sqlite_autoincrement": True}}) as images:
        images.alter_column("area", nullable=False)
    {last_step}
"""


@pytest.fixture
def later_release(monkeypatch, tmp_path):
    @contextmanager
    def later_release(last_step=""):
        folder = shutil.copytree(bundled("migrations"), tmp_path / uuid4().hex)
        source = MIGRATION.format(previous=migrate.revisions()[-1], last_step=last_step)
        (folder / "versions/9000_add_areas.py").write_text(source)
        with monkeypatch.context() as patch:
            patch.setattr(migrate, "bundled", lambda _: folder)
            yield

    return later_release


@pytest.fixture
def before(installation, ana, image):
    ana.edit(image, change(ana.sheet(image).expressions[0], status="accepted", text="my own words"))
    return everything(installation)


@pytest.fixture
def empty_database(request, stack, tmp_path):
    if stack == "sqlite":
        return f"sqlite:///{tmp_path / 'empty.sqlite'}"
    create_database(server := request.getfixturevalue("postgres_url"), name := f"test_{uuid4().hex}")
    return f"{server}/{name}"


def reopened(installation, **settings):
    return Installation.open(installation.settings.model_copy(update=settings))


def areas(installation):
    with installation.db.read() as session:
        return session.scalars(text("SELECT area FROM images")).all()


def test_an_upgrade_keeps_everything_and_leaves_a_way_back(
    installation, before, later_release, empty_database
):
    with later_release(), reopened(installation) as upgraded:
        assert (everything(upgraded), areas(upgraded)) == (before, [800 * 500])

    with pytest.raises(Conflict, match="newer"), reopened(installation):
        pass

    [backup] = installation.storage.backups.iterdir()
    with reopened(installation, database_url=empty_database) as earlier:
        assert restore(earlier.db, earlier.storage, backup).missing == []
        assert everything(earlier) == before


def test_a_later_release_restores_this_ones_backup_and_not_the_other_way_round(
    installation, before, later_release, empty_database, tmp_path
):
    with (path := tmp_path / "backup.zip").open("wb") as file:
        save(installation.db, installation.storage, file)

    with (
        later_release(),
        reopened(installation, database_url=empty_database, data_dir=tmp_path / "new") as new,
    ):
        restore(new.db, new.storage, path)
        assert (everything(new), areas(new)) == (before, [800 * 500])
        with path.open("wb") as file:
            save(new.db, new.storage, file)

    with pytest.raises(Conflict, match="newer"):
        restore(installation.db, installation.storage, path)


def test_an_upgrade_that_fails_changes_nothing(installation, before, later_release):
    with later_release("1 / 0"), pytest.raises(ZeroDivisionError), reopened(installation):
        pass

    assert everything(installation) == before
    with installation.db.engine.connect() as connection:
        assert migrate.age_of(migrate.revision_of(connection)) == "current"
        by_hand = {"include_name": lambda name, *_: not (name or "").startswith("image_terms_index")}
        assert compare_metadata(MigrationContext.configure(connection, opts=by_hand), Base.metadata) == []


@one_stack
def test_there_is_no_upgrade_without_a_backup(installation, later_release):
    installation.storage.backups.write_text("A file stands where the folder should be.")
    with later_release(), pytest.raises(Unavailable, match="not upgraded"), reopened(installation):
        pass
    assert migrate.schema_age(installation.db) == "current"
