import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import toolhone
from loops.run.config import Config
from toolchat.models.chat import ModelSettings
from toolhone.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
QUICK = re.compile(
    "toolhone (init|status|report|robustness|tools|convert|grade|diagnose|pairs|eval|score|filter"
    "|critic export|review (status|export|import)|publish .* --dry-run)"
)
NEEDS_A_SERVER = re.compile("mcp:|base_url|-reward")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if line.startswith("toolhone ")]


def quick_commands(page):
    return [line for line in commands(page) if QUICK.match(line) and not NEEDS_A_SERVER.search(line)]


def snippets(page):
    return [block for block in blocks(page, "python") if "import toolhone" in block]


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(ROOT / "docs/generate.py"))


@pytest.fixture(scope="module")
def real_index(examples, tmp_path_factory):
    out = tmp_path_factory.mktemp("real") / "index"
    toolhone.index_tools([examples / "catalogue.yaml"], out)
    return out


@pytest.fixture
def workspace(smoke_run, trained, examples, real_index, tmp_path):
    """The files that the manual speaks of."""
    folders = {"examples": examples, "runs/first": smoke_run, "model": trained}
    files = {
        "openapi.yaml": examples / "catalogue.yaml",
        "tools.jsonl": smoke_run / "data/tools.jsonl",
        "replies.jsonl": examples / "replies.jsonl",
        "logs.jsonl": examples / "support-agent/logs.jsonl",
        "dialogues.jsonl": smoke_run / "data/test_dialogues.jsonl",
        "pairs.jsonl": smoke_run / "data/validation_pairs.jsonl",
        "test_pairs.jsonl": smoke_run / "data/test_pairs.jsonl",
    }
    for name, source in folders.items():
        shutil.copytree(source, tmp_path / name)
    for name, source in files.items():
        shutil.copy(source, tmp_path / name)
    (tmp_path / "toolhone.yaml").write_text("tools: openapi.yaml")
    (tmp_path / "requests.jsonl").write_text('{"query": "Where is my parcel?"}\n')
    shutil.copytree(real_index, tmp_path / "index")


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
    command, words = get_command(app), shlex.split(line, comments=True)[1:]
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    known = {name for parameter in command.params for name in parameter.opts}
    assert {word for word in words if word.startswith("-")} <= known


@pytest.mark.slow
@pytest.mark.parametrize("page", filter(quick_commands, PAGES), ids=lambda page: page.name)
def test_quick_commands_run(page, workspace, command):
    for line in quick_commands(page):
        status, _, errors = command(*shlex.split(line, comments=True)[1:])
        assert status == 0, f"{line}\n{errors}"


@pytest.mark.slow
@pytest.mark.parametrize("page", filter(snippets, PAGES), ids=lambda page: page.name)
def test_snippets_run(page, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for snippet in snippets(page):
        exec(compile(snippet, page.name, "exec"), {"__name__": "__main__"})
