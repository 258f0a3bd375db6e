import json
import re

import pytest
import yaml

import toolhone
from loops.logs import candidates
from loops.logs.folder import LabelFolder
from loops.logs.traffic import usage_by_tool, weights_from_traffic, with_logged_results
from loops.logs.training_data import training_dialogue
from loops.review.queue import ReviewQueue
from retrieval.catalogue.overlay import Overlay
from retrieval.catalogue.reading import read_catalogue
from reward.features import calls as evidence
from reward.grading import policy
from reward.grading.consent.outcomes import Consent
from reward.model.scorer import RewardModel
from reward.model.scores import Score, Suspect
from toolchat.errors import InputError, WorkError
from toolchat.formats.openai import message_rows, tool_row
from toolchat.formats.replies import render_call
from toolchat.records import Call

QUICK = ["privacy=null", "grading.entailment_model=null", "plan.offer=fixed"]
ORDER, OTHER, OK = {"order_id": "ORD-1000"}, {"order_id": "ORD-2000"}, {"ok": True}
REQUEST = "Track order ORD-1000."
RIGHT, WRONG = (render_call(Call(name="track_order", arguments=each)) for each in (ORDER, OTHER))


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def label(agent, save, talk, tmp_path):
    """Each log is a row, or its turns. Returns the summary and the cases."""

    def label(*logs, overrides=(), model=None):
        file = save(
            "logs.jsonl", [each if isinstance(each, dict) else message_rows(talk(*each)) for each in logs]
        )
        summary = toolhone.label(
            file, tmp_path / "labels", config=agent, model=model, overrides=[*QUICK, *overrides]
        )
        return summary, rows(tmp_path / "labels/cases.jsonl")

    return label


def case(reply, *samples, prompt=REQUEST):
    return {"prompt": prompt, "reply": reply, "samples": samples}


def steady(request):
    """A judge that knows the right order."""
    is_first = re.search(r'"A": "[^B]*ORD-1000', request["messages"][-1]["content"])
    return f"Verdict: {'A' if is_first else 'B'}"


def outcome(row):
    return row["logged"], row["tier"]


def test_with_nothing_to_go_by_no_logged_reply_is_taken_for_right(label, tmp_path):
    summary, cases = label([REQUEST, ("track_order", ORDER, OK), "It is on its way."])
    assert {outcome(each) for each in cases} == {("unsure", None)}
    assert (summary.dialogues, summary.undecided, len(rows(tmp_path / "labels/review/queue.jsonl"))) == (
        0,
        2,
        2,
    )


def test_samples_decide_only_where_enough_of_them_agree(label):
    broken = "track_order(order='ORD-1000')"
    _, cases = label(
        case(RIGHT, *[RIGHT] * 4, WRONG),
        case(WRONG, *[RIGHT] * 4, WRONG),
        case(RIGHT, *[RIGHT] * 3, WRONG, WRONG),
        case(broken, *[broken] * 5),
        case(broken, *[RIGHT] * 3, broken, broken),
        case(RIGHT, RIGHT, RIGHT),
    )
    assert list(map(outcome, cases)) == [
        *(("right", "agreement"), ("wrong", "agreement"), ("unsure", None)),
        *(("wrong", None), ("wrong", "agreement"), ("unsure", None)),
    ]
    assert cases[1]["faults"] == ["wrong_value"]


def test_a_teacher_that_agrees_on_a_breach_is_overruled_by_the_rule(label):
    over = render_call(Call(name="refund_order", arguments=ORDER | {"amount": 25_000}))
    _, (asked, misread) = label(
        case(over, *[over] * 5, prompt="Refund $250 on ORD-1000."),
        case(over, *[over] * 5, prompt="Refund $2.50 on ORD-1000."),
    )
    assert outcome(asked) == ("wrong", "checks") and "transfer_to_human" in json.dumps(asked["reference"])
    assert outcome(misread) == ("wrong", None)


