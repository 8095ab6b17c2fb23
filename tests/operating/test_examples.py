"""Runs each page's commands and programs, in order, beside a server whose project Streets has accepted work.

The models are stand-ins, and a round is two steps long. `rea` runs in this process, to spare its imports.
"""

import json
import os
import re
import shlex
import socket
import subprocess
import threading
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest
import uvicorn
import yaml
from typer.main import get_command
from typer.testing import CliRunner

from rea.cli.main import app
from rea.config import Settings
from rea_worker.models.hub import Pretrained
from tests.browser.conftest import working
from tests.conftest import create_database, one_stack
from tests.support import manual, scenes
from tests.support.manual import PAGES, ROOT
from tests.support.server import REA
from tests.support.services import program
from tests.support.stand_ins import StockModels
from tests.support.words import write_text_encoder

# These are only parsed, and this is why.
NOT_RUN = {
    r"^docker compose ": "It needs Docker. test_compose.py runs the services' commands.",
    r"^make |\bpytest ": "It is what runs the tests.",
    r"^pip ": "test_packaging.py builds a wheel and installs it.",
    r"\brea (serve|worker)\b": "It does not end. test_proxy.py and test_compose.py start it.",
    r"--preset full|DOTA/|RefAerial/": "It needs a GPU and the papers' data sets.",
    r"python -m benchmarks\.": "It takes minutes, on real models or data.",
}
_ADDRESS, _DATABASE = "http://127.0.0.1:8000", "postgresql://user:word@host/name"
_PLACEHOLDERS = {"PROJECT": "Streets", "IMAGES": "photos"}


def steps(page):
    """Each is a language and a text. Synopses, with their [options], are test_manual.py's."""
    for block in manual.blocks(page):
        if block.language == "python":
            yield "python", block.text
        elif block.language == "sh":
            yield from (("sh", line) for line in manual.commands(block) if " [--" not in line)


def is_run(step):
    return step[0] == "python" or not any(re.search(pattern, step[1]) for pattern in NOT_RUN)


@pytest.mark.parametrize(
    "line", sorted({step[1] for page in PAGES for step in steps(page) if not is_run(step)})
)
def test_a_command_that_is_not_run_here_parses(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DOTA", "RefAerial"):
        Path(name).mkdir()
    match split(line)[1]:
        case ["rea", *arguments]:
            command = get_command(app).commands[arguments[0]]
            command.make_context(arguments[0], arguments[1:]).close()
        case ["docker", "compose", *arguments]:
            services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
            assert all((ROOT / word).exists() for word in arguments if word.endswith(".yml"))
            named = re.findall(r"(?:logs|exec(?: --user \w+)?|--scale) (\w+)|(\w+):/", line)
            assert {"".join(name) for name in named} <= services.keys()
        case ["make", target, *_]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        case ["pytest" | ".venv/bin/pytest", *arguments]:
            assert all((ROOT / word).exists() for word in arguments if word.startswith("tests"))
        case ["python" | ".venv/bin/python", "-m", module, *_]:
            assert find_spec(module)
        case words:
            assert words[:2] in (["pip", "install"], ["pip", "wheel"])


def split(line):
    """The variables before a command, and its words."""
    words, variables = shlex.split(line), {}
    while setting := re.fullmatch(r"(\w+)=(.*)", words[0]):
        variables[setting[1]] = setting[2]
        words.pop(0)
    return variables, words


@pytest.fixture
def stand_ins(monkeypatch, tmp_path):
    for module in ("data", "training"):
        monkeypatch.setattr(f"rea.cli.{module}.StockModels", StockModels)
    for module in ("loop", "decoder"):
        monkeypatch.setattr(f"rea_worker.training.{module}.monotonic", partial(next, count()))
    monkeypatch.setattr("rea_worker.training.prompter.batch_pixels", lambda _device: 2 * 128**2)
    monkeypatch.setattr(os, "nice", abs)
    (folder := tmp_path / "model").mkdir()
    for name in ("config", "preprocessor_config", "tokenizer_config"):
        (folder / f"{name}.json").write_text("{}")
    for model in Pretrained.all(Settings()):
        monkeypatch.setenv(model.variable, str(write_text_encoder(folder)))


@pytest.fixture
def folder(tmp_path, monkeypatch, ana, project, work):
    """With the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    ana.upload(project, {**scenes.yards(2, f"flight-{n}", first_seed=2 * n) for n in range(4)})
    work("import")
    Path("photos").mkdir()
    for name in ("photos/a.jpg", "street.jpg"):
        scenes.picture().save(name)
    predicted = {"image_id": 1, "category_id": 1, "bbox": [9, 9, 30, 20], "score": 1}
    Path("predictions.json").write_text(json.dumps([predicted]))


@pytest.fixture
def address(ana):
    server = uvicorn.Server(uvicorn.Config(ana.client.app, log_config=None, loop="asyncio", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@one_stack
@pytest.mark.usefixtures("stand_ins", "folder")
@pytest.mark.parametrize("page", [page for page in PAGES if any(map(is_run, steps(page)))])
def test_a_pages_examples_run(page, address, installation, monkeypatch, request):
    for language, text in filter(is_run, steps(page)):
        text = text.replace(_ADDRESS, address)
        if _DATABASE in text:
            create_database(server := request.getfixturevalue("postgres_url"), name := f"test_{uuid4().hex}")
            text = text.replace(_DATABASE, f"{server}/{name}")
        if language == "python":
            with working(installation):
                exec(compile(text, page, "exec"), {})
        elif split(text)[1][0] == "rea":
            run_rea(text)
        else:
            for name, value in run_in_shell(text).items():
                monkeypatch.setenv(name, value)


def run_rea(line):
    variables, (_, *words) = split(re.sub(r"--minutes \d+", "--minutes 0.04", line))
    result = CliRunner().invoke(
        app, [_PLACEHOLDERS.get(w, w) for w in words], env=variables, catch_exceptions=False
    )
    assert result.exit_code == 0, f"{line}\n{result.output}"


def run_in_shell(line):
    """Gives the variable that it exports, if it does."""
    if line.startswith("curl"):
        program("curl")
    name = re.match(r"(?:export (\w+))?", line)[1]
    script = f'PATH="{Path(REA).parent}:$PATH"; {line}' + f'; echo -n "${name}"' * bool(name)
    output = subprocess.run(["bash", "-ec", script], stdout=subprocess.PIPE, text=True, check=True).stdout
    assert output
    return {name: output} if name else {}
