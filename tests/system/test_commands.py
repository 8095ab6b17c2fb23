import io
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from rea.cli.main import main
from tests.support import scenes
from tests.support.server import Command
from tests.support.stand_ins import StockModels


@pytest.fixture
def rea(monkeypatch, capsys):
    """The command's own `main`, in this process: starting another takes longer than most commands do."""
    monkeypatch.setattr("os.nice", lambda _: 0)
    for module in ("data", "training"):
        monkeypatch.setattr(f"rea.cli.{module}.StockModels", StockModels)

    def rea(*arguments, status=0, input=""):  # noqa: A002
        monkeypatch.setattr(sys, "argv", ["rea", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(input))
        with pytest.raises(SystemExit) as ended:
            main()
        code, (stdout, stderr) = ended.value.code, capsys.readouterr()
        if isinstance(code, str):
            code, stderr = 1, stderr + code
        assert code == status, stdout + stderr
        return SimpleNamespace(stdout=stdout, stderr=stderr)

    return rea


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set/images").mkdir(parents=True)
    (tmp_path / "set/images/a.png").write_bytes(scenes.street())
    (tmp_path / "set/labels.json").write_text(json.dumps(scenes.street_labels()))
    (tmp_path / "set/README.md").write_text("About this set")
    return tmp_path / "set"


def test_import_and_export_need_no_server_and_read_each_other(stack, rea, folder, tmp_path):
    assert "Added 1 image, 4 regions." in rea("import", "Streets", folder).stdout
    assert "Added 0 images." in rea("import", "streets", folder / "labels.json").stdout

    rea("export", "Streets", "--format", "coco", "--out", tmp_path / "out", "--with-images")
    rea("import", "Copy", tmp_path / "out")
    rea("export", "Copy", "--format", "coco", "--out", tmp_path / "copy.json", "--complete-only")

    exported = json.loads((tmp_path / "copy.json").read_text())
    assert exported == json.loads((tmp_path / "out/annotations.json").read_text())
    assert [category["name"] for category in exported["categories"]] == ["car", "truck"]
    assert (exported["images"][0]["file_name"], len(exported["annotations"])) == ("images/a.png", 4)


def test_a_folder_export_replaces_the_last_one_and_nothing_else(rea, folder, tmp_path):
    out = tmp_path / "out"
    rea("import", "Streets", folder, "--map", "truck=lorry")
    rea("export", "Streets", "--format", "yolo", "--out", out, "--tile", 400)
    (out / "mine.md").write_text("My notes")

    said = rea("export", "Streets", "--format", "DOTA", "--out", out, "--split", "train, val").stdout

    assert "Only complete images" in said
    assert {path.name for path in out.rglob("[!.]*") if path.is_file()} == {"a.txt", "mine.md"}
    assert "lorry" in (out / "train/labelTxt/a.txt").read_text()
    assert "Added 0 images." in rea("import", "Streets", out).stdout
    assert "--family" in rea("export", "Streets", "--format", "qwen", "--out", out, status=1).stderr
    assert "is dota, not voc" in rea("import", "Streets", out, "--format", "voc", status=1).stderr


def test_a_version_stays_as_it_was_until_an_image_is_purged(rea, folder, tmp_path):
    def exported():
        rea("export", "Streets", "--version", "First", "--out", tmp_path / "out")
        return json.loads((tmp_path / "out/annotations.json").read_text())

    files, labels = scenes.yards(1), tmp_path / "yard/labels.json"
    for name, content in files.items():
        (labels.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (labels.parent / name).write_bytes(
            content if isinstance(content, bytes) else json.dumps(content).encode()
        )
    rea("import", "Streets", folder)
    rea("import", "Streets", labels.parent)

    assert (
        "Froze First: 2 images, 12 boxes"
        in rea("version", "create", "Streets", "First", "--licence", "MIT").stdout
    )
    assert "already a version called first" in rea("version", "create", "Streets", "first", status=1).stderr
    assert "First: 2 images" in rea("version", "list", "Streets").stdout
    assert "MIT" in rea("version", "show", "Streets", "first").stdout
    assert len(exported()["images"]) == 2

    assert "no image b.jpg" in rea("purge", "Streets", "images/a.png", "b.jpg", "--yes", status=1).stderr
    rea("purge", "Streets", "images/a.png", input="n\n", status=1)
    assert len(exported()["images"]) == 2
    assert "Purged 1 image." in rea("purge", "Streets", "Images/A.png", input="y\n").stdout
    assert [len(exported()[key]) for key in ("images", "annotations")] == [1, 8]

    rea("version", "delete", "Streets", "First", "--yes")
    assert rea("version", "list", "Streets").stdout == ""


def test_labels_alone_find_the_images_and_the_class_names_near_them(rea, folder):
    (folder / "labels").mkdir()
    (folder / "labels/a.txt").write_text("1 .5 .6 .15 .09")
    (folder / "classes.txt").write_text("car\ntruck")
    said = rea("import", "Streets", folder / "labels").stdout
    assert "Added 1 image, 1 region." in said
    assert "named by ../classes.txt" in said


def test_run_drafts_the_good_images_and_lists_the_bad(rea, folder, tmp_path):
    (folder / "bad\x1b.jpg").write_text("no image")
    (folder / "notes.jpg").write_text("no image")

    result = rea("run", folder, "--out", tmp_path / "out.json", "--categories", "car, truck", status=1)

    drafts = json.loads((tmp_path / "out.json").read_text())
    assert "notes.jpg: It is not a JPEG" in result.stderr
    assert "\x1b" not in result.stderr
    assert [(annotation["status"], annotation["score"]) for annotation in drafts["annotations"]] == [
        ("proposed", 0.97)
    ] * 4
    assert len(drafts["expressions"]) >= 4


def test_users_and_tokens(rea):
    rea("user", "add", "ana", "--admin", input="correct horse\n")
    assert "already" in rea("user", "add", "ANA", input="correct horse\n", status=1).stderr
    assert "no user called ben" in rea("token", "create", "ben", status=1).stderr
    assert len(rea("token", "create", "ana").stdout.split()) == 1


def test_mistakes_get_a_plain_error(rea, tmp_path):
    assert "no project called x" in rea("export", "x", "--out", tmp_path / "x.json", status=1).stderr
    assert (
        "REA_DATABASE_URL"
        in Command({"REA_DATABASE_URL": "nonsense"})("token", "create", "a", status=1).stderr
    )


def test_help_imports_nothing_heavy():
    script = (
        "import sys, rea.cli.main; print({'sqlalchemy', 'fastapi', 'numpy', 'pydantic'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_train_makes_a_model_that_run_can_name(rea, tmp_path):
    for name, content in scenes.yards(8).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    (tmp_path / "new.png").write_bytes(scenes.street())
    run = "run", tmp_path / "new.png", "--project", "Yards", "--out", tmp_path / "out.json", "--model"
    rea("import", "Yards", tmp_path / "yard")
    assert "has no generator yet" in rea(*run, "generator", status=1).stderr
    assert "above 0" in rea("train", "Yards", "--minutes", 0, status=1).stderr

    assert "for the stock models" in rea("train", "Yards", "--model", "generator", "--minutes", 0.02).stdout

    scores = {}
    for model in ("generator", "stock"):
        rea(*run, model)
        scores[model] = {
            row["score"] for row in json.loads((tmp_path / "out.json").read_text())["annotations"]
        }
    assert scores["stock"] == {0.97} != scores["generator"]
