import re

import pytest
from sqlalchemy import text

from rea.errors import Invalid
from rea.jobs.presence import present
from rea.jobs.roles import Role
from rea.runtime import doctor
from tests.support.endpoint import StandInEndpoint
from tests.support.services import free_port
from tests.support.words import write_text_encoder

pytestmark = pytest.mark.usefixtures("hub")


def lines(output, severity):
    """By subject."""
    return dict(re.findall(rf"^{severity} +(.+?)  +(.*)", output, re.MULTILINE))


def test_a_new_installation_has_no_fault_and_is_left_unmade(rea, hub, tmp_path):
    output = rea("doctor")

    assert "`rea fetch`" in lines(output, "note")["Namer"]
    assert {"Database", "Broker", "Front end", "Endpoint"} < lines(output, "ok").keys()
    assert not (tmp_path / "data").exists()
    assert hub.requests == []


def test_it_finds_every_fault_in_one_run_and_says_how_to_mend_each(rea, tmp_path):
    (tmp_path / "file").touch()
    weights = write_text_encoder(tmp_path) / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])
    closed = f"127.0.0.1:{free_port()}"

    output = rea(
        "doctor",
        status=1,
        data_dir=tmp_path / "file/data",
        database_url=f"postgresql://rea:hidden@{closed}/rea",
        broker_url=f"redis://:hidden@{closed}",
        detektor="a/b",
        namer=tmp_path,
        text_encoder=tmp_path,
        vlm_base_url=f"http://{closed}/v1",
        vlm_model="seer",
    )

    advice = {
        "Settings": "Did you mean REA_DETECTOR?",
        "Data folder": "change REA_DATA_DIR",
        "Database": "correct REA_DATABASE_URL",
        "Broker": "correct REA_BROKER_URL",
        "Endpoint": "Check the REA_VLM_ variables",
        "Namer": "It has no config.json",
        "Text encoder": "model.safetensors is damaged or cut short",
    }
    faults = lines(output, "fault")
    assert faults.keys() == advice.keys()
    assert [subject for subject in advice if advice[subject] not in faults[subject]] == []
    assert "hidden" not in output


def test_it_examines_a_running_installation(installation, admin, rea):
    with StandInEndpoint() as endpoint, present(installation.settings.data_dir, Role.BEAT, "here"):
        admin.put("/endpoint", {"base_url": endpoint.url, "model": "seer"})
        output = rea("doctor", status=1)
    assert [*lines(output, "fault")] == ["Workers"]
    assert "saw a test picture" in lines(output, "ok")["Endpoint"]

    admin.client.delete("/api/endpoint")
    with installation.db.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert lines(rea("doctor", status=1), "fault") == {
        "Database": "A newer REA-Engine wrote it. Upgrade this program."
    }


def test_sqlite_that_is_damaged_or_on_a_network_drive_is_a_fault(rea, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/rea.sqlite").write_text("no database" * 100)
    assert "Restore a backup" in lines(rea("doctor", status=1), "fault")["Database"]

    (mounts := tmp_path / "mounts").write_text(f"/dev/sda1 / ext4 rw 0 0\nnas:/lab {tmp_path} nfs4 rw 0 0\n")
    monkeypatch.setattr(doctor, "_MOUNTS", mounts)
    assert "network drive" in lines(rea("doctor", status=1), "fault")["Database"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("public_url", "rea.example.org"),
        ("public_url", "https://example.org/rea"),
        ("broker_url", "localhost:6379"),
        ("trusted_proxies", "10.0.0"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(rea, name, value):
    with pytest.raises(Invalid, match=f"REA_{name.upper()}: "):
        rea("doctor", **{name: value})
