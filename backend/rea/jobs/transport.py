"""kombu's SQL transport, made quick enough for a person to wait on."""

from kombu.transport import sqlalchemy


class Transport(sqlalchemy.Transport):
    # It cannot be set as an option, since those all go to SQLAlchemy. The default of 1 s is felt.
    polling_interval = 0.05


class PatientTransport(Transport):
    """For queues whose jobs take seconds anyway. Polling is most of an idle worker's CPU time."""

    polling_interval = 0.25
