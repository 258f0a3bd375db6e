import re
import runpy
import shlex

import pytest
from typer.main import get_command

import toolhone
from loops.run.config import Config
from tests.manual.pages import PAGES, ROOT, commands
from toolchat.models.chat import ModelSettings
from toolhone.cli import app


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(ROOT / "docs/generate.py"))


def test_the_generated_tables_are_current(generator):
    assert [page.name for page in PAGES if generator["filled"](page.read_text()) != page.read_text()] == []


def test_every_setting_has_a_row(generator):
    def keys(section, prefix):
        for name, field in section.model_fields.items():
            inner = generator["section_of"](field)
            if prefix and issubclass(section, ModelSettings) and name in ModelSettings.model_fields:
                yield name
            elif inner and f"{prefix}{name}" not in (
                "held_out.perturb",
                "grading.weights",
                "environment.voice",
            ):
                yield from keys(inner, f"{prefix}{name}.")
            else:
                yield f"{prefix}{name}"

    rows = re.findall(r"^\| `([\w.]+)` ", (ROOT / "docs/configuration.md").read_text(), re.MULTILINE)
    assert set(keys(Config, "")) <= set(rows)


def test_every_public_function_has_a_row():
    rows = re.findall(r"^\| `(\w+)\(", (ROOT / "docs/python.md").read_text(), re.MULTILINE)
    assert sorted(rows) == [name for name in toolhone.__all__ if name.islower()]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("line", sorted({line for page in PAGES for line in commands(page)}))
def test_commands_and_options_exist(line):
    command, words = get_command(app), shlex.split(line.partition("toolhone ")[2], comments=True)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    known = {name for parameter in command.params for name in parameter.opts}
    assert {word for word in words if word.startswith("-")} <= known
