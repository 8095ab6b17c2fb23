import signal

import psutil
from sqlalchemy import select

from rea.jobs.roles import Role
from rea.jobs.tables import Job
from tests.api.conftest import ana, connect, installation, models, project, work  # noqa: F401
from tests.conftest import one_stack
from tests.support import scenes
from tests.support.server import REA, Command, Server, is_gone
from tests.support.services import running, wait_for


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


@one_stack
def test_a_worker_that_is_stopped_hands_its_job_back_at_once(installation, ana, project, work):  # noqa: F811
    ana.upload(project, {"a.png": scenes.street()})
    work("import")
    with running([REA, "worker", "batch"], env=Command({"STAND_IN_SECONDS": "600"}).environment) as worker:
        wait_for(lambda: ana.get(f"/projects/{project['id']}/jobs")[0]["message"] == "Drafting a.png")
        worker.terminate()
        assert worker.wait(100) == 0

    with installation.db.read() as session:
        job = session.scalars(select(Job).filter_by(kind="draft")).one()
        assert (job.status, job.crashes) == ("queued", 0)
    assert list(installation.storage.crashes.folder.glob("*")) == []
