"""A run in the browser: a real Chromium, and where edits lead."""

import json
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

import toolhone
from loops.browsing.browser import Browser
from loops.browsing.index import Query
from loops.browsing.runs import RunSource
from loops.review.page import as_editable_text
from loops.run.folder import RunFolder
from loops.run.tables import DIALOGUES
from toolchat.errors import InputError, Unreadable
from toolhone.api.inputs import open_run

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=ran=true><b>&amp; thanks"


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def exported(run, name="dialogues"):
    return {row["id"]: row for row in rows(run / f"data/{name}.jsonl")}


def open_browser(run):
    return Browser(RunSource(*open_run(run)))


def listed(browser, kind, **facets):
    return [
        browser.row(row.id)
        for row in browser.index.search(Query(kind, "", {"split": "train"} | facets), 0, 500)[1]
    ]


def a_call_with_an_option(browser):
    """Return a row, the position of a look-up in it, and that look-up without its optional arguments."""
    for row in listed(browser, "dialogues", state="kept"):
        tools = {tool.name: tool for tool in row.tools}
        for position, message in enumerate(row.messages):
            if len(message.calls) == 1 and message.is_target and tools[message.calls[0].name].risk == "read":
                call = message.calls[0]
                given = {name: call.arguments[name] for name in tools[call.name].required}
                if given != call.arguments:
                    return (
                        row,
                        position,
                        message.model_copy(update={"calls": (call.model_copy(update={"arguments": given}),)}),
                    )
    raise AssertionError("no look-up has an optional argument")


