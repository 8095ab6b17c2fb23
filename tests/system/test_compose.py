"""Compose's file, and its commands run as plain processes. No container is started."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from rea.jobs.roles import Role
from tests.support import scenes, services
from tests.support.server import REA, Command, Server

ROOT = Path(__file__).parents[2]


def test_the_file_is_valid_without_an_env_file_and_publishes_only_the_web_port():
    has_plugin = (
        shutil.which("docker")
        and not subprocess.run(["docker", "compose", "version"], capture_output=True, check=False).returncode
    )
    compose = (
        ["docker", "compose"]
        if has_plugin
        else [shutil.which("docker-compose") or pytest.skip("Missing: Docker Compose.")]
    )
    files = ["-f", "docker-compose.yml", "-f", "docker-compose.gpu.yml", "--env-file", "/dev/null"]

    found = json.loads(subprocess.check_output([*compose, *files, "config", "--format", "json"], cwd=ROOT))[
        "services"
    ]

    assert {
        name: service["ports"][0]["host_ip"] for name, service in found.items() if "ports" in service
    } == {"web": "127.0.0.1"}
    assert found["web"]["environment"]["REA_TRUSTED_PROXIES"] == "172.16.0.0/12"
    assert found["batch"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_its_commands_make_a_working_installation_on_postgres_and_redis(tmp_path):
    defined = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    secrets, postgres_port, redis_port = tmp_path / "secrets", services.free_port(), services.free_port()

    def arguments(words):
        return [word.replace("/secrets", str(secrets)).replace("0.0.0.0", "127.0.0.1") for word in words[1:]]

    make_secrets = [
        *arguments(defined["secrets"]["command"]),
        f"--postgres=127.0.0.1:{postgres_port}",
        f"--redis=127.0.0.1:{redis_port}",
    ]
    Command({})(*make_secrets)
    password = (secrets / "postgres_password").read_text()
    Command({})(*make_secrets)  # The second start must not change it.

    command = Command({"REA_SECRETS_DIR": str(secrets), "REA_DETECTOR": "", "REA_WEB_PROCESSES": "1"})
    with ExitStack() as running:
        running.enter_context(services.postgres(postgres_port, password))
        running.enter_context(services.redis(redis_port, *arguments(defined["redis"]["command"])))
        server = running.enter_context(
            Server(command, tmp_path / "log", *arguments(defined["web"]["command"]))
        )
        for name in Role:
            running.enter_context(
                services.running([REA, *arguments(defined[name]["command"])], env=command.environment)
            )
        subprocess.run(
            [
                sys.executable,
                "-c",
                defined["web"]["healthcheck"]["test"][-1].replace("8000", str(server.port)),
            ],
            check=True,
        )
        redis_check = (
            arguments(defined["redis"]["healthcheck"]["test"])[0]
            .replace("$$", "$")
            .replace("ping", f"-p {redis_port} ping")
        )
        subprocess.run(["sh", "-c", redis_check], check=True)

        with server.admin() as ana:
            project = ana.project()
            ana.upload(project, {"a.png": scenes.street()})
            services.wait_for(lambda: ana.get(f"/projects/{project['id']}/queue"))
        assert server.workers == {}
        assert not list((tmp_path / "data").glob("*.sqlite"))
