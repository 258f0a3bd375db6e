import pytest

from loops.run.config_file import load_config
from toolchat.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides):
        (tmp_path / "c.yaml").write_text(text)
        return load_config(tmp_path / "c.yaml", overrides)

    return load


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("tool: [a]", [], r"c.yaml: tool is not a setting. Did you mean tools\?"),
        ("tools: a\nwriter: {modle: x}", [], r"writer.modle is not a setting. Did you mean model\?"),
        ("tools: a", ["reward.zzz=1"], "--set: reward.zzz is not a setting. The keys here are backbone"),
        ("tools: a\nrounds: 0", [], "rounds is 0. It should be greater than 0"),
        ("tools: a\nrounds: true", [], "rounds is True. It should be a valid integer"),
        ("tools: a\nwriter: gpt", [], "writer is 'gpt'. It should be a section"),
        ("tools: a\nplan: {actions: {dance: 1}}", [], "plan.actions.dance .* 'call', 'ask'"),
        ("tools: a\nwriter: {base_url: 'localhost:8000'}", [], "should look like http://"),
        (
            "tools: a\nwriter: {base_url: 'http://me:pw@localhost'}",
            [],
            "base_url is not usable. .*api_key_env",
        ),
        ("", [], "tools is missing"),
        ("- a", [], "not a mapping"),
        ("tools: a", ["rounds"], "not KEY=VALUE"),
        ("tools: a", ["tools.x=1"], "tools has no keys"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(load, text, overrides, message):
    with pytest.raises(InputError, match=message):
        load(text, *overrides)


def test_overrides_are_yaml_and_reach_into_sections(load):
    config = load("tools: a\nwriter: null", "reward.learning_rate=3e-5", "writer.share=1", "student=null")
    assert (config.reward.learning_rate, config.writer.share, config.student) == (3e-5, 1.0, None)


def test_paths_start_at_the_file_or_at_the_working_directory(load, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert load("tools: [a.json]").tools == [str(tmp_path / "a.json")]
    assert load("tools: [a.json]", "tools=[b.json]").tools == [str(tmp_path / "elsewhere" / "b.json")]
    assert load("tools: a\nembedder: elsewhere").embedder == str(tmp_path / "elsewhere")


def test_an_override_moves_no_path_of_its_neighbours(load, tmp_path):
    (tmp_path / "player").mkdir()
    (tmp_path / "servers.json").touch()
    text = "tools: a\nexecution: {live: ['mcp:servers.json'], model: {model: player}}"
    execution = load(text, "execution.model.temperature=0").execution
    assert execution.live == [f"mcp:{tmp_path / 'servers.json'}"]
    assert execution.model.model == str(tmp_path / "player")
