import signal

import psutil

from rea.jobs.roles import Role
from tests.support import scenes
from tests.support.server import Command, Server, is_gone
from tests.support.services import wait_for


def test_it_listens_on_loopback_and_ctrl_c_stops_everything(tmp_path):
    with Server(Command({}), tmp_path / "log") as server:
        wait_for(lambda: len(server.workers) == len(Role))
        workers = server.workers.values()
        listening = [
            c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
        assert "--port" in server.command("serve", "--port", server.port, status=1).stderr

        server.process.send_signal(signal.SIGINT)

        assert server.process.wait(20) == 0
        assert all(map(is_gone, workers))
        assert "Traceback" not in server.log.read_text()


def test_a_round_goes_on_from_its_checkpoint_after_its_worker_is_killed(tmp_path):
    with Server(Command({}), tmp_path / "log") as server, server.admin() as ana:
        project = ana.project()
        ana.upload(project, scenes.yards(8))
        address = f"/projects/{project['id']}"
        wait_for(lambda: not ana.get(f"{address}/training")["shortages"])
        ana.post(f"{address}/rounds", {"minutes": 0.25})

        def current():
            [only] = ana.get(f"{address}/training")["rounds"]
            return only

        before = wait_for(lambda: (losses := current()["losses"])[1:] and losses)
        server.workers["training"].kill()

        wait_for(lambda: current()["ended_at"], seconds=300)
        assert current()["losses"][0] == before[0]
        assert len(current()["losses"]) > len(before)
