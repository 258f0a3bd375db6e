"""The browser on a dialogue file and on a folder of labels: search, edits, and who may make them."""

import json
import re
from random import Random

import pytest
from fastapi.testclient import TestClient

import toolhone
from loops.browsing.browser import Browser, ChangedMeanwhile
from loops.browsing.files import FileSource
from loops.browsing.index import Query
from loops.browsing.labels import LabelSource
from loops.browsing.server import build_app
from loops.logs.folder import LabelFolder
from toolchat.errors import InputError, Unreadable
from toolchat.formats.openai import message_rows

SCHEMA = {
    "type": "object",
    "properties": {"plant": {"type": "string"}, "litres": {"type": "integer", "maximum": 9}},
}
TOOLS = [{"name": "water", "parameters": SCHEMA}]
PLANTS = ("fern", "cactus", "Möhre")


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def file(save, talk):
    def row(plant):
        turns = talk(
            f"Give the {plant} 2 litres.",
            ("water", {"plant": plant, "litres": 3}, {"ok": True}),
            "It is watered.",
        )
        return {"id": plant, "tools": TOOLS, "messages": message_rows(turns), "metadata": {"app": "ios"}}

    return save("talks.jsonl", [*map(row, PLANTS), {"mesages": []}])


@pytest.fixture
def browser(file):
    return Browser(FileSource(file))


def found(browser, words="", **facets):
    total, listed = browser.index.search(Query("dialogues", words, facets), 0, 50)
    assert total == len(listed)
    return [row.alias for row in listed]


def test_a_search_needs_every_word_and_facet_and_takes_any_text(browser):
    assert (found(browser, "FERN litres"), found(browser, "mohre"), found(browser, "fern cactus")) == (
        ["fern"],
        ["Möhre"],
        [],
    )
    assert (found(browser, tool="water"), found(browser, tool="fern")) == (list(PLANTS), [])
    rng = Random(0)
    for _ in range(200):
        text = "".join(
            rng.choices(['"', "'", "*", " ", "(", "OR", "NEAR", ":", "-", "^", "\0", "fern", "é"], k=6)
        )
        assert set(found(browser, text)) <= set(PLANTS)
    assert browser.index.totals() == {"dialogues": 3, "rejects": 1}


def test_edits_reach_the_search_and_a_copy_and_never_the_file(browser, file):
    before = file.read_bytes()
    browser.drop("cactus")
    browser.correct("fern", 3, "The fern is watered, splendidly.")
    browser.correct("Möhre", 1, 'water(plant="Möhre", litres=2)')
    assert (found(browser, "splendidly"), found(browser, state="dropped")) == (["fern"], ["cactus"])
    assert browser.index.facets("dialogues")["state"] == {"corrected": 2, "dropped": 1}
    words, call = rows(browser.source.export())
    assert (words["id"], words["metadata"], len(words["messages"])) == ("fern", {"app": "ios"}, 4)
    assert json.loads(call["messages"][-1]["tool_calls"][0]["function"]["arguments"])["litres"] == 2
    assert file.read_bytes() == before


def test_restoring_undoes_a_drop_and_then_a_correction(browser, file):
    browser.correct("fern", 3, "Done with the fern.")
    browser.drop("fern")
    for state in ("corrected", "kept"):
        toolhone.restore_rows(file, "fern")
        assert browser.row("fern").state == state
    assert rows(file.with_name("talks.jsonl.review") / "dialogues.jsonl") == rows(file)[:3]


@pytest.mark.parametrize(
    ("position", "typed", "cause"),
    [
        (1, 'water(plant="fern", litres=20)', "maximum"),
        (1, 'prune(plant="fern")', "not on offer"),
        (1, 'water(plant="fern", litres=', "Python"),
        (3, "It has had 75 litres.", "nothing before it gives 75"),
        (3, "It is watered.", "nothing has changed"),
        (3, " ", "1 to 20,000 characters"),
        (0, "Give it 2 litres.", "plant='fern'"),
        (2, "{}", "only the user's and the assistant's"),
    ],
)
def test_a_correction_that_cannot_stand_is_refused_with_its_cause(browser, position, typed, cause):
    with pytest.raises(Unreadable, match=cause):
        browser.correct("fern", position, typed)
    assert not browser.source.edits.read()


def test_an_edit_of_a_row_that_has_changed_since_it_was_shown_is_refused(browser, file):
    shown = browser.row("fern").version
    Browser(FileSource(file)).correct("fern", 3, "Watered.", shown)
    with pytest.raises(ChangedMeanwhile):
        browser.drop("fern", shown)
    assert browser.row("fern").messages[3].content == "Watered."


def test_edits_survive_a_torn_line_and_new_rows_in_the_file(browser, file):
    browser.drop("fern")
    with browser.source.edits.path.open("a") as log:
        log.write('{"row_id": "cut sho')
    file.write_text(
        json.dumps({"id": "new", "messages": [{"role": "user", "content": "Hi"}]}) + "\n" + file.read_text()
    )
    Browser(FileSource(file)).drop("cactus")
    assert found(Browser(FileSource(file)), state="kept") == ["new", "Möhre"]


def test_one_unknown_id_stops_a_drop_of_several_before_any_is_made(file):
    with pytest.raises(InputError, match="no row has the id fren"):
        toolhone.drop_rows(file, ["cactus", "fren"])
    assert toolhone.show_row(file, "cactus").state == "kept"


def test_only_its_own_page_can_read_and_change(browser):
    client = TestClient(build_app(browser), "http://127.0.0.1:8600", follow_redirects=False)
    token = re.search(r'name="token" value="(.+?)"', client.get("/dialogues").text)[1]
    address, form = "/dialogues?row=fern", {"do": "drop", "token": token, "version": "0"}
    refused = [
        client.post(address, data=form | {"token": "guess"}),
        client.post(address, data=form, headers={"Origin": "http://127.0.0.1:9"}),
        client.get(address, headers={"Host": "elsewhere.test:8600"}),
    ]
    assert ([each.status_code for each in refused], browser.row("fern").state) == ([403] * 3, "kept")
    assert [client.post(address, data=form).status_code for _ in range(2)] == [303, 409]


def test_a_corrected_turn_of_a_log_becomes_its_label_and_a_dropped_log_goes(file, tmp_path):
    labels, settings = LabelFolder(tmp_path / "labels"), ["privacy=null", "grading.entailment_model=null"]
    toolhone.label(file, labels.root, overrides=settings)
    browser = Browser(LabelSource(labels))
    browser.correct("fern", 1, 'water(plant="fern", litres=2)')
    toolhone.drop_rows(labels.root, "cactus")
    for _ in range(2):
        [pair] = rows(labels.root / "pairs.jsonl")
        assert (pair["log_id"], pair["faults"]) == ("fern", ["unspecified"])
        assert [(row["id"], row["verdict"]) for row in rows(labels.conversations)] == [
            ("fern", "wrong"),
            ("Möhre", "nothing_found"),
        ]
        summary = toolhone.label(file, labels.root, overrides=settings)
    assert summary.rejected == {"unreadable": 1, "dropped": 1}
