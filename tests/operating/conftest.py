import pytest
from huggingface_hub import constants
from typer.testing import CliRunner

from rea.cli.main import app
from tests.api.conftest import ana, connect, image, installation, models, project, work  # noqa: F401
from tests.support.hub import StandInHub
from tests.support.referee import Referee


@pytest.fixture
def admin(connect):  # noqa: F811
    return Referee(connect("root", is_admin=True))


@pytest.fixture
def rea():
    """Runs the command in this process, and gives what it printed."""

    def rea(*arguments, status=0, **variables):
        environment = {f"REA_{name.upper()}": str(value) for name, value in variables.items()}
        result = CliRunner().invoke(app, arguments, env=environment, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return rea


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A hub that has no models yet, and an empty cache."""
    with StandInHub({}) as hub:
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 30)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # It keeps the address.
        yield hub
