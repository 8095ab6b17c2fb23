import httpx2
import psutil

from tests.support.server import Command, Server, is_gone
from tests.support.services import is_listening, wait_for


def test_a_second_web_process_answers_comes_back_and_dies_with_the_first(tmp_path):
    with Server(Command({"REA_WEB_PROCESSES": "2"}), tmp_path / "log", "serve", "--no-workers") as server:
        first = psutil.Process(server.process.pid)
        [second] = first.children()
        second.kill()
        [second] = wait_for(lambda: [child for child in first.children() if child != second])

        first.suspend()
        try:
            assert httpx2.get(f"{server.url}/api/health", timeout=150).is_success

        finally:
            first.kill()
        wait_for(lambda: is_gone(second) and not is_listening(server.port))
