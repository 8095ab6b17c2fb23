import io
import json
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4
from zipfile import ZipFile

import psycopg
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from rea.api.app import create_app
from rea.backup.restoring import has_data, restore
from rea.backup.saving import save
from rea.config import Settings
from rea.db.columns import Base
from rea.errors import Conflict, Invalid
from rea.installation import Installation
from rea.training.files import RoundFiles
from rea.training.tables import Round
from rea.training.variant import Variant
from rea.versions import purge
from tests.api.test_images import video
from tests.support import scenes
from tests.support.referee import Referee, box, change, new
from tests.system.test_commands import rea  # noqa: F401

only_sqlite = pytest.mark.parametrize("stack", ["sqlite"], indirect=True)


@contextmanager
def empty_installation(folder, database_url=None):
    with Installation.open(Settings(data_dir=folder, database_url=database_url, broker_url=None)) as opened:
        yield opened


def everything(installation):
    with installation.db.engine.connect() as connection:
        tables = {
            t.name: connection.execute(select(t).order_by(*t.primary_key)).all()
            for t in Base.metadata.sorted_tables
        }
    root = installation.storage.root
    return tables, {p.relative_to(root): p.read_bytes() for p in root.glob("*/*/**/*") if p.is_file()}


@pytest.fixture
def archive(installation, image):
    save(installation.db, installation.storage, file := io.BytesIO())
    return file


def test_a_backup_under_load_comes_back_whole_on_the_other_database(
    installation, stack, postgres_url, tmp_path, ana, ben, project, image, car, work
):
    ben.edit(image, change(ben.sheet(image).expressions[0], status="accepted", text="the 红 car \\N"))
    ana.upload(project, {"b.png": scenes.encoded(scenes.picture(seed=2))})
    work()
    last = ana.images(project)[-1]
    ana.client.post(
        f"/api/projects/{project['id']}/trash", json={"image_ids": [last["id"]]}
    ).raise_for_status()
    with installation.db.write() as session:
        both = [
            Round(
                project_id=project["id"], number=n, model="generator", variant=Variant(), minutes=1, work=""
            )
            for n in (1, 2)
        ]
        session.add_all(both)
        session.flush()
        both[0].replaced_id = both[1].id
    weights = RoundFiles.of(installation.storage, both[0]).weights
    weights.parent.mkdir(parents=True)
    weights.write_bytes(b"weights")
    sheet = ana.get(f"/images/{image['id']}")
    before = everything(installation)

    def keep_working(message, done, _total):
        if done % 5 == 1:
            ben.edit(image, new("region", category_id=car, box=box(300 + done, 300)))
        if (message, done) == ("Saving tables", 2):
            with installation.db.write() as session:
                purge.request(session, project["id"], [last["id"]])
            purge.purge_due(installation.db, installation.storage)

    with (tmp_path / "backup.zip").open("wb") as file:
        assert save(installation.db, installation.storage, file, keep_working).missing == []

    other_url = None
    if stack == "sqlite":
        with psycopg.connect(f"{postgres_url}/rea", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'test_{uuid4().hex}')}")
        other_url = f"{postgres_url}/{name}"
    with empty_installation(tmp_path / "other", other_url) as other:
        restore(other.db, other.storage, tmp_path / "backup.zip")
        assert other.db.is_sqlite != installation.db.is_sqlite
        assert everything(other) == before != everything(installation)
        with TestClient(create_app(other), headers=ana.client.headers) as client:
            again = Referee(client)
            assert again.get(f"/images/{image['id']}") == sheet
            assert again.project("Next")["id"] == project["id"] + 1


@only_sqlite
def test_only_an_admin_downloads_a_backup_and_it_holds_no_key(installation, connect, ana, image, tmp_path):
    installation.storage.endpoint_key.write_text("sk-secret")
    assert ana.client.get("/api/backup").status_code == 403
    content = connect("root", is_admin=True).get("/api/backup").raise_for_status().content
    assert b"sk-secret" not in content
    (path := tmp_path / "backup.zip").write_bytes(content)
    with empty_installation(tmp_path / "other") as other:
        assert str(restore(other.db, other.storage, path)).startswith("1 project, 1 image")
    with pytest.raises(Conflict, match="already has users"):
        restore(installation.db, installation.storage, path)


@only_sqlite
def test_a_damaged_backup_restores_nothing(archive, tmp_path):
    whole, path = archive.getvalue(), tmp_path / "backup.zip"

    def repacked(alter, **more):
        with ZipFile(archive) as source, ZipFile(file := io.BytesIO(), "w") as target:
            for name, content in ({name: source.read(name) for name in source.namelist()} | more).items():
                if (altered := alter(Path(name), content)) is not None:
                    target.writestr(name, altered)
        return file.getvalue()

    middle = len(whole) // 2
    damages = {
        "cut short": whole[:middle],
        "CRC": whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
        "not the image": repacked(lambda name, content: content + b" " * ("originals" in name.parts)),
        "not those that it lists": repacked(lambda name, content: None if "tiles" in name.parts else content),
        "rows of regions": repacked(lambda name, content: b"" if name.stem == "regions" else content),
        "inside its folder": repacked(
            lambda name, content: None if "tiles" in name.parts else content, **{"rounds/../../a": b""}
        ),
    }
    with empty_installation(tmp_path / "other") as other:
        for reason, content in damages.items():
            path.write_bytes(content)
            with pytest.raises(Invalid, match=reason):
                restore(other.db, other.storage, path)
            with other.db.read() as session:
                assert not has_data(session)
            assert everything(other)[1] == {}


def test_the_commands_carry_a_video_s_frames_to_a_new_installation(rea, monkeypatch, tmp_path):  # noqa: F811
    clip, backup = video(tmp_path / "clip.mp4", "mp4"), tmp_path / "backup.zip"

    def exported():
        rea(
            "export", "Flights", "--format", "coco", "--include-proposed", "--out", out := tmp_path / "a.json"
        )
        return json.loads(out.read_text())["images"]

    assert "Added 5 images" in rea("import", "Flights", clip, "--every", 1).stdout
    assert "Already here: 5 images" in rea("import", "Flights", clip, "--every", 1).stdout
    frames = exported()
    assert [frame["file_name"] for frame in frames] == [f"clip.mp4/clip-{n:06}.jpg" for n in range(0, 50, 10)]
    rea("backup", backup)
    assert "already has" in rea("restore", backup, status=1).stderr

    monkeypatch.setenv("REA_DATA_DIR", str(tmp_path / "new"))
    assert "not a backup" in rea("restore", clip, status=1).stderr
    assert rea("restore", backup).stdout.startswith("Restored 1 project, 5 images")
    assert exported() == frames
