import subprocess
import sys

import pytest

from loops.run.config_file import load_config


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("dialogs=3", "dialogs is not a setting. Did you mean dialogues?"),
        ("tools=[absent.json]", "absent.json: cannot be read: No such file or directory. Check the path."),
        ("tools=[empty.json]", "empty.json: the catalogue has no tools. Give an OpenAPI spec"),
        ("tools=[one.json]", "there are 1. Add tools, or set split: conversations."),
        ("reward.backbone=./no/such/model", "reward.backbone: the model ./no/such/model is not a folder"),
        ("writer={model: m, base_url: 'URL', retries: 0}", "cannot be reached"),
    ],
)
def test_bad_input_exits_2_in_one_line_before_any_work(cli, serve, examples, tmp_path, override, message):
    (tmp_path / "empty.json").write_text("[]")
    (tmp_path / "one.json").write_text('[{"name": "ping"}]')
    stopped = serve(str)
    stopped.stop()
    override = override.replace("URL", stopped.url)
    result = cli("run", examples / "smoke.yaml", "--out", "run", "--set", override, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert not (tmp_path / "run").exists()


def test_someone_elses_folder_is_left_alone(cli, examples, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    assert cli("run", examples / "smoke.yaml", "--out", tmp_path).returncode == 2
    assert cli("status", tmp_path).returncode == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_init_writes_a_config_with_a_real_writer_and_never_overwrites(cli, examples, tmp_path):
    assert cli("init", cwd=tmp_path).returncode == 0
    written = load_config(tmp_path / "toolhone.yaml")
    assert written.writer.model == "HuggingFaceTB/SmolLM3-3B"
    assert written.tools == [str(tmp_path / "catalogue.yaml")]
    assert (tmp_path / "catalogue.yaml").read_text() == (examples / "catalogue.yaml").read_text()
    assert cli("init", cwd=tmp_path).returncode == 2


def test_init_takes_several_catalogues_with_awkward_names(cli, tmp_path):
    names = ["a: $b #1.json", "Åse's.json"]
    for number, name in enumerate(names):
        (tmp_path / name).write_text(f'[{{"name": "tool{number}"}}]')
    assert cli("init", "project", "--tools", *names, cwd=tmp_path).returncode == 0
    config = load_config(tmp_path / "project" / "toolhone.yaml")
    assert (config.tools, config.split) == ([str(tmp_path / name) for name in names], "conversations")


def test_the_command_line_imports_nothing_heavy():
    code = "import sys, toolhone.cli; print({'torch', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_users_own_reward_module_is_named(tmp_path):
    (tmp_path / "reward.py").touch()
    result = subprocess.run(
        [sys.executable, "-c", "import toolhone"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "reward.py hides toolhone's own package `reward`" in result.stderr


@pytest.mark.slow
def test_status_shows_the_results_and_the_paths(cli, smoke_run):
    shown = cli("status", smoke_run).stdout
    assert all(text in shown for text in ("Complete", "schema only", "evolve", str(smoke_run / "model")))
