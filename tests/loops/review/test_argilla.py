"""Against a real Argilla and its pages. `tests/services/argilla make test` starts one."""

import json
import os
import shutil
import subprocess
import sys
import time
import uuid

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

import toolhone
from loops.review.annotation_tasks import annotation_task_of, choice_meanings
from loops.review.cases import HardCase
from loops.review.conversations import ConversationTask
from loops.review.queue import ReviewQueue
from loops.run.folder import RunFolder
from loops.run.tables import PAIRS
from loops.stages.train import TRAINED_PAIRS
from reward.grading.checks import fits_schemas
from toolchat.records import Call, Message

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

MARKUP = (
    "</script><script>top.hacked = 1</script><img src=x onerror='top.hacked = 1'>"
    " <think>hm</think> List<int> <!-- {{record}} $& $` $x_1$ **b** \\n ![i](x) &lt; R&D <5, O'Neil, Åse"
)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture
def api(needs, monkeypatch):
    url = needs(os.environ.get("TOOLHONE_TEST_ARGILLA"), "no Argilla: run under tests/services/argilla")
    monkeypatch.setenv("ARGILLA_API_URL", url)
    monkeypatch.setenv("ARGILLA_API_KEY", "test-key")
    hooks = {"response": [httpx.Response.raise_for_status]}
    headers = {"X-Argilla-Api-Key": "test-key"}
    with httpx.Client(base_url=f"{url}/api/v1", headers=headers, event_hooks=hooks, timeout=120) as client:
        yield client