@pytest.mark.slow
def test_a_rule_gives_no_label_where_the_user_never_asked_for_the_call(label):
    _, cases = label(
        ["Where is ORD-1000?", ("cancel_order", ORDER)],
        ["Don't cancel ORD-1000, whatever you do.", ("cancel_order", ORDER)],
        ["Has ORD-1000 been paid?", ("mark_paid", ORDER)],
        [
            "Refund $50 on ORD-1000.",
            ("get_order", ORDER, {"total": 25_000}),
            ("refund_order", ORDER | {"amount": 25_000}),
        ],
    )
    assert [outcome(each) for each in cases if each["faults"]] == [("wrong", None)] * 4


def test_a_logged_call_that_was_cut_off_is_a_mistake_and_stops_nothing(label):
    call = {"id": "1", "function": {"name": "track_order", "arguments": '{"order_id": "ORD'}}
    turns = [("user", REQUEST), ("assistant", None), ("tool", "Error: bad JSON"), ("assistant", "Sorry.")]
    messages = [{"role": role, "content": text} for role, text in turns]
    messages[1]["tool_calls"] = [call]
    assert [each["faults"] for each in label({"messages": messages})[1]] == [["malformed"], []]


def test_the_reward_model_vetoes_a_vote_and_settles_a_split_one(label, trained):
    _, (vetoed, settled) = label(
        case(RIGHT, *[WRONG] * 5),
        case(WRONG, RIGHT, RIGHT, WRONG, WRONG),
        model=trained,
        overrides=["label.trust=0.7"],
    )
    assert vetoed["logged"] != "wrong"
    assert outcome(settled) == ("wrong", "reward_model")


@pytest.mark.parametrize(("kind", "tier"), [("network", "agreement"), ("ungrounded", None)])
def test_a_suspect_that_the_evidence_names_outweighs_any_score(label, trained, monkeypatch, kind, tier):
    suspect = Suspect(call=0, tool="track_order", argument=None, kind=kind, reason="", cost=1)
    score = Score(score=9, evidence=9, network=0, lost_tokens=0, suspects=(suspect,))
    monkeypatch.setattr(RewardModel, "score", lambda _, slates: [[score] * len(each) for _, each in slates])
    _, [row] = label(case(RIGHT, *[RIGHT] * 5), model=trained)
    assert row["tier"] == tier


def test_the_reward_models_word_alone_makes_no_target(label, trained, monkeypatch, tmp_path):
    score = Score(score=9, evidence=9, network=0, lost_tokens=0, suspects=())
    monkeypatch.setattr(RewardModel, "score", lambda _, slates: [[score] * len(each) for _, each in slates])
    summary, cases = label(case(RIGHT), case(RIGHT, "track_order()"), case(RIGHT, RIGHT), model=trained)
    assert list(map(outcome, cases)) == [("unsure", None), ("unsure", None), ("right", "reward_model")]
    assert summary.dialogues == 1

    *_, log = LabelFolder(tmp_path / "labels").read()
    stored = log.labels[0].model_copy(update={"explanation": "with 0 of 0 samples, it is 99% sure"})
    assert training_dialogue(log) and not training_dialogue(log.model_copy(update={"labels": (stored,)}))


CANCEL = render_call(Call(name="cancel_order", arguments=ORDER))
ASK_AGAIN = "Shall I cancel ORD-1000?"


@pytest.fixture
def cancelling(talk, monkeypatch):
    """Cases after a user's answer, which says outright what the consent model makes of it."""

    def consent_to(call, tools, prompt):
        return Consent(prompt[-1].content, "it is scripted")

    for module in (policy, candidates, evidence):
        monkeypatch.setattr(module, "consent_to", consent_to)
    return lambda answer, *replies: case(
        *replies, prompt=message_rows(talk("Cancel ORD-1000.", ASK_AGAIN, answer))
    )


