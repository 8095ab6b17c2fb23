"""The manual's own nginx site, in front of a real server. Each client has a loopback address of its own."""

import io
import random
import ssl
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from uuid import uuid4
from zipfile import ZipFile

import httpx2
import pytest
from sqlalchemy import update

from rea import limits
from rea.accounts.tables import Throttle
from rea.config import Settings
from rea.installation import Installation
from tests.support import manual
from tests.support.referee import Referee
from tests.support.server import PASSWORD, Command, Server
from tests.support.services import free_port, is_listening, program, running, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has many loopback addresses.")


def start_nginx(folder, replacements):
    [site] = [block.text for block in manual.blocks("docs/deployment.md") if block.language == "nginx"]
    for old, new in replacements.items():
        assert old in site
        site = site.replace(old, new)
    buffers = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    around = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{around} http {{ access_log off; {buffers} {site} }}")
    return running([program("nginx", "/usr/sbin"), "-e", "stderr", "-c", folder / "nginx.conf"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    settings = Settings(data_dir=folder / "data", database_url=None, broker_url=None)
    secure, plain = free_port(), free_port()
    url = f"https://127.0.0.1:{secure}"
    certificate = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem"
    )
    names = "-subj /CN=rea -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *certificate.split(), *names.split()], cwd=folder, check=True)
    command = Command(
        {
            "REA_DATA_DIR": str(settings.data_dir),
            "REA_DATABASE_URL": "",
            "REA_BROKER_URL": "",
            "REA_PUBLIC_URL": url,
        }
    )
    with ExitStack() as stack:
        server = stack.enter_context(Server(command, folder / "log", "serve", "--no-workers"))
        replacements = {
            "listen 443": f"listen 127.0.0.1:{secure}",
            "listen 80": f"listen 127.0.0.1:{plain}",
            "/etc/ssl/rea": str(folder),
            "127.0.0.1:8000": f"127.0.0.1:{server.port}",
        }
        stack.enter_context(start_nginx(folder, replacements))
        wait_for(lambda: is_listening(secure))
        trust = ssl.create_default_context(cafile=folder / "fullchain.pem")

        def client(address, base_url=url):
            transport = httpx2.HTTPTransport(verify=trust, local_address=address)
            return stack.enter_context(httpx2.Client(base_url=base_url, transport=transport, timeout=60))

        yield SimpleNamespace(
            url=url, plain=f"http://127.0.0.1:{plain}", server=server, settings=settings, client=client
        )


def test_a_team_works_through_the_proxy(site):
    ana = Referee(site.client("127.0.0.2"))
    ana.client.headers["Origin"] = site.url
    page, _, secret = site.server.setup_link.partition("#")
    reply = ana.client.post("/api/setup", json={"name": "ana", "password": PASSWORD, "token": secret})

    assert page == f"{site.url}/setup"
    assert {"Secure", "HttpOnly", "SameSite=strict"} < set(reply.headers["Set-Cookie"].split("; "))
    assert reply.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert "Strict-Transport-Security" not in httpx2.get(site.server.url).headers
    assert httpx2.get(f"{site.plain}/status").headers["Location"] == "https://127.0.0.1/status"
    assert ana.client.post("/api/sample", headers={"Origin": "https://example.org"}).status_code == 403
    assert ana.client.get("/api/projects/").headers["Location"] == f"{site.url}/api/projects"

    base = f"/projects/{ana.project()['id']}"
    assert ana.post(f"{base}/invitations", {"role": "referee"})["url"].startswith(f"{site.url}/invitation#")

    large = random.Random(0).randbytes(limits.REQUEST_BYTES + 1)
    ana.client.put(
        f"/api{base}/uploads/{uuid4()}/files", params={"path": "a.tif"}, content=large
    ).raise_for_status()
    assert [path.read_bytes() == large for path in site.settings.data_dir.rglob("a.tif")] == [True]

    backup = ana.client.get("/api/backup")
    assert backup.headers["Content-Disposition"].startswith("attachment")
    assert ZipFile(io.BytesIO(backup.content)).testzip() is None

    status = ana.get("/status")
    assert (status["client"], status["is_https"]) == ("127.0.0.2", True)


def test_the_throttle_sees_each_clients_own_address_and_no_claimed_one(site):
    def sign_in(client, name, claimed):
        form = {"name": name, "password": PASSWORD}
        return client.post("/api/sign-in", json=form, headers={"X-Forwarded-For": claimed}).status_code

    guesser, colleague = site.client("127.0.0.3"), site.client("127.0.0.4")
    assert sign_in(guesser, "first", "127.0.0.4") == 401
    with Installation.open(site.settings) as installation, installation.db.write() as session:
        session.execute(update(Throttle).values(attempts=100))  # Each real guess costs a password hash.

    assert sign_in(guesser, "second", "127.0.1.1") == 429
    assert sign_in(site.client("127.0.0.3", site.server.url), "third", "127.0.1.2") == 429
    assert sign_in(colleague, "fourth", "127.0.0.3") == 401
