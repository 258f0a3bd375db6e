import pytest

import toolhone
from retrieval.search.embedding import Embedder
from tests.synth.world.samples import (
    AT_MOST,
    CHOIR,
    GREETING,
    NOTHING_RISKY,
    THIRTY_DAYS,
    WORKSHOP,
    ScriptedWriter,
    build,
    edit,
    files_in,
    save_config,
    writer_at,
)
from toolchat.errors import InputError, WorkError


@pytest.fixture(autouse=True)
def few_records_and_no_embedding_model(monkeypatch, index, credulous_reader):
    monkeypatch.setattr("loops.stages.describe.RECORDS", 40)
    monkeypatch.setattr(Embedder, "embed_tools", type(index.embedder).embed_tools)


def unwrapped(text):
    return " ".join(text.split())


def test_with_no_writer_a_world_is_built_and_its_prose_is_unchecked(command, tmp_path):
    status, out, _ = command(
        "world", "build", save_config(tmp_path, system_prompt=THIRTY_DAYS), "--out", "world"
    )
    assert status == 0
    for said in (
        "10 of 10 tools are modelled",
        "50 of 50 tasks pass",
        f"{THIRTY_DAYS} unchecked",
        "`world: world`",
    ):
        assert said in unwrapped(out)
    assert {path.name for path in (tmp_path / "world").iterdir()} == {
        "world.yaml",
        "entities",
        "records",
        "tools",
        "built",
    }


def test_check_names_a_tool_that_is_not_modelled_and_changes_nothing(command, tmp_path):
    build(tmp_path / "world")
    (tmp_path / "world/tools/create_ticket.yaml").write_text("does: null\nreason: it pages a person\n")
    files = files_in(tmp_path / "world")
    status, out, _ = command("world", "check", "world")
    assert status == 0 and files_in(tmp_path / "world") == files
    assert "9 of 10 tools" in out and "create_ticket is not: it pages a person." in out


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "entities/repair.yaml",
            "link: bike",
            "link: bikes",
            "world/entities/repair.yaml: fields.bike_id.link",
        ),
        ("tools/cancel_repair.yaml", "!(repair.status in", "!(repair.status - 1 in", "cancel_repair"),
        ("tools/cancel_repair.yaml", "!(repair.status in", "!(lowered(repair.status) in", "lowered"),
    ],
)
def test_a_wrong_edit_exits_2_in_one_line(command, tmp_path, file, old, new, message):
    build(tmp_path / "world")
    edit(tmp_path / "world" / file, old, new)
    status, out, error = command("world", "check", "world")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_a_folder_that_is_no_world_is_refused_and_left_alone(command, save, tmp_path):
    save("mine/notes.txt", "mine")
    assert command("world", "build", save_config(tmp_path), "--out", "mine")[0] == 2
    assert command("world", "check", "mine")[0] == command("world", "check", "absent")[0] == 2
    assert files_in(tmp_path / "mine") == {"notes.txt": b"mine"}


def test_a_build_shows_how_each_sentence_is_kept_and_a_rebuild_asks_only_what_is_new(
    command, serve, tmp_path
):
    server, prose = serve(ScriptedWriter()), f"{GREETING}\n- {THIRTY_DAYS}\n- {NOTHING_RISKY}"

    def build_and_list_questions(tools, prose):
        server.requests.clear()
        config = save_config(tmp_path, tools, system_prompt=prose, writer=writer_at(server))
        status, out, error = command("world", "build", config, "--out", "world")
        assert status == 0, error
        return unwrapped(out), " ".join(request["messages"][-1]["content"] for request in server.requests)

    out, _ = build_and_list_questions([WORKSHOP], prose)
    assert f"{GREETING} restricts no call" in out and f"{NOTHING_RISKY} no rule could be made" in out
    assert f"{THIRTY_DAYS} rule: create_refund only if days(repair.created_at, today) <= 30" in out
    files = files_in(tmp_path / "world")

    _, asked = build_and_list_questions([WORKSHOP], prose)
    assert "repair" not in asked and files_in(tmp_path / "world") == files

    _, asked = build_and_list_questions([WORKSHOP], f"{prose}\n- {AT_MOST}")
    assert AT_MOST in asked and THIRTY_DAYS not in asked and "rider" not in asked

    _, asked = build_and_list_questions([WORKSHOP, CHOIR], f"{prose}\n- {AT_MOST}")
    assert "singers" in asked and "riders" not in asked


def test_a_stopped_build_resumes_without_paying_again_and_gives_the_same_world(serve, tmp_path):
    writer, answered, allowed = ScriptedWriter(), [], [12]

    def script(request):
        if len(answered) >= allowed[0]:
            return 401, {"error": {"message": "The key has expired."}}
        if request["max_tokens"] > 1:  # Each start also checks that the server is there.
            answered.append(str(request))
        return writer(request)

    config = save_config(tmp_path, system_prompt=THIRTY_DAYS, writer=writer_at(serve(script), concurrency=1))
    with pytest.raises((WorkError, InputError)):
        toolhone.build_world(config, tmp_path / "stopped")
    assert not (tmp_path / "stopped/world.yaml").exists()
    allowed[0] = 10_000
    toolhone.build_world(config, tmp_path / "stopped")
    assert len(set(answered)) == len(answered) > 12
    toolhone.build_world(config, tmp_path / "whole")
    assert files_in(tmp_path / "stopped") == files_in(tmp_path / "whole")