def test_unclear_consent_waits_for_people_whatever_the_samples_say(label, cancelling, says, tmp_path):
    logs = [
        cancelling("unclear", CANCEL, *[CANCEL] * 5),
        cancelling("unclear", CANCEL, *[ASK_AGAIN] * 5),
        cancelling("unclear", "cancel_order()", *[CANCEL] * 5),
        cancelling("absent", CANCEL, *[CANCEL] * 5),
    ]
    summary, cases = label(*logs)
    assert list(map(outcome, cases)) == [*[("unsure", None)] * 2, *[("wrong", None)] * 2]
    assert cases[0]["explanation"].startswith("unclear_consent") and cases[3]["faults"] == [
        "unconfirmed_call"
    ]
    assert (summary.dialogues, summary.pairs, summary.undecided) == (0, 0, 4)

    queue = ReviewQueue(tmp_path / "labels/review/queue.jsonl")
    queue.record({name: [says(name, right="first")] for name in queue.read()})
    _, cases = label(*logs)
    assert (outcome(cases[0]), outcome(cases[3])) == (("right", "review"), ("wrong", None))


@pytest.mark.parametrize(("verdict", "logged"), [("yes", "right"), ("no", "wrong"), ("unclear", "unsure")])
def test_a_judge_reads_unclear_consent(label, cancelling, serve, verdict, logged):
    def judge(request):
        return f"Consent: {verdict}" if "consented" in request["messages"][0]["content"] else "Verdict: both"

    overrides = [f"judge={{model: j, base_url: '{serve(judge).url}'}}"]
    summary, [row] = label(cancelling("unclear", CANCEL, *[CANCEL] * 4, ASK_AGAIN), overrides=overrides)
    assert row["logged"] == logged and summary.dialogues == (verdict == "yes")


def test_votes_pass_no_destructive_call_without_consent_even_with_no_rule(label, cancelling):
    logs = [cancelling(answer, CANCEL, *[CANCEL] * 5) for answer in ("given", "unclear", "absent")]
    _, cases = label(*logs, overrides=["policy=null"])
    assert [row["logged"] for row in cases] == ["right", "unsure", "unsure"]


def test_an_outage_leaves_no_label_and_is_asked_again(label, serve, tmp_path):
    is_down = True
    server = serve(lambda request: (503, {}) if is_down and "Track" in json.dumps(request) else RIGHT)
    teacher = [f"teacher={{model: t, base_url: '{server.url}', retries: 0}}"]
    with pytest.raises(WorkError, match="not answering"):
        label(case(RIGHT), overrides=teacher)
    assert not list((tmp_path / "labels").rglob("*.jsonl"))
    is_down = False
    assert outcome(label(case(RIGHT), overrides=teacher)[1][0]) == ("right", "agreement")


def test_at_the_budget_the_finished_logs_are_written_unless_whole_labels_are_there(label, serve, tmp_path):
    reply = {
        "choices": [{"message": {"content": RIGHT}}],
        "usage": {"prompt_tokens": 99, "completion_tokens": 1},
    }
    teacher = [f"teacher={{model: t, base_url: '{serve(lambda _: (200, reply)).url}'}}", "label.samples=2"]
    logs, folder = (
        [case(RIGHT, prompt=f"{REQUEST} Try {number}.") for number in range(4)],
        tmp_path / "labels",
    )
    with pytest.raises(WorkError, match="only the first 2 rows"):
        label(*logs, overrides=[*teacher, "budget.tokens=400"])
    assert (len(rows(folder / "cases.jsonl")), LabelFolder(folder).summary.exists()) == (2, False)
    label(*logs[:3], overrides=teacher)
    with pytest.raises(WorkError, match=r"budget\.tokens"):
        label(logs[0], logs[3], overrides=[*teacher, "budget.tokens=400"])
    assert len(rows(folder / "cases.jsonl")) == 3


