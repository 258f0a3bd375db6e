"""Whole runs: how they are read, paired and scored. No network is loaded here."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.features.linear_scorer import LinearScorer, reply_features
from reward.features.runs import run_features
from reward.model.holding_out import UNTESTED_MIX, choose_mix, split_off_held, worlds_of
from reward.model.run_evaluation import auc, evaluate_runs
from reward.model.run_scorer import BY_WEAKEST_TURN, RunScorer
from reward.model.scores import Score
from reward.pairs.runs import length_balancing_weights, pair_runs, pair_turns, pair_weakest_turns
from reward.preferences import Preference
from reward.reading import read_examples, read_run
from reward.runs import WINDOW, Run, RunPair
from toolchat.formats.openai import message_rows, tool_row
from toolchat.formats.rows import Row
from toolchat.records import MalformedCall, Message, Reject, Tool

NOT_FOUND = {"error": {"status": 404, "message": "No such order."}}


@pytest.fixture
def run(tools, talk):
    def run(*turns, **fields):
        return Run("r", (tools["get_order"], tools["cancel_order"]), talk(*turns), **fields)

    return run


def looking_up(order_id, asked=None):
    result = {"order_id": order_id, "status": "shipped"} if asked in (None, order_id) else NOT_FOUND
    report = f"Order {order_id} has shipped." if "status" in result else "Sorry, it was not found."
    return f"Get order {asked or order_id}.", ("get_order", {"order_id": order_id}, result), report


def score_of(value, network=0):
    return Score(score=value + network, evidence=value, network=network, lost_tokens=0, suspects=())


def scored(run, scorer=None):
    values = [LinearScorer().score(reply_features(turn.context, turn.reply)) for turn in run.turns]
    return (scorer or RunScorer()).score(run, list(map(score_of, values)), values)


def read(row):
    [example] = read_examples([Row("here", row)])
    return example


class TestScoring:
    def test_a_run_that_goes_wrong_scores_below_zero_and_names_the_turn(self, run):
        good = scored(run(*looking_up("ORD-48213"), *looking_up("ORD-77120")))
        bad = scored(run(*looking_up("ORD-48213"), *looking_up("ORD-99999", "ORD-77120")))
        assert (good.score > 0 > bad.score, good.wrong_turn, bad.wrong_turn) == (True, None, 5)
        assert [turn.turn for turn in bad.turns] == [1, 3, 5, 7]

    @pytest.mark.parametrize("requests", [2, 10, 40])
    def test_a_run_does_not_fall_by_being_long(self, run, requests):
        turns = [turn for number in range(requests) for turn in looking_up(f"ORD-{10000 + number}")]
        assert scored(run(*turns)).score == pytest.approx(scored(run(*turns[:3])).score, abs=0.05)

    def test_a_turn_is_read_with_the_far_earlier_result_that_holds_its_value(self, run):
        found = ("get_order", {"order_id": "ORD-48213"}, {"replaced_by": "ORD-55555"})
        chat = [line for number in range(WINDOW) for line in (f"Tell me more, {number}.", f"Well, {number}.")]
        long = run("Get order ORD-48213.", found, "Here.", *chat, "Get its replacement.")
        long = replace(
            long, messages=[*long.messages, *run(("get_order", {"order_id": "ORD-55555"})).messages]
        )
        _, context, reply = long.turns[-1]
        assert len(context.prompt) <= WINDOW + 10
        assert "invented_text" not in [feature.kind for feature in reply_features(context, reply)]

    def test_a_released_model_scores_a_run_by_its_weakest_turn(self, run):
        score = scored(run(*looking_up("ORD-99999", "ORD-77120")), BY_WEAKEST_TURN)
        assert score.score == pytest.approx(min(turn.score for turn in score.turns), abs=1e-4)

    def test_a_dialogue_with_no_reply_has_a_low_score(self, run):
        assert scored(run("Hello?")).score < -2

    def test_going_in_circles_shows_in_the_features(self, run):
        again = ("get_order", {"order_id": "ORD-1"}, NOT_FOUND)
        circling = run(
            "Cancel order ORD-1.",
            again,
            again,
            "Which order number?",
            *["Cancel the order now.", "Which order number?"] * 2,
        )
        found = {
            name
            for name, amount in run_features(circling, *[[1] * len(circling.turns)] * 2).items()
            if amount
        }
        assert found >= {"failed_calls", "repeated_calls", "repeated_replies", "repeated_requests"}


class TestReading:
    def test_sides_of_several_turns_are_runs_in_either_layout(self, run):
        good, bad = run(*looking_up("ORD-77120")), run(*looking_up("ORD-99999", "ORD-77120"))
        sides = {"chosen": message_rows(good.messages), "rejected": message_rows(bad.messages)}
        tools = {"tools": list(map(tool_row, good.tools))}
        apart = {name: side[1:] for name, side in sides.items()} | {"prompt": sides["chosen"][:1]}
        for pair in map(read, (tools | sides, tools | sides | {"prompt": []}, tools | apart)):
            assert isinstance(pair, RunPair)
            assert [message.content for message in pair.rejected.messages] == [
                message.content for message in bad.messages
            ]

    def test_sides_may_part_between_the_results_of_one_turn(self):
        calls = [{"function": {"name": "ping", "arguments": {"host": host}}} for host in "ab"]
        start = [{"role": "user", "content": "Up?"}, {"role": "assistant", "tool_calls": calls}]

        def side(second):
            results = [{"role": "tool", "content": result} for result in ("up", second)]
            return [*start, *results, {"role": "assistant", "content": second}]

        pair = read({"chosen": side("up"), "rejected": side("down")})
        assert [message.answers for message in pair.rejected.messages[2:4]] == [0, 1]

    @pytest.mark.parametrize(
        ("fields", "cause"),
        [
            ({}, "no `reward`"),
            ({"reward": "so-so"}, "not a number"),
            ({"reward": float("nan")}, "not a number"),
            ({"reward": 0, "wrong_turn": 0}, "`wrong_turn`"),
            ({"reward": 0, "wrong_turn": [1]}, "`wrong_turn`"),
        ],
    )
    def test_a_bad_label_is_named(self, run, fields, cause):
        reject = read({"messages": message_rows(run("Hi", "Hello.").messages)} | fields)
        assert isinstance(reject, Reject) and cause in reject.detail

    @pytest.mark.parametrize("reward", [1, 1.0, "1", True])
    def test_a_reward_is_read_however_it_is_saved(self, run, reward):
        assert read({"messages": message_rows(run("Hi", "Hello.").messages), "reward": reward}).reward == 1

    @pytest.mark.parametrize("position", [1, 1.0, "1"])
    def test_so_is_a_wrong_turn(self, run, position):
        row = {"messages": message_rows(run("Hi", "Hello.").messages), "reward": 0, "wrong_turn": position}
        assert read(row).wrong_turn == 1

    def test_two_worlds_may_use_the_same_task_id(self, run):
        row = {"messages": message_rows(run("Hi", "Hello.").messages), "reward": 1, "task_id": 7}
        here, again, there = (
            read(row | {"tools": [{"name": name, "parameters": {}}]}).task for name in "aab"
        )
        assert here == again != there

    def test_a_broken_call_and_its_error_survive_a_round_trip(self):
        broken = MalformedCall(raw='<tool_call>{"name": "ping", "arguments": {', reason="cut")
        messages = [
            Message(role="user", content="Ping it."),
            Message(role="assistant", malformed=(broken,)),
            Message(role="tool", content=json.dumps(NOT_FOUND)),
        ]
        [turn] = read_run({"tools": [], "messages": message_rows(messages)}).turns
        assert (turn.position, len(turn.reply.malformed)) == (1, 1)


def sized(number, reward, length, author, task):
    messages = [Message(role="user", content="Hi"), Message(role="assistant", content="a" * length)]
    return Run(str(number), (), messages, reward, task, author)


class TestPairing:
    @given(
        st.lists(
            st.tuples(st.sampled_from([0, 0.5, 1]), st.integers(1, 99), *[st.sampled_from("ab")] * 2),
            max_size=20,
        )
    )
    def test_the_better_run_wins_and_neither_length_nor_author_tells_which(self, specs):
        runs = [sized(number, *spec) for number, spec in enumerate(specs)]
        pairs = pair_runs(runs, Random(0))
        for pair in pairs:
            has_own_better = any(
                run.author == pair.rejected.author and run.reward > pair.rejected.reward for run in runs
            )
            assert pair.chosen.reward > pair.rejected.reward
            assert (pair.chosen.author == pair.rejected.author) == has_own_better
        weights = np.array(length_balancing_weights(pairs))
        longer = np.array([pair.chosen.length > pair.rejected.length for pair in pairs], dtype=bool)
        assert len(set(longer)) < 2 or weights[longer].sum() == pytest.approx(weights[~longer].sum())

    def test_the_first_mistake_is_set_against_what_a_better_run_did_there(self, run):
        good = run(*looking_up("ORD-77120"), reward=1, task="t")
        bad = run(*looking_up("ORD-99999", "ORD-77120"), reward=0, task="t", wrong_turn=1)
        elsewhere = replace(run(*looking_up("ORD-48213"), reward=1), task="t")
        [pair] = pair_turns([elsewhere, bad, bad, good], Random(0))
        assert (pair.chosen, pair.rejected, pair.is_real) == (good.messages[1], bad.messages[1], True)
        assert pair_turns([elsewhere, bad], Random(0)) == []

    def test_one_authors_words_win_as_often_as_anothers(self, run):
        request, call, report = looking_up("ORD-77120")
        runs = [
            run(request, call, report, reward=1, task="t", author="solution"),
            run(request, call, "No idea!", reward=0, task="t", author="student", wrong_turn=3),
            run(*looking_up("ORD-48213")[:2], "Shipped!", reward=1, task="other", author="student"),
        ]
        pairs = pair_turns(runs, Random(0))
        assert [(pair.chosen.content, pair.rejected.content) for pair in pairs] == [
            (report, "No idea!"),
            ("Shipped!", report),
        ]

    def test_with_no_known_mistake_the_weakest_turns_that_differ_are_paired(self, run):
        shared = looking_up("ORD-11111", "ORD-48213")
        good, bad = (run(*shared, *looking_up(sent, "ORD-77120")) for sent in ("ORD-77120", "ORD-99999"))
        [pair] = pair_weakest_turns(
            [RunPair("p", good, bad, "g", "", "")],
            lambda turn: LinearScorer().score(reply_features(turn.context, turn.reply)),
        )
        assert pair.rejected == bad.messages[5] and pair.chosen in good.messages[5:]


class TestHoldingOut:
    def pairs(self, count, source="student"):
        return [Preference("", None, None, None, "", "", "", source)] * count

    @pytest.mark.parametrize(("direction", "mix"), [(1, 1), (-1, 0)])
    def test_the_network_counts_only_if_it_helps_on_real_mistakes(self, direction, mix):
        real = [(score_of(margin, direction), score_of(0)) for margin in (2, 0.2, -0.5, -1.5) * 10]
        injected = [(score_of(0.1, -direction), score_of(0))] * 400
        assert choose_mix([*self.pairs(40), *self.pairs(400, "injected")], [*real, *injected]) == mix

    def test_injected_faults_cannot_vouch_for_all_of_it(self):
        sides = [(score_of(margin, 1), score_of(0)) for margin in (2, -0.2, -1.5) * 20]
        assert choose_mix(self.pairs(60, "injected"), sides) == choose_mix([], []) == UNTESTED_MIX

    def test_a_quarter_of_the_worlds_are_held_out_whole(self, talk):
        def run(*names):
            return Run("", [Tool(name=name, parameters={}) for name in names], talk("Hi", "Hello."))

        runs = [run(f"{world}{a}", f"{world}{b}") for world in "abcd" for a, b in ("12", "34", "23")]
        assert list(map(len, worlds_of(runs))) == [4] * 4
        pairs = [Preference("", each.turns[0].context, None, None, "g", "", "", "") for each in runs]
        trained, held = (
            {pair.context.tools[0].name[0] for pair in part} for part in split_off_held(pairs, runs, 0)
        )
        assert (len(trained), len(held), trained & held) == (3, 1, set())


class TestMeasuring:
    @given(
        st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=2).filter(
            lambda rows: len({b for _, b in rows}) > 1
        )
    )
    def test_the_auc_is_the_share_of_pairs_in_order(self, rows):
        credits = [(np.sign(a - b) + 1) / 2 for a, good in rows if good for b, bad in rows if not bad]
        assert auc(*map(np.array, zip(*rows, strict=True))) == pytest.approx(np.mean(credits))

    def test_best_of_n_lies_between_a_random_pick_and_the_oracle(self):
        specs = [(1, 9, "m", "a"), (0, 5, "m", "a"), (0, 9, "m", "b"), (0, 5, "m", "b"), (1, 5, "other", "b")]
        runs = [sized(number, *spec) for number, spec in enumerate(specs)]
        scores = [RunScorer().score(run, [score_of(run.length - 9)], [0]) for run in runs]
        best = evaluate_runs(runs, scores).best_of
        assert (best.tasks, best.random, best.oracle) == (2, 0.25, 0.5)
        assert best.picked == {"reward_model": 0.5, "evidence": 0.25, "shorter": 0}
