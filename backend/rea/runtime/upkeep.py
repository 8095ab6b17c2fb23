"""What beat starts by the clock."""

from sqlalchemy import select

from rea.accounts import service as accounts
from rea.accounts import throttle
from rea.db.columns import now
from rea.installation import Installation
from rea.jobs import service as jobs
from rea.projects.tables import Project
from rea.statistics import service as statistics
from rea.team import invitations, leases
from rea.training import nightly
from rea.versions import purge

SWEEP_SECONDS = 5
TIDY_SECONDS = 30


def sweep(installation: Installation) -> None:
    with installation.db.write() as session:
        jobs.sweep(session)
        accounts.forget_expired(session)
        throttle.forget_old(session)
        invitations.forget_expired(session)
        leases.forget_expired(session)
    with installation.db.write() as session:
        nightly.start_due(session, now())
    installation.broker.purge_delivered()


def tidy(installation: Installation) -> None:
    """What may take a while, and so must not hold up a sweep."""
    installation.storage.clear_abandoned()  # First: on a full disk, the database may take no write.
    purge.purge_due(installation.db, installation.storage)
    with installation.db.read() as session:
        project_ids = session.scalars(select(Project.id)).all()
    for project_id in project_ids:  # So that the statistics page seldom has much to count.
        statistics.catch_up(installation.db, project_id, seconds=4)