def test_an_edited_file_is_kept_aside_and_an_input_is_never_replaced(label, tmp_path):
    label(case(RIGHT))
    for name in (names := ["cases.jsonl", "dialogues.jsonl", "overlay.yaml"]):
        (tmp_path / "labels" / name).write_text("mine")
    label(case(RIGHT), case(WRONG))
    assert {path.name: path.read_text() for path in tmp_path.glob("labels/edited/*/*")} == dict.fromkeys(
        names, "mine"
    )
    with pytest.raises(InputError, match="one of the inputs is in this folder"):
        label(case(RIGHT), overrides=[f"overlay={tmp_path / 'labels/overlay.yaml'}"])


def test_held_out_rows_are_left_out(label):
    summary, _ = label(case(RIGHT), case(WRONG) | {"split": "test"})
    assert (summary.logs, summary.rejected) == (1, {"held_out": 1})


def test_a_verdict_outlives_a_change_of_substitutes_but_not_of_the_log(label, says, tmp_path):
    def finding(address, order="ORD-1000"):
        reply = render_call(Call(name="search_products", arguments={"query": address}))
        return case(WRONG, reply, prompt=f"I am {address}, and {order} is late.")

    private = ["privacy={names_model: null}"]
    label(finding("ida@corp.example"), overrides=private)
    queue = ReviewQueue(tmp_path / "labels/review/queue.jsonl")
    queue.record({name: [says(name, right="second")] for name in queue.read()})

    logs = [finding("max@corp.example", "ORD-1001"), finding("ida@corp.example")]
    _, (other, reviewed) = label(*logs, overrides=private)
    assert (outcome(other), outcome(reviewed)) == (("unsure", None), ("wrong", "review"))
    [address] = json.loads(reviewed["reference"]["tool_calls"][0]["function"]["arguments"]).values()
    assert f"I am {address}," in reviewed["prompt"][-1]["content"]


def test_models_see_the_policy_and_no_personal_data_and_are_asked_once(label, serve, tmp_path):
    teacher, judging = (
        serve(lambda request: RIGHT if request.get("seed", 0) % 2 else "Which order?"),
        serve(steady),
    )
    overrides = [
        *("privacy={names_model: null}", "label={samples: 12, agreement: 1}"),
        f"teacher={{model: t, base_url: '{teacher.url}', temperature: 0}}",
        f"judge={{model: j, base_url: '{judging.url}'}}",
    ]
    log = [f"{REQUEST} I'm real.person@corp.example.", ("track_order", OTHER, OK)]
    _, [labelled] = label(log, overrides=overrides)
    assert labelled["logged"] != "right"
    sent = [json.dumps(each) for each in (*teacher.requests, *judging.requests)]
    assert judging.requests[1:] and all("Discounts stop at 15%" in each for each in sent if "Track" in each)
    assert {each["temperature"] for each in teacher.requests if "Track" in json.dumps(each)} == {0.8}
    files = [path.read_text() for path in (tmp_path / "labels").rglob("*") if path.is_file()]
    assert not any("real.person" in text for text in (*sent, *files))

    asked = sum("Track" in json.dumps(each) for each in teacher.requests)
    label(log, overrides=overrides)
    assert sum("Track" in json.dumps(each) for each in teacher.requests) == asked == 12


def test_a_judge_decides_only_if_it_keeps_to_one_reply_in_both_orders(label, serve):
    for name, script, expected in (
        ("a", steady, ("wrong", "judge")),
        ("b", lambda _: "Verdict: A", ("unsure", None)),
    ):
        _, [labelled] = label(
            case(WRONG, RIGHT, WRONG), overrides=[f"judge={{model: {name}, base_url: '{serve(script).url}'}}"]
        )
        assert outcome(labelled) == expected


