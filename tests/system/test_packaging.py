import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import httpx2

from tests.support.server import Command, Server

ROOT = Path(__file__).parents[2]


def test_an_install_from_a_git_url_carries_the_front_end_and_the_migrations(tmp_path):
    """pip builds the wheel from a fresh clone. Only the libraries are borrowed from this environment."""
    source, environment = tmp_path / "source", tmp_path / "environment"
    listed = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard", "-z"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
        subprocess.run([*git, *step], cwd=source, check=True, capture_output=True)

    venv.create(environment, with_pip=True)
    subprocess.run([environment / "bin/pip", "install", "--no-deps", f"git+{source.as_uri()}"], check=True)
    shutil.rmtree(source)
    packages = environment / f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    (packages / "libraries.pth").write_text(str(Path(httpx2.__file__).parents[1]))

    assert (packages / "rea_worker/tasks.py").is_file()

    rea = Command({"PYTHONPATH": ""}, str(environment / "bin/rea"))
    with Server(rea, tmp_path / "log", "serve", "--no-workers") as server, server.admin() as ana:
        page = httpx2.get(f"{server.url}/projects/1", headers={"Accept": "text/html"}).text
        assert httpx2.get(server.url + re.search(r'src="(/assets/[^"]+)"', page)[1]).is_success
        assert ana.post("/sample")["progress"]["open_pairs"] > 0