@pytest.fixture
def page(api, needs):
    """Logged in, and able to reach the test's own server alone."""
    chromium, url = needs(shutil.which("chromium"), "no Chromium on the PATH"), os.environ["ARGILLA_API_URL"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.route(lambda address: not address.startswith(f"{url}/"), lambda route: route.abort())
        page.goto(f"{url}/sign-in")
        page.get_by_label("Username").fill("owner")
        page.get_by_label("Password").fill("test-password")
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(lambda address: "sign-in" not in address)
        yield page


@pytest.fixture
def name():
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def queue_of(tmp_path):
    def queue_of(tasks):
        with (queue := ReviewQueue(tmp_path / "carried.jsonl")).editing() as own:
            own |= {task.id: task for task in tasks}
        return queue

    return queue_of


def getting(order_id):
    return Message(role="assistant", calls=(Call(name="get_order", arguments={"order_id": order_id}),))


def dataset_id(api, name):
    return next(
        (dataset["id"] for dataset in api.get("/me/datasets").json()["items"] if dataset["name"] == name),
        None,
    )


def records(api, name):
    address = f"/datasets/{dataset_id(api, name)}/records"
    total = api.get(address, params={"limit": 1}).json()["total"]
    pages = (api.get(address, params={"offset": start, "limit": 1000}) for start in range(0, total, 1000))
    return [record for page in pages for record in page.json()["items"]]


def respond(client, record, status, choice=None):
    values = {"choice": {"value": choice}} if choice else {}
    client.post(f"/records/{record['id']}/responses", json={"status": status, "values": values})


def submit(page):
    with page.expect_response(
        lambda response: response.request.method == "POST" and "responses" in response.url
    ):
        page.get_by_role("button", name="Submit").click()


def test_a_whole_conversation_is_shown_as_text_and_its_verdict_comes_back(page, queue_of, name, talk, tools):
    task = ConversationTask(
        id="episode",
        dataset=f"{name}-conversations",
        reviewers=1,
        tools=(tools["get_order"].as_offered(),),
        conversation=talk(MARKUP, ("get_order", {"order_id": "ORD-7"}, {"total": -5}), "It costs -5."),
        solution=getting("ORD-7").calls,
        filters={"round": 1, "tool": ["get_order"]},
    )
    queue = queue_of([task])
    page.goto(toolhone.push_review(queue.path).address)
    expect(page.locator(".whole .by-user .typed")).to_have_text(MARKUP)
    expect(page.locator(".whole")).to_contain_text("It costs -5.")
    page.locator("label[for='choice_absurd_record']").click()
    page.locator("[contenteditable]").first.fill("ORD-7")
    submit(page)
    assert (toolhone.pull_review(queue.path), page.evaluate("top.hacked")) == (1, None)
    [response] = queue.read()["episode"].responses
    assert (response.choice, response.record) == ("absurd_record", "ORD-7")


def test_a_click_in_the_browser_changes_the_next_rounds_pairs(page, reviewable, command, name):
    run, folder = reviewable, RunFolder(reviewable)
    toolhone.run(folder.config, run, [f"review={{dataset: {name}, suggestions: true}}"])
    cases = [HardCase.model_validate_json(line) for line in folder.review_cases.read_bytes().splitlines()]
    code, shown, _ = command("review", "push", run)
    assert (code, f"Sent {len(cases)} new cases" in shown) == (0, True)
    assert toolhone.pull_review(run) == toolhone.review_status(run).answered == 0, "a suggestion is no label"

    at, case = next(
        (at, hard)
        for at, hard in enumerate(cases, 1)
        if hard.rival.message.calls and fits_schemas(hard.rival.message, hard.case.tools)
    )
    rival = next(choice for choice, right in choice_meanings(case.id).items() if right == "second")
    page.goto(f"{shown.split()[-1]}&page={at}")
    expect(page.locator(".reply").nth("AB".index(rival))).to_contain_text(case.rival.message.calls[0].name)
    for choice in ("tie", rival):  # A second click on the suggestion would clear it.
        page.locator(f"label[for='choice_{choice}']").click()
    submit(page)

    assert "1 flipped" in command("review", "pull", run)[1]
    assert (toolhone.push_review(run).sent, toolhone.pull_review(run)) == (0, 0)
    toolhone.run(folder.config, run, ["rounds=2", "review.auto=true"])
    [pair] = (row for row in folder.table(2, PAIRS) if row.reviewers)
    assert (pair.chosen, pair.rejected.message) == (case.rival.message, case.case.reference)
    assert pair.id in {row.id for row in folder.table(2, TRAINED_PAIRS)}
    assert toolhone.review_status(run).queued > len(cases)
    assert toolhone.push_review(run).sent == 0, "the run has pushed its second round by itself"


def test_markup_is_shown_as_typed_and_never_runs(page, hard, queue_of, name):
    task = annotation_task_of(
        hard(getting(MARKUP), Message(role="assistant", content=MARKUP), request=MARKUP), name
    )
    schema = {"properties": {MARKUP: {"description": MARKUP, "type": MARKUP}}}
    changes = {
        "tools": (task.tools[0].model_copy(update={"description": MARKUP, "parameters": schema}),),
        "prompt": (
            Message(role="system", content=MARKUP),
            *task.prompt,
            Message(role="tool", content=MARKUP),
        ),
        "filters": task.filters.model_copy(update={"tool": (MARKUP,)}),
    }
    queue = queue_of([task.model_copy(update=changes)])
    page.goto(toolhone.push_review(queue.path).address)
    shown = page.locator(".sheet")
    expect(shown).to_contain_text("Tools on offer")
    assert shown.inner_text().count(MARKUP) == 8
    assert json.dumps(MARKUP, ensure_ascii=False) in shown.inner_text(), "as an argument"
    assert shown.locator("script, img, think, int").count() == 0

    typed = 'get_order(order_id="R&D <5, O\'Neil, Åse")\nget_order(order_id="<b>2</b>")'
    page.locator("label[for='choice_both_wrong']").click()
    page.locator("[contenteditable=true]").first.press_sequentially(typed)
    submit(page)
    toolhone.pull_review(queue.path)
    assert [response.correction.strip() for response in queue.read()[task.id].labels] == [typed]
    assert page.evaluate("window.hacked") is None


def test_drafts_and_discards_are_no_labels_and_reviewers_are_kept_apart(api, hard, queue_of, name):
    requests = [f"Get ORD-1, try {at}." for at in range(3)]
    queue = queue_of(
        annotation_task_of(hard(getting("ORD-1"), getting("ORD-2"), request=request), name, 2)
        for request in requests
    )
    toolhone.push_review(queue.path)
    other = api.post(
        "/users", json={"first_name": "Second", "username": name, "password": name, "role": "owner"}
    ).json()
    draft, discard, both = records(api, name)
    respond(api, draft, "draft", "A")
    respond(api, discard, "discarded")
    respond(api, both, "submitted", "A")
    api.headers["X-Argilla-Api-Key"] = other["api_key"]
    respond(api, both, "submitted", "tie")
    assert toolhone.pull_review(queue.path) == 3
    assert [sorted(label.choice for label in task.labels) for task in queue.read().values()] == [
        [],
        [],
        ["A", "tie"],
    ]
    assert name not in {response.reviewer for task in queue.read().values() for response in task.responses}


def test_1500_records_survive_a_killed_push_and_a_pull(api, hard, queue_of, name):
    task, ids = (
        annotation_task_of(hard(getting("ORD-1"), getting("ORD-2")), name),
        [f"{at:016}" for at in range(1500)],
    )
    queue = queue_of(task.model_copy(update={"id": case_id}) for case_id in ids)
    with subprocess.Popen([sys.executable, "-P", "-m", "toolhone", "review", "push", queue.path]) as push:
        while push.poll() is None and not (dataset_id(api, name) and records(api, name)):
            time.sleep(0.3)
        push.kill()
    assert 0 < toolhone.push_review(queue.path).sent < 1500
    stored = records(api, name)
    assert sorted(record["external_id"] for record in stored) == ids

    def answer(case_id):
        values = {"choice": {"value": "AB"[int(case_id) % 2]}, "note": {"value": case_id}}
        return {
            "external_id": case_id,
            "responses": [{"user_id": me, "status": "submitted", "values": values}],
        }

    me = api.get("/me").json()["id"]
    for start in range(0, 1500, 500):
        api.put(
            f"/datasets/{dataset_id(api, name)}/records/bulk",
            json={"items": list(map(answer, ids[start : start + 500]))},
        )
    assert (
        toolhone.pull_review(queue.path),
        toolhone.push_review(queue.path).sent,
        toolhone.pull_review(queue.path),
    ) == (1500, 0, 0)
    pulled = [(task.id, label.note, label.choice) for task in queue.read().values() for label in task.labels]
    assert pulled == [(case_id, case_id, "AB"[int(case_id) % 2]) for case_id in ids]


def test_a_push_that_was_killed_while_it_made_the_dataset_can_be_repeated(api, hard, queue_of, name):
    api.post(
        "/datasets", json={"name": name, "workspace_id": api.get("/me/workspaces").json()["items"][0]["id"]}
    )
    assert (
        toolhone.push_review(
            queue_of([annotation_task_of(hard(getting("ORD-1"), getting("ORD-2")), name)]).path
        ).sent
        == 1
    )


def test_a_bad_key_or_workspace_and_a_pull_before_any_push_are_explained(
    api, hard, queue_of, name, command, monkeypatch
):
    path = queue_of([annotation_task_of(hard(getting("ORD-1"), getting("ORD-2")), name)]).path
    results = [command("review", "pull", path), command("review", "push", path, "--workspace", "nowhere")]
    monkeypatch.setenv("ARGILLA_API_KEY", "wrong-key")
    results.append(command("review", "push", path))
    for (code, _, error), cause in zip(
        results, ["push` first", "Yours are: default", "refuses this key"], strict=True
    ):
        assert (code, cause in error, "wrong-key" in error) == (2, True, False)
