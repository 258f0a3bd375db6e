import json
import sys

import pytest

from retrieval.catalogue.overlay import Overlay
from retrieval.catalogue.reading import read_catalogue
from synth.execution.executor import WORLD, PendingCall, open_executor
from synth.execution.real import RealResult
from synth.settings import ExecutionSettings
from toolchat.errors import WorkError
from toolchat.formats.openai import message_rows
from toolchat.formats.tools import catalogue_row
from toolchat.identity import content_id
from toolchat.privacy.imports import ImportScrubber
from toolchat.privacy.settings import PrivacySettings
from toolchat.records import Call, Tool

LIBRARY = """
RAN, SHELF, FAILURES = [], [], []
MEMBER = {"full_name": "Ottilie Vandersloot", "email": "vandersloot@postbox.org", "phone": "+1 212 736 5000"}
def count_books(): RAN.append("count"); return {"books": len(SHELF)}
def add_book(title: str):
    RAN.append("add")
    SHELF.append(title)
    if FAILURES: raise FAILURES.pop()
    return {"position": len(SHELF)}
def get_or_issue_card(): RAN.append("issue"); return {"ok": True}
def find_member(email: str = ""): return MEMBER | {"email": email or MEMBER["email"]}
def find_loans(query: str): RAN.append(query); return {"note": "Ottilie has 2 loans."}
"""
LIVE = ExecutionSettings(live=["python:lending_library"], allow=["add_book"])
COUNT, ADD = ("count_books", {}), ("add_book", {"title": "Emma"})


def tool(name):
    is_read = name.startswith(("count", "find"))
    risk = "write" if name == "add_book" else "read"
    return Tool(name=name, parameters={}, risk=risk, read_only=is_read)


def call(executor, name, arguments, dialogue="one"):
    job = PendingCall(
        tool(name),
        Call(name=name, arguments=arguments),
        RealResult({}, WORLD),
        dialogue=dialogue,
    )
    return executor.run([job])[0]


def values_of(settings, cache, calls, dialogue="one"):
    with open_executor(settings, cache, ImportScrubber(None)) as executor:
        return [call(executor, *step, dialogue).value for step in calls]


@pytest.fixture
def library(save, tmp_path, monkeypatch):
    save("lending_library.py", LIBRARY)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("lending_library")
    del sys.modules["lending_library"]


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "00000.journal"


@pytest.fixture(scope="module")
def privacy():
    return ImportScrubber(PrivacySettings(names_model=None, public=["open.jsonl"]))


@pytest.mark.parametrize(
    ("entry", "edit", "may_run"),
    [
        ({}, {}, False),
        ({"toolhone": {"risk": "read"}}, {}, False),
        ({"annotations": {"readOnlyHint": "true"}}, {}, False),
        ({"annotations": {"readOnlyHint": True}}, {}, True),
        ({"annotations": {"readOnlyHint": True}}, {"risk": "write"}, False),
        ({}, {"risk": "read"}, True),
    ],
)
def test_only_a_declaration_permits_a_tool_and_it_survives_a_file(save, entry, edit, may_run):
    overlay = Overlay.model_validate({"tools": {"get_card": edit}})
    [imported] = read_catalogue([{"name": "get_card", "parameters": {}} | entry], overlay).tools
    [reloaded] = read_catalogue([save("tools.jsonl", [catalogue_row(imported)])]).tools
    assert [ExecutionSettings().permits(imported), ExecutionSettings().permits(reloaded)] == [may_run] * 2


def test_a_declaration_changes_no_cache_key_of_an_offered_tool():
    assert "read_only" not in tool("count_books").as_offered().model_dump_json()


def test_a_tool_that_only_sounds_like_a_read_is_left_to_the_world(library):
    with open_executor(LIVE, None) as executor:
        assert (call(executor, "get_or_issue_card", {}).source, library.RAN) == ("world", [])


def test_a_tool_runs_on_its_own_source_when_two_share_its_name(library, save):
    save("other_library.py", "def count_books(): raise SystemExit('this one is a write')")
    settings = ExecutionSettings(live=[*LIVE.live, "python:other_library"])
    ours = tool("count_books").model_copy(update={"parent": "lending_library"})
    job = PendingCall(ours, Call(name=ours.name, arguments={}))
    with open_executor(settings, None, ImportScrubber(None)) as executor:
        assert executor.run([job]) == [({"books": 0}, "live")]


