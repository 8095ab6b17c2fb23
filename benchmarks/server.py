"""The real command and the real server, for benchmarks that go through them."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from statistics import median
from uuid import uuid4

import httpx2

REA = sys.executable, "-m", "rea"


def rea(*arguments: object, text: str = "") -> str:
    return subprocess.run(
        [*REA, *map(str, arguments)], input=text, capture_output=True, text=True, check=True
    ).stdout


def report[Result](title: str, action: Callable[[], Result], times: int = 1) -> Result:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - started)
    print(f"{title}: {1000 * median(seconds):,.0f} ms")
    return result


def sign_in(client: httpx2.Client) -> None:
    """As a new admin."""
    rea("user", "add", name := f"benchmark {uuid4().hex[:6]}", "--admin", text=uuid4().hex)
    client.headers["Authorization"] = f"Bearer {rea('token', 'create', name).strip()}"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


@contextmanager
def running(*arguments: str) -> Generator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*REA, *arguments], stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(title: str, *options: str) -> Generator[httpx2.Client]:
    port = free_port()

    def wait() -> None:
        while server.poll() is None:
            with suppress(httpx2.TransportError):
                client.get("/health").raise_for_status()
                return
            time.sleep(0.02)
        raise SystemExit("The server stopped.")

    with (
        httpx2.Client(base_url=f"http://127.0.0.1:{port}/api", timeout=600) as client,
        running("serve", "--port", str(port), *options) as server,
    ):
        report(title, wait)
        yield client