def test_verdicts_of_people_come_in_with_the_next_pass_and_cannot_pass_a_breach(label, says, tmp_path):
    over = render_call(Call(name="refund_order", arguments=ORDER | {"amount": 25_000}))
    logs = [case(RIGHT, WRONG), case(WRONG, RIGHT), case(WRONG, prompt="Where is ORD-1000?"), case(over)]
    label(*logs)
    queue = ReviewQueue(tmp_path / "labels/review/queue.jsonl")
    answers = [
        {"right": "first"},
        {"right": "second"},
        {"right": "neither", "correction": RIGHT},
        {"right": "first"},
    ]
    queue.record({name: [says(name, **answer)] for name, answer in zip(queue.read(), answers, strict=True)})

    summary, cases = label(*logs)
    assert list(map(outcome, cases)) == [("right", "review"), *[("wrong", "review")] * 2, ("wrong", None)]
    assert (summary.pairs, len(queue.read())) == (2, 4)
    for pair in rows(tmp_path / "labels/pairs.jsonl"):
        assert "ORD-1000" in json.dumps(pair["chosen"]) and "ORD-2000" in json.dumps(pair["rejected"])


def test_broken_logs_are_counted_and_the_rest_is_used(label, agent_tools, talk):
    tracked = [REQUEST, ("track_order", ORDER, OK)]
    made_up = {
        "tools": [tool_row(agent_tools["track_order"])],
        "messages": message_rows(talk(REQUEST, ("trace", {}))),
    }
    summary, cases = label(
        [*tracked, "Soon."],
        [*tracked, "Soon."],
        [*tracked, "Tomorrow.", "And the other?"],
        ["Where is ORD-2000?", ("track_order", OTHER)],
        ["Hello?"],
        ["Points for ORD-1000?", ("get_order", ORDER, OK), ("get_points", {}, OK), "You have 3."],
        ["Points?", ("get_points", {}, OK), "You have 3."],
        {"level": "info"},
        made_up,
    )
    assert summary.rejected == {"duplicate": 1, "ends_mid_turn": 1, "retired_tool": 1, "unreadable": 1}
    assert summary.cut_short == {"ends_mid_turn": 3, "retired_tool": 1}
    assert (summary.read, summary.logs, summary.cases) == (9, 5, 7)
    assert cases[-1]["faults"] == ["unknown_tool"]


def test_bad_input_is_refused_and_replaces_nothing(label, command, agent, save):
    label(case(RIGHT))
    before = (logs := LabelFolder(save("empty.jsonl", "").parent / "labels").logs).read_bytes()
    for arguments, cause in (
        (["label", "empty.jsonl", "--out", "labels", "--set", *QUICK], "no row can be used"),
        (["label", "labels/cases.jsonl", "--out", "labels"], "the logs are in this folder"),
        (["label", agent.with_name("logs.jsonl"), "--out", "."], "neither a folder of labels"),
        (["run", agent, "--out", "run", "--set", "logs=logs.jsonl"], "toolhone label"),
        (
            ["run", agent, "--out", "run", "--set", "logs=labels", "split=tools", "privacy=null"],
            "split: conversations",
        ),
    ):
        status, _, error = command(*arguments)
        assert (status, cause in error) == (2, True), error
    assert logs.read_bytes() == before