@contextmanager
def serving(run, stop):
    command = [sys.executable, "-P", "-m", "toolhone", "browse", run, "--port", "0", "--no-open"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        finally:
            server.send_signal(stop)


def test_changes_made_in_chromium_survive_a_restart_and_reach_the_next_round_and_the_exports(
    reviewable, needs
):
    chromium = needs(shutil.which("chromium"), "no Chromium on the PATH")
    browser = open_browser(reviewable)
    row, position, corrected = a_call_with_an_option(browser)
    kept = (each for each in listed(browser, "dialogues", state="kept") if each.id != row.id)
    dropped, reworded, *_ = (each for each in kept if not each.messages[-1].calls)
    with sync_playwright() as playwright:
        chrome = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page, stale, requests = chrome.new_page(), chrome.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        with serving(reviewable, signal.SIGKILL) as address:
            page.goto(address)
            page.keyboard.press("/")
            page.keyboard.insert_text(row.heading.rsplit(" ", 1)[0])
            page.keyboard.press("Enter")
            page.wait_for_url(re.compile("q="))
            page.locator(f".list a[href*='{row.id}']").click()
            turn = page.locator("div.turn", has=page.get_by_label(f"Message {position}", exact=True))
            turn.focus()
            for text, outcome in (
                ("no_such_tool(a=1)", "not on offer"),
                (as_editable_text(corrected), "corrected"),
            ):
                turn.focus()
                page.keyboard.press("e")
                turn.locator("textarea").fill(text)
                page.keyboard.press("Control+Enter")
                expect(page.locator("article")).to_contain_text(outcome)

            for tab in (stale, page):
                tab.goto(f"{address}/dialogues?row={dropped.id}")
            page.keyboard.press("d")
            expect(page.locator(".state")).to_have_text("dropped")
            stale.keyboard.press("d")
            expect(stale.get_by_role("alert")).to_contain_text("changed elsewhere")
            assert all(url.startswith(address) for url in requests)

        browser.correct(reworded.id, len(reworded.messages) - 1, f"{reworded.messages[-1].content} {MARKUP}")
        with serving(reviewable, signal.SIGKILL) as address:
            page.goto(f"{address}/dialogues?row={reworded.id}")
            expect(page.locator("div.turn > p").last).to_contain_text(MARKUP)
            assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
            page.get_by_label("State").select_option("dropped")
            expect(page.locator(".list li")).to_have_count(1)
            page.goto(f"{address}/report")
            page.get_by_role("link", name="refuse", exact=True).click()
            expect(page.get_by_label("Action")).to_have_value("refuse")
            page.set_viewport_size({"width": 390, "height": 760})
            for view in ("dialogues", "pairs", "rejects", "tasks", "world", f"dialogues?row={row.id}"):
                assert page.goto(f"{address}/{view}").ok
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    assert dropped.id in exported(reviewable)
    toolhone.run(reviewable / "config.yaml", reviewable, ["rounds=2"])
    dialogues, pairs = exported(reviewable), exported(reviewable, "pairs").values()
    new = toolhone.show_row(reviewable, row.id).alias
    assert not dialogues.keys() & {row.id, dropped.id, reworded.id}
    assert (
        json.loads(dialogues[new]["messages"][-1]["tool_calls"][0]["function"]["arguments"])
        == corrected.calls[0].arguments
    )
    assert dialogues[new]["provenance"]["repairs"][0]["decided_by"] == "review"
    assert sum(MARKUP in json.dumps(each) for each in dialogues.values()) == 1
    assert not {pair["dialogue_id"] for pair in pairs} & {row.id, dropped.id}
    assert new in {each.id for each in RunFolder(reviewable).table(2, DIALOGUES)}

    toolhone.restore_rows(reviewable, new)
    assert exported(reviewable).keys() & {row.id, new} == {row.id}
    assert new not in {pair["dialogue_id"] for pair in exported(reviewable, "pairs").values()}


def test_a_dropped_task_takes_its_dialogue_and_pairs_along_and_status_counts_what_is_left(
    reviewable, command
):
    browser = open_browser(reviewable)
    pair = listed(browser, "pairs", state="kept")[0]
    task, before = browser.row(pair.parent).parent, (exported(reviewable), exported(reviewable, "pairs"))
    assert command("drop", reviewable, task)[0] == 0
    left = [len(exported(reviewable, kind)) for kind in ("dialogues", "pairs")]
    assert left == [len(listed(browser, kind, state="kept")) for kind in ("dialogues", "pairs")]
    assert left[0] == len(before[0]) - 1
    assert task not in exported(reviewable, "tasks")
    assert (
        f"{left[0]} dialogues and {left[1]} pairs. Rows that you changed: 1 dropped."
        in command("status", reviewable)[1]
    )
    assert f"pair {pair.id}: dropped" in command("show", reviewable, pair.id)[1]
    assert command("restore", reviewable, task)[0] == 0
    assert (exported(reviewable), exported(reviewable, "pairs")) == before


def test_a_reworded_dialogue_keeps_its_pairs_and_a_terminated_server_exports_them(reviewable):
    browser, before = open_browser(reviewable), exported(reviewable, "pairs")
    paired = {pair.parent for pair in listed(browser, "pairs", state="kept")}
    row = next(row for row in listed(browser, "dialogues", state="kept") if row.id in paired)
    own = [pair.id for pair in listed(browser, "pairs", state="kept") if pair.parent == row.id]
    position = next(at for at, message in enumerate(row.messages) if message.role == "user")
    with serving(reviewable, signal.SIGTERM) as address:
        browser.correct(row.id, position, f"Good morning. {row.messages[position].content}")
        assert httpx.get(address, trust_env=False, follow_redirects=True).is_success
    after = exported(reviewable, "pairs")
    assert after.keys() == before.keys()
    assert all("Good morning. " in json.dumps(after[name]) for name in own)
    assert {browser.row(name).state for name in own} == {"kept"}

    toolhone.drop_rows(reviewable, row.parent)
    assert browser.row(row.id).alias not in exported(reviewable)
    assert exported(reviewable, "pairs").keys().isdisjoint(own)


def test_a_pair_is_dropped_or_given_another_rejected_reply_and_publishing_takes_that_in(reviewable):
    browser = open_browser(reviewable)
    dropped, changed, *_ = listed(browser, "pairs", action="call", state="kept")
    browser.drop(dropped.id)
    with pytest.raises(Unreadable, match="as right as the chosen"):
        browser.correct(changed.id, 0, as_editable_text(changed.sides[0].messages[0]))
    browser.correct(changed.id, 0, "Sorry, I can't do zebras.")
    toolhone.publish(reviewable, "acme/shop", dry_run=True)
    pairs = exported(reviewable, "pairs")
    assert not pairs.keys() & {dropped.id, changed.id}
    assert pairs[browser.row(changed.id).alias]["rejected"][0]["content"] == "Sorry, I can't do zebras."


def test_the_world_refuses_a_record_that_it_lacks_and_held_out_rows_never_change(reviewable):
    browser = open_browser(reviewable)
    row, position, call = next(
        (row, position, message.calls[0])
        for row in listed(browser, "dialogues")
        for position, message in enumerate(row.messages[:-1])
        if message.calls
        and message.calls[0].name.startswith("get_")
        and "error" not in row.messages[position + 1].content
        if [name[-3:] for name in message.calls[0].arguments] == ["_id"]
    )
    [(name, value)] = call.arguments.items()
    other = re.sub(r"\d", lambda digit: str((int(digit[0]) + 3) % 10), json.dumps(value))
    with pytest.raises(Unreadable, match="the world answers"):
        browser.correct(row.id, position, f"{call.name}({name}={other})")
    with pytest.raises(InputError, match="held-out rows never change"):
        toolhone.drop_rows(reviewable, next(iter(exported(reviewable, "test_dialogues"))))
