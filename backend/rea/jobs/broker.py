"""Carries job ids to the workers. It may lose them: the sweeper sends them again."""

import logging
import threading
from collections.abc import Generator
from contextlib import contextmanager
from functools import cached_property

from sqlalchemy import NullPool, create_engine, make_url
from sqlalchemy.orm import Session
lazy from celery import Celery
lazy from filelock import FileLock
lazy from kombu import Connection

from rea.errors import Unavailable
from rea.jobs.service import enqueued
from rea.jobs.tables import Queue

log = logging.getLogger(__name__)

_PATIENCE = 2  # Seconds. The sender of a job waits for the broker, and may be a referee.


def celery_app(url: str, *, patient: bool = False) -> Celery:
    app = Celery("rea", broker=url, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        task_default_queue=Queue.INTERACTIVE.value,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_max_retries=None,
    )
    if url.startswith("sqlite"):
        app.conf.broker_transport = f"rea.jobs.transport:{'PatientTransport' if patient else 'Transport'}"
        app.conf.broker_transport_options = {"connect_args": {"timeout": 30}, "poolclass": NullPool}
    elif url.startswith("redis"):
        # kombu sets no limit on either, and ignores the connection's own timeout.
        app.conf.broker_transport_options = {
            "socket_timeout": _PATIENCE,
            "socket_connect_timeout": _PATIENCE,
            "socket_keepalive": True,
        }
    return app


class Broker:
    def __init__(self, url: str) -> None:
        self._url = url
        self._is_file = url.startswith("sqlite")
        self._lock = threading.Lock()

    def connect(self) -> None:
        """Call before starting workers, which would race to create a new broker file."""
        with self._lock:
            _ = self._app

    def publish_enqueued(self, session: Session) -> None:
        """Never raises: the transaction has committed, and its caller must hear so."""
        if not (jobs := enqueued(session)):
            return
        try:
            with self._connection() as connection:
                for kind, job_id in jobs:
                    self._app.send_task(kind.value, [job_id], queue=kind.queue.value, connection=connection)
        except Unavailable as error:
            log.warning("%s Its jobs will be sent again.", error)

    def ping(self) -> None:
        """Raises `Unavailable` unless the broker answers."""
        with self._connection() as connection:
            self._app.amqp.queues[Queue.INTERACTIVE.value].bind(connection).queue_declare()

    def purge_delivered(self) -> None:
        """The SQL transport never deletes a message."""
        if self._is_file:
            self._execute("DELETE FROM kombu_message WHERE NOT visible")

    def close(self) -> None:
        if "_app" in vars(self):
            self._app.close()

    @contextmanager
    def _connection(self) -> Generator[Connection]:
        try:
            self.connect()
            with self._app.connection_for_write() as connection:
                yield connection.ensure_connection(max_retries=0)
        except Exception as error:  # kombu wraps only some of each transport's errors.
            raise Unavailable(f"The broker did not answer: {str(error).partition('\n')[0]}") from error

    @cached_property
    def _app(self) -> Celery:
        app = celery_app(self._url)
        if self._is_file:
            with FileLock(f"{make_url(self._url).database}.lock"), app.connection_for_write() as connection:
                self._execute("PRAGMA journal_mode=WAL")
                for queue in Queue:
                    app.amqp.queues[queue.value].bind(connection).declare()
        return app

    def _execute(self, statement: str) -> None:
        with create_engine(self._url, poolclass=NullPool, connect_args={"timeout": 30}).begin() as connection:
            connection.exec_driver_sql(statement)