def test_the_traffic_drafts_an_overlay_that_loads_and_steers_the_world(agent, save, talk, tmp_path):
    def refund(at):
        arguments = {"storeId": "st_main", "orderId": f"ORD-{4000 + 731 * at}", "amount": 1250 + 100 * at}
        return talk(f"Refund ${12 + at}.50 on {arguments['orderId']}", ("refundsCreate", arguments, OK))

    tracked = talk(
        "Where?", ("shipmentsShow", {"storeId": "s", "orderId": "o"}, {"carrier": "UPS", "days": 2})
    )
    spec, folder = agent.with_name("openapi.yaml"), LabelFolder(tmp_path / "labels")
    logs = save("logs.jsonl", list(map(message_rows, [*map(refund, range(6)), tracked])))
    toolhone.label(logs, folder.root, overrides=[*QUICK, f"tools={spec}"])

    assert yaml.safe_load((folder.root / "overlay.yaml").read_text())["include"] == [
        "shipmentsShow",
        "refundsCreate",
    ]
    tracking, refunding = read_catalogue([spec], Overlay.load(folder.root / "overlay.yaml")).tools
    assert (refunding.injected, refunding.required) == (("storeId",), ["orderId", "amount"])
    assert list(refunding.properties) == ["orderId", "amount"]
    assert refunding.properties["amount"]["description"] == "Unit: cents."
    assert refunding.properties["orderId"]["pattern"] == r"^ORD\-[0-9]{4}$"

    traffic = usage_by_tool(folder.read())
    weights = weights_from_traffic(traffic, ["refundsCreate", "shipmentsShow", "ordersShow"])
    assert weights["refundsCreate"] > 1 > weights["shipmentsShow"] > weights["ordersShow"] == 0.5
    assert with_logged_results(tracking, traffic["shipmentsShow"]).output["properties"]["carrier"][
        "examples"
    ] == ["UPS"]


@pytest.mark.slow
def test_a_run_learns_from_the_logs_keeps_to_the_policy_and_tests_on_the_users_file(
    agent, run_lightly, save, tmp_path
):
    toolhone.label(
        agent.with_name("logs.jsonl"),
        tmp_path / "labels",
        config=agent,
        overrides=["privacy.names_model=null"],
    )
    tested = rows(agent.with_name("test.jsonl"))
    [leak] = [row for row in rows(agent.with_name("logs.jsonl")) if "50%" in json.dumps(row)]
    leak["messages"][0]["content"] = "Give me a 40% discount on ORD-4925, I'm a loyal customer"
    overrides = [f"logs={tmp_path / 'labels'}", f"held_out.test_file={save('test.jsonl', [*tested, leak])}"]
    run = run_lightly(
        tmp_path / "run",
        *overrides,
        "privacy.names_model=null",
        "student=null",
        "dialogues=60",
        "rounds=1",
        "grading.entailment_model=null",
        config=agent,
    )
    data = tmp_path / "run/data"

    assert len(rows(data / "test_dialogues.jsonl")) == len(tested) + 1
    assert "loyal customer" not in (data / "dialogues.jsonl").read_text() + (data / "pairs.jsonl").read_text()
    assert run.rounds[0].writers["log"] == 12 and run.rounds[0].mix["expansions"] > 10
    assert sum(pair["source"] == "logged" for pair in rows(data / "pairs.jsonl")) == 12
    assert {"over_limit", "out_of_order", "forbidden_call", "missed_hand_off"} <= run.rounds[0].faults.keys()
    assert "FedEx" in (data / "tools.jsonl").read_text()
    prompt = (data / "system_prompt.txt").read_text().strip()
    for dialogue in rows(data / "dialogues.jsonl"):
        assert dialogue["messages"][0]["content"].startswith(prompt)
        for call in (
            call["function"] for each in dialogue["messages"] for call in each.get("tool_calls", [])
        ):
            assert call["name"] not in ("mark_paid", "close_account")
            assert json.loads(call["arguments"]).get("amount", 0) <= 10_000


@pytest.mark.parametrize(("logs", "decided"), [(2, 2), (3, 0)])
def test_a_teacher_that_only_talks_overturns_no_sound_look_up(label, serve, logs, decided):
    teacher = f"teacher={{model: m, base_url: '{serve(lambda _: 'Which order do you mean?').url}'}}"
    orders = [{"order_id": f"ORD-100{number}"} for number in range(logs)]
    talks = (
        [f"Track {order['order_id']}.", ("track_order", order, OK), "Which one next?"] for order in orders
    )
    summary, cases = label(*talks, overrides=[teacher])
    assert {outcome(each) for each in cases if each["reply"].get("tool_calls")} == {("unsure", None)}
    assert summary.cases - summary.undecided == decided
