"""Holds what the manual says against the code."""

import json
import re

import pytest
import yaml
from typer.main import get_command

from rea.annotations.schemas import EditCreate
from rea.api.app import create_api
from rea.cli.main import app
from rea.config import VARIABLES, Settings
from tests.support import manual
from tests.support.manual import PAGES, ROOT

every_page = pytest.mark.parametrize("page", PAGES)


@every_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", manual.prose(page)):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in manual.anchors(target)
        ):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES[1:] if f"]({page}" not in manual.prose("README.md")] == []


@every_page
def test_the_commands_options_files_and_variables_that_it_names_exist(page):
    shell = [*manual.commands(block) for block in manual.blocks(page) if block.language == "sh"]
    unknown = []
    for text in [*manual.quoted(page), *shell]:
        if found := re.search(r"(?:^|\(|web |=\S+ )rea ([a-z].*)", text):
            unknown += unknown_words(found[1])
        if re.fullmatch(r"(backend|worker|frontend/src|tests|benchmarks|migrations)/[\w./-]+", text):
            unknown += [text] * (not (ROOT / text).exists())
        names = set(re.findall(r"REA_\w+[A-Z]\b", text))
        unknown += names - VARIABLES - {"REA_HOST", "REA_PORT", "REA_TEST_DATA", "REA_FUZZ_ROUNDS"}
    assert unknown == []


def unknown_words(line):
    command, words = get_command(app), line.split()
    while hasattr(command, "commands") and words:
        if (command := command.commands.get(name := words.pop(0))) is None:
            return [name]
    options = {
        "--help",
        *(name for option in command.params for name in (*option.opts, *option.secondary_opts)),
    }
    return [*set(re.findall(r"--[a-z-]+", line)) - options]


def test_the_routes_that_it_names_exist():
    def shape(path):
        return re.sub(r"\{\w+\}", "{}", path.partition("?")[0])

    paths = create_api().openapi()["paths"]
    routes = {f"{method.upper()} {shape(path)}" for path, methods in paths.items() for method in methods}
    named = {shape(text) for page in PAGES for text in manual.quoted(page) if re.match(r"[A-Z]+ /api/", text)}
    assert named
    assert named - routes == set()


def test_its_json_is_valid():
    examples = [json.loads(b.text) for page in PAGES for b in manual.blocks(page) if b.language == "json"]
    assert [EditCreate.model_validate(example) for example in examples if "changes" in example]


def test_every_setting_is_listed_with_its_default_and_reaches_compose():
    tables = manual.prose("docs/settings.md") + manual.prose("docs/language-model.md")
    listed = dict(re.findall(r"^\| `(REA_\w+)` \|([^|]*)\|", tables, re.MULTILINE))
    assert listed.keys() == VARIABLES
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, str | int | float):
            assert listed[f"REA_{name.upper()}"].strip() == f"`{field.default}`"

    passed = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["x-rea"]["environment"]
    assert VARIABLES - passed.keys() == {"REA_DATA_DIR", "REA_DATABASE_URL", "REA_BROKER_URL"}
