"""The sweep that beat starts every few seconds."""

from rea.accounts import service as accounts
from rea.accounts import throttle
from rea.db.columns import now
from rea.installation import Installation
from rea.jobs import service as jobs
from rea.team import invitations, leases
from rea.training import nightly

SWEEP_SECONDS = 5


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
    installation.storage.clear_abandoned()