def test_every_call_runs_once_whatever_repeats_or_restarts(library, cache):
    expected = [{"books": 0}, {"position": 1}, {"books": 1}, {"position": 2}]
    assert values_of(LIVE, cache, [COUNT, ADD]) == expected[:2]
    for _ in range(2):
        assert values_of(LIVE, cache, [COUNT, ADD, COUNT, ADD]) == expected
    assert values_of(LIVE, cache, [COUNT, ADD], "another") == [{"books": 2}, {"position": 3}]
    assert library.RAN == ["count", "add"] * 3


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (TimeoutError, WorkError)]
)
def test_a_write_that_was_cut_off_is_not_sent_again(library, cache, failure, raised):
    library.FAILURES.append(failure())
    with pytest.raises(raised):
        values_of(LIVE, cache, [ADD])
    assert ("error" in values_of(LIVE, cache, [ADD])[0], library.SHELF) == (True, ["Emma"])


def test_a_write_that_an_earlier_version_recorded_is_not_sent_again(library, cache):
    key = content_id(Call(name="add_book", arguments=ADD[1]))
    cache.with_suffix(".results").write_text("\n" + json.dumps([key, {"position": 9}]))
    assert values_of(LIVE, cache, [ADD, ADD]) == [{"position": 9}, {"position": 1}]


def test_a_recorded_result_is_replayed_only_after_the_same_writes(save, talk):
    results = [{"books": 4}, {"position": 5}, {"books": 5}, {"position": 6}]
    steps = [COUNT, ADD, COUNT, ADD]
    messages = talk("Hi", *((*step, result) for step, result in zip(steps, results, strict=True)))
    settings = ExecutionSettings(replay=[str(save("log.jsonl", [message_rows(messages)]))])
    assert values_of(settings, None, steps) == results
    assert values_of(settings, None, [COUNT, COUNT, ADD, ADD]) == [results[at] for at in (0, 0, 1, 3)]
    with open_executor(settings, None) as executor:
        sources = [call(executor, *step).source for step in (("add_book", {"title": "Ulysses"}), COUNT)]
    assert sources == ["world"] * 2


def test_a_live_result_names_nobody_and_its_substitutes_still_reach_the_record(library, cache, privacy):
    with pytest.raises(KeyboardInterrupt), open_executor(LIVE, cache, privacy) as executor:
        before_the_stop = call(executor, "find_member", {}).value
        raise KeyboardInterrupt
    with open_executor(LIVE, cache, privacy) as executor:
        member = call(executor, "find_member", {}).value
        first, last = member["full_name"].split()
        queries = [member["email"].upper(), f"loans of {last}", member["phone"].replace(" ", "")]
        notes = [call(executor, "find_loans", {"query": query}).value["note"] for query in queries]
        elsewhere = call(executor, "find_member", {"email": "planned@mailhost.net"}, "another").value

    assert member == before_the_stop
    assert [library.MEMBER["email"], "loans of Vandersloot", "+12127365000"] == library.RAN
    assert set(notes) == {f"{first} has 2 loans."}
    assert (elsewhere["email"], elsewhere["full_name"] != member["full_name"]) == (
        "planned@mailhost.net",
        True,
    )
    stored = cache.with_suffix(".results").read_text()
    assert [word for word in ("Ottilie", "andersloot", "736 5000") if word in stored] == []
    with open_executor(LIVE, cache, privacy) as executor:
        assert call(executor, "find_member", {}).value == member


@pytest.mark.parametrize(("name", "stays"), [("ours.jsonl", False), ("open.jsonl", True)])
def test_a_replayed_result_is_scrubbed_unless_its_file_is_public(save, talk, privacy, name, stays):
    email = "t.okonkwo@postbox.org"
    messages = talk(
        "Hi", ("find_member", {}, {"email": email}), ("find_loans", {"query": email}, {"loans": 3})
    )
    settings = ExecutionSettings(replay=[str(save(name, [message_rows(messages)]))])
    with open_executor(settings, None, privacy) as executor:
        shown = call(executor, "find_member", {}).value["email"]
        assert (shown == email, call(executor, "find_loans", {"query": shown}).value) == (stays, {"loans": 3})
