"""Carries job ids to the workers. It may lose them: the sweeper sends them again."""

import logging
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property

from sqlalchemy import NullPool, create_engine, make_url
from sqlalchemy.orm import Session
lazy from celery import Celery
lazy from filelock import FileLock
lazy from kombu import Connection

from rea.errors import Unavailable
from rea.jobs.service import enqueued
from rea.jobs.tables import JobKind, Queue

log = logging.getLogger(__name__)

_PATIENCE = 2  # Seconds. A health check waits this long.


def celery_app(url: str, *, patient: bool = False) -> Celery:
    app = Celery("rea", broker=url, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        task_default_queue=Queue.INTERACTIVE.value,
        worker_prefetch_multiplier=1,
        # It touches only tasks that are acknowledged late, which ours are not. Unset, it warns at each loss.
        worker_cancel_long_running_tasks_on_connection_loss=True,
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
        self._unsent = deque[tuple[JobKind, int]]()
        self._sender = ThreadPoolExecutor(1)
        self._line: Connection | None = None  # The sender's, kept until it fails.

    def connect(self) -> None:
        """Call before starting workers, which would race to create a new broker file."""
        with self._lock:
            _ = self._app

    def publish_enqueued(self, session: Session) -> None:
        """In the background, so that no one waits for the broker or hears of its failure after a commit."""
        if jobs := enqueued(session):
            self._unsent.extend(jobs)
            self._sender.submit(self._send)

    def ping(self) -> None:
        """Raises `Unavailable` unless the broker answers."""
        with _explaining(), self._open() as connection:
            self._app.amqp.queues[Queue.INTERACTIVE.value].bind(connection).queue_declare()

    def purge_delivered(self) -> None:
        """The SQL transport never deletes a message."""
        if self._is_file:
            self._execute("DELETE FROM kombu_message WHERE NOT visible")

    def close(self) -> None:
        self._sender.shutdown()
        self._hang_up()
        if "_app" in vars(self):
            self._app.close()

    def _send(self) -> None:
        try:
            with _explaining():
                while self._unsent:
                    kind, job_id = self._unsent.popleft()
                    self._line = self._line or self._open()
                    self._app.send_task(kind.value, [job_id], queue=kind.queue.value, connection=self._line)
        except Unavailable as error:
            log.warning("Waiting jobs will be sent again. %s", error)
            self._unsent.clear()
            self._hang_up()

    def _open(self) -> Connection:
        self.connect()
        return self._app.connection_for_write().ensure_connection(max_retries=0)

    def _hang_up(self) -> None:
        line, self._line = self._line, None
        if line:
            line.release()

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


@contextmanager
def _explaining() -> Generator[None]:
    try:
        yield
    except Exception as error:  # kombu wraps only some of each transport's errors.
        raise Unavailable(f"The broker did not answer: {str(error).partition('\n')[0]}") from error
